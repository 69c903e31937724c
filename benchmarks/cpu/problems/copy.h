// Copies an array that is far larger than the caches.
#pragma once

#include "../harness/compare.h"
#include "../harness/inputs.h"

struct Copy {
    explicit Copy(double scale) : n(scaled(64 << 20, scale)) {}

    int n;
    RandomReals in{1, 0, 1};

    void check(const Buffer<float> &out) const { compare(out, Rigour{}, in); }
};
