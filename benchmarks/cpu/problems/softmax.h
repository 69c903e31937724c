// The softmax of each row of a matrix.
#pragma once

#include "../harness/compare.h"
#include "../harness/inputs.h"

struct Softmax {
    explicit Softmax(double scale) : rows(scaled(24576, scale, 8)) {}

    int rows, columns = 1000;
    RandomReals in{1, -8, 8};

    int cells() const { return rows * columns; }

    double reference(int i) const {
        int start = i - i % columns;
        double sum = 0;
        for (int column = 0; column < columns; ++column) sum += std::exp(in(start + column));
        return std::exp(in(i)) / sum;
    }

    void check(const Buffer<float> &out) const {
        compare(out, Rigour{1e-5, 0, 1009}, [&](int i) { return reference(i); });
    }
};
