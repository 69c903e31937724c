// Races in shared and in global memory.
#include <cooperative_groups.h>
#include <cuda_awbarrier_primitives.h>

#include "cases.cuh"

template <bool faulty> __global__ void reverse(int *out) {
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x; // [read_after_write] race in shared memory
    if (!faulty)
        __syncthreads();
    out[threadIdx.x] = tile[63 - threadIdx.x]; // [read_after_write]
}
CASE(read_after_write) { reverse<faulty><<<1, 64>>>(zeros(64)); }

template <bool faulty> __global__ void by_tiles(int *out, int tiles) {
    __shared__ int tile[64];
    int sum = 0;
    for (int t = 0; t < tiles; t++) {
        tile[threadIdx.x] = t + threadIdx.x; // [write_after_read] race in shared memory
        __syncthreads();
        sum += tile[63 - threadIdx.x]; // [write_after_read]
        if (!faulty)
            __syncthreads();
    }
    out[threadIdx.x] = sum;
}
CASE(write_after_read) { by_tiles<faulty><<<1, 64>>>(zeros(64), 3); }

// Many threads may store the same value.
template <bool faulty> __global__ void elect(int *out) {
    __shared__ int winner;
    winner = faulty ? threadIdx.x : blockDim.x; // [write_after_write] race in shared memory
    __syncthreads();
    out[threadIdx.x] = winner;
}
CASE(write_after_write) { elect<faulty><<<1, 64>>>(zeros(64)); }

template <bool faulty> __global__ void rotate(int *out) {
    __shared__ int ring[32];
    ring[threadIdx.x] = threadIdx.x; // [lanes_in_lockstep] race in shared memory
    if (!faulty)
        __syncwarp();
    out[threadIdx.x] = ring[(threadIdx.x + 1) % 32]; // [lanes_in_lockstep]
}
CASE(lanes_in_lockstep) { rotate<faulty><<<1, 32>>>(zeros(32)); }

template <bool faulty> __global__ void sum_in_lockstep(int *out) {
    __shared__ volatile int sums[48];
    int sum = threadIdx.x;
    sums[32 + threadIdx.x % 16] = 0;
    __syncwarp();
    for (int step = 16; step > 0; step /= 2) {
        sums[threadIdx.x] = sum; // [volatile_in_lockstep] race in shared memory
        if (!faulty)
            __syncwarp();
        sum += sums[threadIdx.x + step]; // [volatile_in_lockstep]
        if (!faulty)
            __syncwarp();
    }
    out[threadIdx.x] = sum;
}
CASE(volatile_in_lockstep) { sum_in_lockstep<faulty><<<1, 32>>>(zeros(32)); }

__global__ void swap_in_halves(int *out, int distance) {
    __shared__ int slots[32];
    slots[threadIdx.x] = threadIdx.x; // [other_half_of_warp] race in shared memory
    __syncwarp(threadIdx.x < 16 ? 0x0000ffff : 0xffff0000);
    out[threadIdx.x] = slots[threadIdx.x ^ distance]; // [other_half_of_warp]
}
CASE(other_half_of_warp) { swap_in_halves<<<1, 32>>>(zeros(32), faulty ? 16 : 8); }

__global__ void swap_in_warps(int *out, int distance) {
    __shared__ int slots[64];
    slots[threadIdx.x] = threadIdx.x; // [syncwarp_across_warps] race in shared memory
    __syncwarp();
    out[threadIdx.x] = slots[threadIdx.x ^ distance]; // [syncwarp_across_warps]
}
CASE(syncwarp_across_warps) { swap_in_warps<<<1, 64>>>(zeros(64), faulty ? 32 : 16); }

