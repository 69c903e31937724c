// C = A B in single precision, row-major. A is m by k and B is k by n; all are multiples of 16.
#pragma once

#include "../harness/compare.h"
#include "../harness/inputs.h"

struct Gemm {
    explicit Gemm(double scale) : m(scaled(1024, scale, 16)) {}

    int m, n = 1024, k = 1024;
    RandomReals a{1, -1, 1}, b{2, -1, 1};

    double reference(int row, int column) const {
        double sum = 0;
        for (int i = 0; i < k; ++i) sum += a(row * k + i) * b(i * n + column);
        return sum;
    }

    void check(const Buffer<float> &c) const {
        compare(c, Rigour{0, 2e-4, 61}, [&](int i) { return reference(i / n, i % n); });
    }
};
