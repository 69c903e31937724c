// A CPU has one natural form of this loop, so it stands beside both CUDA kernels.
#include "../harness/trial.h"
#include "../problems/triad.h"

static void triad(float *__restrict out, const float *x, const float *y, float a, int n) {
#pragma omp parallel for simd
    for (int i = 0; i < n; ++i) out[i] = a * x[i] + y[i];
}

static void run(Trial &trial) {
    Triad problem(trial.scale);
    int n = problem.n;
    Buffer<float> x(n, problem.x), y(n, problem.y), out(n);
    trial.measure(problem, out, [&] { triad(out.data(), x.data(), y.data(), problem.a, n); });
}

static Workload plain("triad", run), strided("triad_strided", run);
