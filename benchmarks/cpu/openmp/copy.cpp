// Each thread takes one run of the array.
#include "../harness/trial.h"
#include "../problems/copy.h"

static void copy(float *__restrict out, const float *__restrict in, int n) {
#pragma omp parallel for simd
    for (int i = 0; i < n; ++i) out[i] = in[i];
}

static Workload workload("copy", [](Trial &trial) {
    Copy problem(trial.scale);
    Buffer<float> in(problem.n, problem.in), out(problem.n);
    trial.measure(problem, out, [&] { copy(out.data(), in.data(), problem.n); });
});