__global__ void swap_in_teams(int *out, int distance) {
    __shared__ int slots[128];
    slots[threadIdx.x] = threadIdx.x; // [named_barrier] race in shared memory
    asm volatile("bar.sync %0, 64;" : : "r"(1 + threadIdx.x / 64) : "memory");
    out[threadIdx.x] = slots[threadIdx.x ^ distance]; // [named_barrier]
}
CASE(named_barrier) { swap_in_teams<<<1, 128>>>(zeros(128), faulty ? 64 : 32); }

template <bool faulty> __global__ void count_threads(int *out) {
    __shared__ int count;
    if (threadIdx.x == 0)
        count = 0; // [counter_start] race in shared memory
    if (!faulty)
        __syncthreads();
    atomicAdd(&count, 1); // [counter_start]
    __syncthreads();
    out[threadIdx.x] = count;
}
CASE(counter_start) { count_threads<faulty><<<1, 64>>>(zeros(64)); }

template <bool faulty> __global__ void read_total(int *out) {
    __shared__ int total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    atomicAdd(&total, threadIdx.x); // [counter_end] race in shared memory
    if (!faulty)
        __syncthreads();
    if (threadIdx.x == blockDim.x - 1)
        *out = total; // [counter_end]
}
CASE(counter_end) { read_total<faulty><<<1, 64>>>(zeros(1)); }

// Neighbouring bytes of one word do not conflict.
__global__ void mark(char *out, int threads_per_byte) {
    __shared__ char marks[64];
    marks[threadIdx.x / threads_per_byte] = threadIdx.x; // [bytes] race in shared memory
    __syncthreads();
    out[threadIdx.x] = marks[threadIdx.x / 2];
}
CASE(bytes) { mark<<<1, 64>>>(zeros<char>(64), faulty ? 2 : 1); }

template <bool faulty> __global__ void split_barrier(int *out) {
    __shared__ int slots[64];
    __shared__ __mbarrier_t barrier;
    if (threadIdx.x == 0)
        __mbarrier_init(&barrier, 64);
    __syncthreads();
    __mbarrier_token_t token;
    if (faulty)
        token = __mbarrier_arrive(&barrier);
    slots[threadIdx.x] = threadIdx.x; // [write_after_arrival] race in shared memory
    if (!faulty)
        token = __mbarrier_arrive(&barrier);
    while (!__mbarrier_test_wait(&barrier, token)) {
    }
    out[threadIdx.x] = slots[63 - threadIdx.x]; // [write_after_arrival]
}
CASE(write_after_arrival) { split_barrier<faulty><<<1, 64>>>(zeros(64)); }

template <bool faulty> __global__ void tally(int *total) {
    if (faulty)
        *total += 1; // [sum_without_atomic] race in global memory
    else
        atomicAdd(total, 1);
}
CASE(sum_without_atomic) { tally<faulty><<<4, 1>>>(zeros(1)); }

// A plain read may spare an atomic operation.
template <bool faulty> __global__ void raise_record(int *record) {
    const int mine = thread_number();
    if (mine > *record) { // [maximum_without_atomic] race in global memory
        if (faulty)
            *record = mine; // [maximum_without_atomic]
        else
            atomicMax(record, mine);
    }
}
CASE(maximum_without_atomic) { raise_record<faulty><<<2, 1>>>(zeros(1)); }

__global__ void shift_left(const int *in, int *out) {
    const int next = in[thread_number() + 1]; // [in_place] race in global memory
    __syncthreads();
    out[thread_number()] = next; // [in_place]
}
CASE(in_place) {
    int *data = zeros(129);
    shift_left<<<2, 64>>>(data, faulty ? data : zeros(128));
}

template <bool faulty> __global__ void number_blocks(int *out) {
    const int i = faulty ? threadIdx.x : thread_number();
    out[i] = blockIdx.x; // [blocks_overlap] race in global memory
}
CASE(blocks_overlap) { number_blocks<faulty><<<2, 32>>>(zeros(64)); }

