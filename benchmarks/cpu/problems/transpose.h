// Transposes a matrix. Both of its sides are multiples of 32.
#pragma once

#include "../harness/compare.h"
#include "../harness/inputs.h"

struct Transpose {
    explicit Transpose(double scale) : rows(scaled(6400, scale, 32)) {}

    int rows, columns = 4000;
    RandomReals in{1, 0, 1};

    int cells() const { return rows * columns; }

    void check(const Buffer<float> &out) const {
        compare(out, Rigour{}, [&](int i) { return in(i % rows * columns + i / rows); });
    }
};
