// Reads of memory that nothing has written.
#include <cuda_pipeline.h>
#include <stdlib.h>

#include "cases.cuh"

__global__ void twice(const int *in, int *out) {
    const int i = threadIdx.x;
    out[i] = 2 * in[i]; // [never_copied] read of uninitialised global memory
}
CASE(never_copied) {
    int on_host[32] = {}, *in = unwritten(32);
    if (!faulty)
        cudaMemcpy(in, on_host, sizeof on_host, cudaMemcpyHostToDevice);
    twice<<<1, 32>>>(in, unwritten(32));
}

__global__ void count_up(int *counts) {
    counts[threadIdx.x] += 1; // [short_memset] read of uninitialised global memory
}
CASE(short_memset) {
    int *counts = unwritten(32);
    cudaMemset(counts, 0, faulty ? 32 : 32 * sizeof(int));
    count_up<<<1, 32>>>(counts);
}

__global__ void produce(int *out) { out[thread_number()] = 1; }
__global__ void consume(const int *in, int *out) {
    out[threadIdx.x] = in[threadIdx.x]; // [short_grid] read of uninitialised global memory
}
CASE(short_grid) {
    int *between = unwritten(64);
    produce<<<faulty ? 1 : 2, 32>>>(between);
    consume<<<1, 40>>>(between, unwritten(40));
}

__global__ void use_copy(const int *in, int *out) {
    *out = in[7]; // [copy_of_unwritten] read of uninitialised global memory
}
CASE(copy_of_unwritten) {
    int *original = unwritten(8), *copy = zeros(8);
    produce<<<1, faulty ? 7 : 8>>>(original);
    cudaMemcpy(copy, original, 8 * sizeof(int), cudaMemcpyDeviceToDevice);
    use_copy<<<1, 1>>>(copy, unwritten(1));
}

__global__ void second_row(const char *image, size_t pitch, char *out) {
    *out = image[pitch]; // [row_padding] read of uninitialised global memory
}
CASE(row_padding) {
    char *image;
    size_t pitch;
    cudaMallocPitch(&image, &pitch, 10, 2);
    cudaMemset2D(image, pitch, 0, 10, 2);
    second_row<<<1, 1>>>(image, faulty ? 10 : pitch, unwritten<char>(1));
}

__global__ void accumulate(float *total) {
    atomicAdd(total, 1.0f); // [accumulator] read of uninitialised global memory
}
CASE(accumulator) { accumulate<<<2, 32>>>(faulty ? unwritten<float>(1) : zeros<float>(1)); }

__global__ void from_managed(const int *in, int *out) {
    out[threadIdx.x] = in[threadIdx.x]; // [managed] read of uninitialised global memory
}
CASE(managed) {
    int *in;
    cudaMallocManaged(&in, 32 * sizeof(int));
    for (int i = 0; i < (faulty ? 16 : 32); i++)
        in[i] = 0;
    from_managed<<<1, 32>>>(in, unwritten(32));
}

__global__ void from_pinned(const double *in, double *out) {
    *out = *in; // [pinned] read of uninitialised global memory
}
CASE(pinned) {
    double *in;
    cudaMallocHost(&in, sizeof *in);
    if (!faulty)
        *in = 0;
    from_pinned<<<1, 1>>>(in, unwritten<double>(1));
}

__global__ void from_heap(int *out, int i) {
    volatile int *block = (int *)malloc(2 * sizeof(int)); // [heap]
    block[0] = 1;
    *out = block[i]; // [heap] read of uninitialised global memory
}
CASE(heap) { from_heap<<<1, 1>>>(unwritten(1), faulty); }

