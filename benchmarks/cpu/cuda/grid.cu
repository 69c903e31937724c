// Large grids with a tiny buffer: any growth of the process's memory is the device's own.
#include "../harness/compare.h"
#include "support.h"

constexpr int kCounters = 100;

__global__ void countBlocks(unsigned *counters) {
    __shared__ unsigned counter;
    if (threadIdx.x == blockDim.x - 1) counter = blockIdx.x % kCounters;
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(&counters[counter], 1);
}

struct BlockCount {
    int blocks;

    void check(const Buffer<unsigned> &counters) const {
        compare(counters, Rigour{}, [&](size_t) { return blocks / kCounters; });
    }
};

template <int blocks> static void run(Trial &trial) {
    BlockCount problem{scaled(blocks, trial.scale, kCounters)};
    Buffer<unsigned> counters(kCounters);
    trial.measure(problem, counters, [&] {
        require(cudaMemsetAsync(counters.data(), 0, kCounters * sizeof(unsigned)));
        countBlocks<<<problem.blocks, 2 * kWarpSize>>>(counters.data());
    });
}

static Workload small("grid_1e4", run<10'000>), large("grid_1e7", run<10'000'000>);
