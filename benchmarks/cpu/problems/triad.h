// out = a * x + y, on arrays that are far larger than the caches.
#pragma once

#include "../harness/compare.h"
#include "../harness/inputs.h"

struct Triad {
    explicit Triad(double scale) : n(scaled(40 << 20, scale)) {}

    int n;
    float a = 1.7f;
    RandomReals x{1, 0, 1}, y{2, 0, 1};

    void check(const Buffer<float> &out) const {
        compare(out, Rigour{1e-6}, [&](size_t i) { return a * x(i) + y(i); });
    }
};
