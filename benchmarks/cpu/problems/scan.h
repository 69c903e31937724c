// The inclusive prefix sums of an array, modulo 2^32.
#pragma once

#include "../harness/compare.h"
#include "../harness/inputs.h"

struct Scan {
    explicit Scan(double scale) : n(scaled(32 << 20, scale)) {}

    int n;
    RandomBits in{1};

    void check(const Buffer<unsigned> &out) const {
        unsigned sum = 0;
        compare(out, Rigour{}, [&](size_t i) { return sum += in(i); });
    }
};
