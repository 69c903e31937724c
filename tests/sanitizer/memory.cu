// Accesses that are out of bounds, misaligned or to freed memory.
#include <stdlib.h>

#include "cases.cuh"

template <bool faulty> __global__ void fill(int *out, int n) {
    const int i = thread_number();
    if (faulty ? i <= n : i < n)
        out[i] = i; // [global_one_past] out-of-bounds write
}
CASE(global_one_past) { fill<faulty><<<2, 64>>>(zeros(100), 100); }

template <bool faulty> __global__ void differences(const int *in, int *out) {
    const int i = threadIdx.x;
    if (faulty || i > 0)
        out[i] = in[i - 1]; // [global_before] out-of-bounds read
}
CASE(global_before) { differences<faulty><<<1, 32>>>(zeros(32), zeros(32)); }

__global__ void copy_words(const int *in, int *out) {
    out[threadIdx.x] = in[threadIdx.x]; // [global_last_byte] out-of-bounds read
}
CASE(global_last_byte) { copy_words<<<1, 4>>>((int *)zeros<char>(faulty ? 15 : 16), zeros(4)); }

__global__ void set_in_row(int *matrix, int row, int pitch) {
    matrix[row * pitch] = 1; // [global_far] out-of-bounds write
}
CASE(global_far) {
    int *matrix = zeros(4 * 1024);
    zeros(16 * 1024);
    set_in_row<<<1, 1>>>(matrix, faulty ? 6 : 3, 1024);
}

__global__ void sum_quads(const float4 *in, float *out) {
    const float4 quad = in[threadIdx.x]; // [global_vector_tail] out-of-bounds read
    out[threadIdx.x] = quad.x + quad.y + quad.z + quad.w;
}
CASE(global_vector_tail) {
    sum_quads<<<1, 3>>>((float4 *)zeros<float>(faulty ? 10 : 12), zeros<float>(3));
}

__global__ void count_keys(int *bins, int key) {
    atomicAdd(&bins[key], 1); // [global_atomic] out-of-bounds write
}
CASE(global_atomic) { count_keys<<<1, 32>>>(zeros(10), faulty ? 10 : 9); }

__global__ void set_optional(int *out) {
    out[threadIdx.x] = 1; // [null_pointer] out-of-bounds write
}
CASE(null_pointer) { set_optional<<<1, 8>>>(faulty ? nullptr : zeros(8)); }

__global__ void copy_input(const int *in, int *out) {
    *out = *in; // [host_pointer] out-of-bounds read
}
CASE(host_pointer) {
    static int on_host;
    copy_input<<<1, 1>>>(faulty ? &on_host : zeros(1), zeros(1));
}

__global__ void set_managed(int *out, int i) {
    out[i] = 1; // [managed_one_past] out-of-bounds write
}
CASE(managed_one_past) {
    int *managed;
    cudaMallocManaged(&managed, 50 * sizeof(int));
    set_managed<<<1, 1>>>(managed, faulty ? 50 : 49);
}

__device__ int totals[6], neighbours[6];
__global__ void set_total(int i) {
    totals[i] = neighbours[0] + 1; // [device_array] out-of-bounds write
}
CASE(device_array) { set_total<<<1, 1>>>(faulty ? 6 : 5); }

__constant__ float weights[5], offsets[5];
__global__ void weigh(float *out, int i) {
    const float weight = weights[i]; // [constant_array] out-of-bounds read
    *out = weight + offsets[0];
}
CASE(constant_array) { weigh<<<1, 1>>>(zeros<float>(1), faulty ? 5 : 4); }

struct Table {
    int entries[8];
};
__global__ void look_up(const __grid_constant__ Table table, int *out, int i) {
    *out = table.entries[i]; // [parameter_array] out-of-bounds read
}
CASE(parameter_array) { look_up<<<1, 1>>>(Table{}, zeros(1), faulty ? 8 : 7); }

__global__ void two_tiles(int *out, int shift) {
    __shared__ int first[32], second[32];
    first[threadIdx.x] = second[threadIdx.x] = 0;
    __syncthreads();
    first[threadIdx.x + shift] = 1; // [shared_into_neighbour] out-of-bounds write
    __syncthreads();
    out[threadIdx.x] = first[31 - threadIdx.x] + second[31 - threadIdx.x];
}
CASE(shared_into_neighbour) { two_tiles<<<1, 32>>>(zeros(32), faulty); }