template <bool faulty> __global__ void swap_in_global(int *slots, int *out) {
    slots[threadIdx.x] = threadIdx.x; // [global_within_block] race in global memory
    if (!faulty)
        __syncthreads();
    out[threadIdx.x] = slots[threadIdx.x ^ 32]; // [global_within_block]
}
CASE(global_within_block) { swap_in_global<faulty><<<1, 64>>>(zeros(64), zeros(64)); }

template <bool faulty> __global__ void count_in_scope(int *count) {
    if (faulty)
        atomicAdd_block(count, 1); // [atomic_of_block_scope] race in global memory
    else
        atomicAdd(count, 1);
}
CASE(atomic_of_block_scope) { count_in_scope<faulty><<<2, 32>>>(zeros(1)); }

enum Fence { kNoFence, kBlockFence, kDeviceFence };

template <Fence fence> __global__ void hand_over(int *data, volatile int *is_ready) {
    if (blockIdx.x == 0) {
        data[0] = 42; // [flag_without_fence] race in global memory [fence_of_block_scope]
        if (fence == kBlockFence)
            __threadfence_block();
        if (fence == kDeviceFence)
            __threadfence();
        *is_ready = 1;
    } else {
        while (!*is_ready) {
        }
        __threadfence();
        data[1] = data[0]; // [flag_without_fence] [fence_of_block_scope] race in global memory
    }
}
CASE(flag_without_fence) {
    hand_over<faulty ? kNoFence : kDeviceFence><<<2, 1>>>(zeros(2), zeros(1));
}
CASE(fence_of_block_scope) {
    hand_over<faulty ? kBlockFence : kDeviceFence><<<2, 1>>>(zeros(2), zeros(1));
}

template <bool faulty> __global__ void publish(int *data, int *flag) {
    if (blockIdx.x == 0) {
        data[0] = 42; // [relaxed_flag] race in global memory
        if (faulty)
            asm volatile("st.relaxed.gpu.b32 [%0], 1;" : : "l"(flag) : "memory");
        else
            asm volatile("st.release.gpu.b32 [%0], 1;" : : "l"(flag) : "memory");
    } else {
        for (int seen = 0; !seen;)
            asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(seen) : "l"(flag) : "memory");
        data[1] = data[0]; // [relaxed_flag]
    }
}
CASE(relaxed_flag) { publish<faulty><<<2, 1>>>(zeros(2), zeros(1)); }

template <bool faulty> __global__ void deposit(int *lock, int *balance) {
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    *balance += 1; // [unlock_without_fence] race in global memory
    if (!faulty)
        __threadfence();
    atomicExch(lock, 0);
}
CASE(unlock_without_fence) { deposit<faulty><<<3, 40>>>(zeros(1), zeros(1)); }

template <bool faulty> __global__ void last_block_sums(int *parts, int *finished, int *sums) {
    __shared__ bool is_last;
    parts[thread_number()] = 1; // [ticket_before_barrier] race in global memory
    __threadfence();
    if (!faulty)
        __syncthreads();
    if (threadIdx.x == 0)
        is_last = atomicAdd(finished, 1) == gridDim.x - 1;
    __syncthreads();
    if (is_last) {
        __threadfence();
        sums[threadIdx.x] = parts[threadIdx.x] + parts[64 + threadIdx.x]; // [ticket_before_barrier]
    }
}
CASE(ticket_before_barrier) { last_block_sums<faulty><<<3, 64>>>(zeros(192), zeros(1), zeros(64)); }

template <bool faulty> __global__ void two_phases(int *slots, int *out) {
    slots[thread_number()] = 1; // [barrier_for_grid] race in global memory
    if (faulty)
        __syncthreads();
    else
        cooperative_groups::this_grid().sync();
    out[thread_number()] = slots[127 - thread_number()]; // [barrier_for_grid]
}
CASE(barrier_for_grid) {
    int *slots = zeros(128), *out = zeros(128);
    void *arguments[] = {&slots, &out};
    cudaLaunchCooperativeKernel((void *)two_phases<faulty>, 2, 64, arguments);
}
