// Each thread sums a stride of the input, each block its threads, and an atomic the blocks.
#include "../problems/reduction.h"
#include "support.h"

__global__ void reduce(unsigned *total, const unsigned *in, int n) {
    __shared__ unsigned partial[kThreads];
    unsigned sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += in[i];
    partial[threadIdx.x] = sum;
    __syncthreads();
    for (int half = kThreads / 2; half > 0; half /= 2) {
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

static Workload workload("reduction", [](Trial &trial) {
    Reduction problem(trial.scale);
    Buffer<unsigned> in(problem.n, problem.in), total(1);
    int blocks = stridingBlocks();
    trial.measure(problem, total, [&] {
        require(cudaMemsetAsync(total.data(), 0, sizeof(unsigned)));
        reduce<<<blocks, kThreads>>>(total.data(), in.data(), problem.n);
    });
});
