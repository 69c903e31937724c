// Each block counts in shared memory, then adds its counts to the whole.
#include "../problems/histogram.h"
#include "support.h"

constexpr int kBins = Histogram::kBins;

__global__ void histogram(unsigned *bins, const unsigned char *in, int n) {
    __shared__ unsigned counts[kBins];
    for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) counts[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&counts[in[i]], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) atomicAdd(&bins[bin], counts[bin]);
}

static Workload workload("histogram", [](Trial &trial) {
    Histogram problem(trial.scale);
    Buffer<unsigned char> in(problem.n, problem.in);
    Buffer<unsigned> bins(kBins);
    int blocks = stridingBlocks();
    trial.measure(problem, bins, [&] {
        require(cudaMemsetAsync(bins.data(), 0, kBins * sizeof(unsigned)));
        histogram<<<blocks, kThreads>>>(bins.data(), in.data(), problem.n);
    });
});
