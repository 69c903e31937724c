// One step of heat diffusion on a plate, with five points. The border keeps its values.
#pragma once

#include "../harness/compare.h"
#include "../harness/inputs.h"

struct Stencil {
    explicit Stencil(double scale) : height(scaled(8000, scale)) {}

    static constexpr float kRate = 0.2f;
    int width = 8000, height;
    RandomReals in{1, 1, 2};

    int cells() const { return width * height; }

    double reference(int i) const {
        int x = i % width, y = i / width;
        if (x == 0 || y == 0 || x == width - 1 || y == height - 1) return in(i);
        double around = in(i - 1) + in(i + 1) + in(i - width) + in(i + width);
        return (1 - 4.0 * kRate) * in(i) + kRate * around;
    }

    void check(const Buffer<float> &out) const {
        compare(out, Rigour{1e-6}, [&](size_t i) { return reference(i); });
    }
};
