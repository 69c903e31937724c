// The steps that each point of a picture takes to leave the Mandelbrot set's circle.
#pragma once

#include "../harness/compare.h"
#include "../harness/inputs.h"

struct Mandelbrot {
    explicit Mandelbrot(double scale) : height(scaled(1024, scale, 16)) {}

    static constexpr int kLimit = 256;
    static constexpr float kLeft = -2, kTop = -1.25f;
    int width = 2048, height;
    float stepX = 2.5f / width, stepY = 2.5f / height;

    int pixels() const { return width * height; }

    int reference(int x, int y) const {
        double re = 0, im = 0;
        for (int steps = 0; steps < kLimit; ++steps) {
            if (re * re + im * im > 4) return steps;
            double squareRe = re * re - im * im, squareIm = 2 * re * im;
            re = squareRe + kLeft + x * double(stepX);
            im = squareIm + kTop + y * double(stepY);
        }
        return kLimit;
    }

    // At the edge of the set, the count depends on how each step is rounded.
    void check(const Buffer<int> &out) const {
        Rigour mostPixels{0, 0, 13, 0.005};
        compare(out, mostPixels, [&](int i) { return reference(i % width, i / width); });
    }
};