__global__ void halo(int *out, int reach) {
    __shared__ int tile[32];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[(int)threadIdx.x - reach]; // [shared_before] out-of-bounds read
}
CASE(shared_before) { halo<<<1, 32>>>(zeros(32), faulty); }

__global__ void stage() {
    extern __shared__ int staged[];
    staged[threadIdx.x] = 1; // [shared_dynamic] out-of-bounds write
}
CASE(shared_dynamic) { stage<<<1, 64, faulty ? 64 : 64 * sizeof(int)>>>(); }

__global__ void digits(int *out, int n) {
    int stack[8];
    for (int i = 0; i < n; i++)
        stack[i] = i; // [local_array] out-of-bounds write
    *out = stack[*out];
}
CASE(local_array) { digits<<<1, 1>>>(zeros(1), faulty ? 9 : 8); }

__device__ __noinline__ void keep_address(int **kept, int *place) { *kept = place; }
__device__ __noinline__ void leak_own(int **kept) {
    int own[16] = {};
    keep_address(kept, own + 15);
}
template <bool faulty> __global__ void dangle(int *out) {
    int *kept;
    faulty ? leak_own(&kept) : keep_address(&kept, out);
    out[1] = *kept; // [local_after_return] out-of-bounds read
}
CASE(local_after_return) { dangle<faulty><<<1, 1>>>(zeros(2)); }

__global__ void read_word(const char *bytes, int *out) {
    *out = *(const int *)bytes; // [misaligned_global] misaligned read
}
CASE(misaligned_global) { read_word<<<1, 1>>>(zeros<char>(8) + (faulty ? 2 : 4), zeros(1)); }

__global__ void carve(int integers) {
    extern __shared__ int pool[];
    double *reals = (double *)(pool + integers);
    reals[threadIdx.x] = 1; // [misaligned_shared] misaligned write
}
CASE(misaligned_shared) { carve<<<1, 4, 64>>>(faulty ? 3 : 4); }

__global__ void read_old(const int *in, int *out) {
    *out = *in; // [freed] read of freed memory
}
CASE(freed) {
    int *old = zeros(64);
    if (faulty)
        cudaFree(old);
    // An allocator without a quarantine would hand out the same memory again.
    read_old<<<1, 1>>>(old, zeros(64));
}

__global__ void write_late(int *out) {
    *out = 1; // [freed_in_stream] write of freed memory
}
CASE(freed_in_stream) {
    int *memory;
    cudaMallocAsync(&memory, sizeof(int), 0);
    if (faulty)
        cudaFreeAsync(memory, 0);
    write_late<<<1, 1>>>(memory);
}

__global__ void overrun_block(int i) {
    volatile int *block = (int *)malloc(4 * sizeof(int)); // [heap_one_past]
    block[i] = 1;                                         // [heap_one_past] out-of-bounds write
}
CASE(heap_one_past) { overrun_block<<<1, 2>>>(faulty ? 4 : 3); }

template <bool faulty> __global__ void use_block(int **kept) {
    *kept = (int *)malloc(sizeof(int)); // [heap_freed]
    if (faulty)
        free(*kept); // [heap_freed]
    kept[1] = (int *)malloc(sizeof(int));
    **(int *volatile *)kept = 1; // [heap_freed] write of freed memory
}
CASE(heap_freed) { use_block<faulty><<<1, 1>>>(zeros<int *>(2)); }

__global__ void make_block(char **kept) {
    *kept = (char *)malloc(32); // [heap_double_free] [heap_invalid_free]
}
__global__ void free_block(char **kept) {
    free(*kept); // [heap_double_free] double free
}
CASE(heap_double_free) {
    char **kept = zeros<char *>(1);
    make_block<<<1, 1>>>(kept);
    free_block<<<1, faulty ? 2 : 1>>>(kept);
}

__global__ void free_from(char **kept, int offset) {
    free(*kept + offset); // [heap_invalid_free] invalid free
}
CASE(heap_invalid_free) {
    char **kept = zeros<char *>(1);
    make_block<<<1, 1>>>(kept);
    free_from<<<1, 1>>>(kept, faulty ? 16 : 0);
}
