// The sum of an array, modulo 2^32. With integers, one element that is missed shows.
#pragma once

#include "../harness/compare.h"
#include "../harness/inputs.h"

struct Reduction {
    explicit Reduction(double scale) : n(scaled(96 << 20, scale)) {}

    int n;
    RandomBits in{1};

    void check(const Buffer<unsigned> &total) const {
        unsigned sum = 0;
        for (int i = 0; i < n; ++i) sum += in(i);
        compare(total, Rigour{}, [&](size_t) { return sum; });
    }
};
