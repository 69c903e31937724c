// Divergent barriers, bad warp masks and deadlocks.
#include <cuda_awbarrier_primitives.h>

#include "cases.cuh"

constexpr unsigned kWholeWarp = 0xffffffff;

// An early return is no fault.
template <bool faulty> __global__ void guarded(int *out, int n) {
    if (!faulty && threadIdx.x >= n)
        return;
    if (threadIdx.x < n)
        __syncthreads(); // [barrier_skipped_by_lanes] divergent barrier [barrier_skipped_by_warp]
    out[threadIdx.x] = 1; // [barrier_skipped_by_lanes] [barrier_skipped_by_warp] divergent barrier
}
CASE(barrier_skipped_by_lanes) { guarded<faulty><<<1, 32>>>(zeros(32), 16); }
CASE(barrier_skipped_by_warp) { guarded<faulty><<<1, 64>>>(zeros(64), 32); }

__global__ void both_branches(int *out, int split) {
    if (threadIdx.x < split) {
        out[threadIdx.x] = 1;
        __syncthreads(); // [lanes_at_two_barriers] divergent barrier [warps_at_two_barriers]
        atomicAdd(out + 64, 1);
    } else {
        atomicMax(out + 65, threadIdx.x);
        __syncthreads(); // [lanes_at_two_barriers] [warps_at_two_barriers] divergent barrier
        out[threadIdx.x] = 2;
    }
}
CASE(lanes_at_two_barriers) { both_branches<<<1, 32>>>(zeros(66), faulty ? 16 : 32); }
CASE(warps_at_two_barriers) { both_branches<<<1, 64>>>(zeros(66), faulty ? 32 : 64); }

__global__ void strided(const int *in, int *out, int n) {
    int sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        sum += in[i];
        __syncthreads(); // [uneven_loop] divergent barrier
    }
    out[threadIdx.x] = sum; // [uneven_loop]
}
CASE(uneven_loop) { strided<<<1, 64>>>(zeros(128), zeros(64), faulty ? 100 : 128); }

__global__ void meet(unsigned mask) {
    if (threadIdx.x <= 16)
        __syncwarp(mask); // [mask_lacks_self] bad warp mask
}
CASE(mask_lacks_self) { meet<<<1, 32>>>(faulty ? 0xffff : 0x1ffff); }

__global__ void vote(unsigned *out, unsigned upper_mask) {
    const unsigned mask = threadIdx.x < 16 ? 0xffff : upper_mask;
    out[threadIdx.x] = __ballot_sync(mask, threadIdx.x % 3); // [masks_differ] bad warp mask
}
CASE(masks_differ) { vote<<<1, 32>>>(zeros<unsigned>(32), faulty ? kWholeWarp : 0xffff0000); }

__global__ void broadcast(int *out, unsigned mask) {
    int value = threadIdx.x;
    if (threadIdx.x < 16)
        value = __shfl_sync(mask, value, 3); // [mask_names_bystander] bad warp mask
    out[threadIdx.x] = value;                // [mask_names_bystander]
}
CASE(mask_names_bystander) { broadcast<<<1, 32>>>(zeros(32), faulty ? kWholeWarp : 0xffff); }

// The upper lanes get undefined values either way, but only the faulty sum includes them.
__global__ void sum_half_warp(int *out, int first_step) {
    int sum = threadIdx.x;
    for (int step = first_step; step > 0; step /= 2)
        sum += __shfl_down_sync(0xffff, sum, step); // [shuffle_beyond_mask] shuffle from an absent
    if (threadIdx.x == 0)
        *out = sum; // [shuffle_beyond_mask]
}
CASE(shuffle_beyond_mask) { sum_half_warp<<<1, 16>>>(zeros(1), faulty ? 16 : 8); }

__global__ void warp_then_block(unsigned mask) {
    if (threadIdx.x < 16)
        __syncwarp(mask); // [mask_names_waiter] deadlock
    __syncthreads();      // [mask_names_waiter]
}
CASE(mask_names_waiter) { warp_then_block<<<1, 32>>>(faulty ? kWholeWarp : 0xffff); }

__global__ void teams(int other_barrier) {
    const int barrier = threadIdx.x < 32 ? 1 : other_barrier;
    asm volatile("bar.sync %0, 64;" : : "r"(barrier) : "memory"); // [different_barriers] deadlock
}
CASE(different_barriers) { teams<<<1, 64>>>(faulty ? 2 : 1); }

template <bool faulty> __global__ void signal_too_late() {
    __shared__ volatile int is_ready;
    if (threadIdx.x == 0)
        is_ready = 0;
    __syncthreads();
    if (threadIdx.x == 0 && !faulty)
        is_ready = 1;
    while (threadIdx.x >= 32 && !is_ready) { // [flag_behind_barrier] deadlock
    }
    __syncthreads(); // [flag_behind_barrier]
    is_ready = 1;
}
CASE(flag_behind_barrier) { signal_too_late<faulty><<<1, 64>>>(); }

template <bool faulty> __global__ void keep_lock(int *lock) {
    while (atomicCAS(lock, 0, 1) != 0) { // [lock_never_released] deadlock
    }
    if (!faulty)
        atomicExch(lock, 0);
}
CASE(lock_never_released) { keep_lock<faulty><<<3, 1>>>(zeros(1)); }

__global__ void await_arrivals(int expected) {
    __shared__ __mbarrier_t barrier;
    if (threadIdx.x == 0)
        __mbarrier_init(&barrier, expected);
    __syncthreads();
    const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token)) { // [arrival_missing] deadlock
    }
}
CASE(arrival_missing) { await_arrivals<<<1, 64>>>(faulty ? 65 : 64); }
