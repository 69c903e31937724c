// Row by row, with the border kept out of the inner loop.
#include "../harness/trial.h"
#include "../problems/stencil.h"

static void stencil(float *__restrict out, const float *in, int width, int height, float rate) {
#pragma omp parallel for
    for (int y = 0; y < height; ++y) {
        const float *row = in + y * width;
        float *result = out + y * width;
        if (y == 0 || y == height - 1) {
            std::copy_n(row, width, result);
            continue;
        }
        const float *above = row - width, *below = row + width;
        result[0] = row[0];
#pragma omp simd
        for (int x = 1; x < width - 1; ++x) {
            float around = row[x - 1] + row[x + 1] + above[x] + below[x];
            result[x] = row[x] + rate * (around - 4 * row[x]);
        }
        result[width - 1] = row[width - 1];
    }
}

static Workload workload("stencil", [](Trial &trial) {
    Stencil problem(trial.scale);
    Buffer<float> in(problem.cells(), problem.in), out(problem.cells());
    trial.measure(problem, out, [&] {
        stencil(out.data(), in.data(), problem.width, problem.height, Stencil::kRate);
    });
});
