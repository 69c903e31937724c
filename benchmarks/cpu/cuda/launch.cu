// What an empty kernel costs. It has blocks for every core, as a parallel region has threads.
#include "support.h"

__global__ void empty() {}

static Workload latency("launch_latency", [](Trial &trial) {
    int blocks = stridingBlocks();
    trial.measureEach([&] {
        empty<<<blocks, kThreads>>>();
        require(cudaDeviceSynchronize());
    });
});

static Workload queued("launch_queued", [](Trial &trial) {
    int blocks = stridingBlocks();
    trial.measureEach([&] { empty<<<blocks, kThreads>>>(); });
});
