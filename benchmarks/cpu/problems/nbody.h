// The acceleration of each body by all the others, as x, y and z in turn.
#pragma once

#include "../harness/compare.h"
#include "../harness/inputs.h"

struct NBody {
    // The work goes with the square of n, which is a multiple of 256.
    explicit NBody(double scale) : n(scaled(12288, std::sqrt(scale), 256)) {}

    // Added to the square of each distance.
    static constexpr float kSoftening = 0.01f;
    int n;
    RandomReals position[3] = {{1, -1, 1}, {2, -1, 1}, {3, -1, 1}};
    RandomReals mass{4, 0, 0x1p-13};

    // For the versions that keep a body in a vector of four floats.
    double packed(size_t i) const { return i % 4 == 3 ? mass(i / 4) : position[i % 4](i / 4); }

    double reference(int body, int axis) const {
        double acceleration = 0;
        for (int other = 0; other < n; ++other) {
            double squared = kSoftening;
            for (const RandomReals &along : position)
                squared += std::pow(along(other) - along(body), 2);
            double offset = position[axis](other) - position[axis](body);
            acceleration += mass(other) * offset / (squared * std::sqrt(squared));
        }
        return acceleration;
    }

    void check(const Buffer<float> &out) const {
        compare(out, Rigour{2e-5, 1e-5, 61}, [&](int i) { return reference(i / 3, i % 3); });
    }
};
