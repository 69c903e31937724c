// Each block scans its part. The totals of the blocks are scanned in the same way, and added back.
#include "../problems/scan.h"
#include "support.h"

__device__ unsigned warpScan(unsigned value, int lane) {
    for (int distance = 1; distance < kWarpSize; distance *= 2) {
        unsigned before = __shfl_up_sync(kAllLanes, value, distance);
        if (lane >= distance) value += before;
    }
    return value;
}

__global__ void scanBlocks(unsigned *out, unsigned *totals, const unsigned *in, int n) {
    constexpr int kWarps = kThreads / kWarpSize;
    __shared__ unsigned warpTotals[kWarps];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int lane = threadIdx.x % kWarpSize, warp = threadIdx.x / kWarpSize;
    unsigned sum = warpScan(i < n ? in[i] : 0, lane);
    if (lane == kWarpSize - 1) warpTotals[warp] = sum;
    __syncthreads();
    if (warp == 0) {
        unsigned total = warpScan(lane < kWarps ? warpTotals[lane] : 0, lane);
        if (lane < kWarps) warpTotals[lane] = total;
    }
    __syncthreads();
    if (warp > 0) sum += warpTotals[warp - 1];
    if (i < n) out[i] = sum;
    if (threadIdx.x == kThreads - 1) totals[blockIdx.x] = sum;
}

__global__ void addTotals(unsigned *out, const unsigned *totals, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (blockIdx.x > 0 && i < n) out[i] += totals[blockIdx.x - 1];
}

// `totals` has room for this level's and for those of all the levels above.
static void scan(unsigned *out, unsigned *totals, const unsigned *in, int n) {
    int blocks = divideUp(n, kThreads);
    scanBlocks<<<blocks, kThreads>>>(out, totals, in, n);
    if (blocks == 1) return;
    scan(totals, totals + blocks, totals, blocks);
    addTotals<<<blocks, kThreads>>>(out, totals, n);
}

static Workload workload("scan", [](Trial &trial) {
    Scan problem(trial.scale);
    int n = problem.n;
    Buffer<unsigned> in(n, problem.in), out(n), totals(2 * divideUp(n, kThreads));
    trial.measure(problem, out, [&] { scan(out.data(), totals.data(), in.data(), n); });
});
