// Twice: with a thread for each element, and with a loop that strides by the size of the grid.
#include "../problems/triad.h"
#include "support.h"

__global__ void triad(float *out, const float *x, const float *y, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = a * x[i] + y[i];
}

__global__ void triadStrided(float *out, const float *x, const float *y, float a, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        out[i] = a * x[i] + y[i];
}

template <bool isStrided> static void run(Trial &trial) {
    Triad problem(trial.scale);
    int n = problem.n;
    Buffer<float> x(n, problem.x), y(n, problem.y), out(n);
    auto kernel = isStrided ? triadStrided : triad;
    int blocks = isStrided ? stridingBlocks() : divideUp(n, kThreads);
    trial.measure(problem, out, [&] {
        kernel<<<blocks, kThreads>>>(out.data(), x.data(), y.data(), problem.a, n);
    });
}

static Workload plain("triad", run<false>), strided("triad_strided", run<true>);