// The tail of the tile is added in, though the sum reaches global memory only steps later.
template <bool faulty> __global__ void sum_tile(int *out, int n) {
    __shared__ int tile[64];
    if (threadIdx.x < n || !faulty)
        tile[threadIdx.x] = threadIdx.x < n;
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step) {
            const int other = tile[threadIdx.x + step]; // [partial_tile] read of uninitialised
            tile[threadIdx.x] += other;
        }
    }
    if (threadIdx.x == 0)
        *out = tile[0]; // [partial_tile]
}
CASE(partial_tile) { sum_tile<faulty><<<1, 64>>>(unwritten(1), 50); }

template <bool faulty> __global__ void histogram(int *out) {
    __shared__ int bins[8];
    if (threadIdx.x < 8 && !faulty)
        bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[threadIdx.x % 8], 1); // [shared_bins] read of uninitialised shared memory
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x % 8];
}
CASE(shared_bins) { histogram<faulty><<<1, 32>>>(unwritten(32)); }

// Shared memory keeps nothing from the block before.
template <bool faulty> __global__ void act_on_flag(int *out) {
    __shared__ int flags[32];
    if (blockIdx.x == 0 || !faulty)
        flags[threadIdx.x] = 1;
    __syncthreads();
    if (flags[31 - threadIdx.x]) // [other_blocks_flag] read of uninitialised shared memory
        out[thread_number()] = 1;
}
CASE(other_blocks_flag) { act_on_flag<faulty><<<2, 32>>>(unwritten(64)); }

__global__ void gather(const int *in, int *out, int n) {
    __shared__ unsigned char indices[32];
    if (threadIdx.x < n)
        indices[threadIdx.x] = threadIdx.x;
    __syncthreads();
    const int index = indices[31 - threadIdx.x]; // [shared_index] read of uninitialised shared
    out[threadIdx.x] = in[index];                // [shared_index]
}
CASE(shared_index) { gather<<<1, 32>>>(zeros(256), unwritten(32), faulty ? 31 : 32); }

__global__ void from_stack(int *out, int n, int i) {
    int squares[16];
    for (int k = 0; k < n; k++)
        squares[k] = k * k;
    *out = squares[i] + 1; // [local_array] read of uninitialised local memory
}
CASE(local_array) { from_stack<<<1, 1>>>(unwritten(1), 10, faulty ? 10 : 9); }

__device__ __noinline__ int lookup(const int *table, int i) {
    return table[i]; // [through_call] read of uninitialised shared memory
}
__device__ __noinline__ float halve(float x) { return x / 2; }
__global__ void via_functions(float *out, int i) {
    __shared__ int table[2];
    table[0] = 1;
    *out = halve(lookup(table, i)); // [through_call]
}
CASE(through_call) { via_functions<<<1, 1>>>(unwritten<float>(1), faulty); }

template <bool faulty> __global__ void prefetch(const int *in, int *out) {
    __shared__ int stages[2][32];
    for (int stage = 0; stage < 2; stage++) {
        __pipeline_memcpy_async(&stages[stage][threadIdx.x], &in[threadIdx.x], sizeof(int));
        __pipeline_commit();
    }
    __pipeline_wait_prior(1);
    out[threadIdx.x] = stages[faulty][threadIdx.x]; // [copy_in_flight] read before the wait
    __pipeline_wait_prior(0);
}
CASE(copy_in_flight) { prefetch<faulty><<<1, 32>>>(zeros(32), unwritten(32)); }

// Copying padding is harmless, but using a field that was skipped is not.
struct Sample {
    double value;
    int weight;
};
template <bool faulty> __global__ void pass_on(Sample *out, int *weights) {
    __shared__ Sample samples[32];
    samples[threadIdx.x].value = 1;
    if (!faulty)
        samples[threadIdx.x].weight = 2;
    __syncthreads();
    if (!faulty)
        out[threadIdx.x] = samples[31 - threadIdx.x];
    weights[threadIdx.x] = samples[threadIdx.x].weight; // [skipped_field] read of uninitialised
}
CASE(skipped_field) { pass_on<faulty><<<1, 32>>>(unwritten<Sample>(32), unwritten(32)); }
