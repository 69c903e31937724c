// A thread for each element.
#include "../problems/copy.h"
#include "support.h"

__global__ void copy(float *out, const float *in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i];
}

static Workload workload("copy", [](Trial &trial) {
    Copy problem(trial.scale);
    int n = problem.n;
    Buffer<float> in(n, problem.in), out(n);
    trial.measure(problem, out, [&] {
        copy<<<divideUp(n, kThreads), kThreads>>>(out.data(), in.data(), n);
    });
});
