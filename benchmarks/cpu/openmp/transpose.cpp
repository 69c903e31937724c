// In tiles, so that each cache line is used whole before it is evicted.
#include "../harness/trial.h"
#include "../problems/transpose.h"

constexpr int kTile = 32;

static void transpose(float *__restrict out, const float *in, int rows, int columns) {
#pragma omp parallel for collapse(2)
    for (int left = 0; left < columns; left += kTile)
        for (int top = 0; top < rows; top += kTile)
            for (long x = left; x < left + kTile; ++x)
                for (long y = top; y < top + kTile; ++y) out[x * rows + y] = in[y * columns + x];
}

static Workload workload("transpose", [](Trial &trial) {
    Transpose problem(trial.scale);
    Buffer<float> in(problem.cells(), problem.in), out(problem.cells());
    trial.measure(problem, out, [&] {
        transpose(out.data(), in.data(), problem.rows, problem.columns);
    });
});
