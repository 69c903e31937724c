// Correct uses of CUB, Thrust, libcu++ and cooperative groups, which must give no report. Sizes
// leave partial tiles, and the inputs are all that is initialised.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/cub.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/semaphore>
#include <thrust/device_vector.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace groups = cooperative_groups;

constexpr int kItems = 40'003;

void expect(bool holds, const char *what) {
    printf("%s: %s\n", what, holds ? "right" : "WRONG");
    if (!holds)
        exit(1);
}

template <class T> T *unwritten(size_t count) {
    T *memory = nullptr;
    cudaMalloc(&memory, count * sizeof(T));
    return memory;
}

template <class T> T *upload(const std::vector<T> &values) {
    T *memory = unwritten<T>(values.size());
    cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return memory;
}

template <class T> std::vector<T> download(const T *memory, size_t count) {
    std::vector<T> values(count);
    cudaMemcpy(values.data(), memory, count * sizeof(T), cudaMemcpyDeviceToHost);
    return values;
}

// Calls one of CUB's device-wide algorithms for the size of its storage, and then to run it.
#define RUN(algorithm, ...)                              \
    do {                                                 \
        size_t size = 0;                                 \
        algorithm(nullptr, size, __VA_ARGS__);           \
        algorithm(unwritten<char>(size), size, __VA_ARGS__); \
    } while (0)

// It has padding, and is too large for one atomic access.
struct Padded {
    double sum;
    long long weight;
    char tag;
};

struct Combine {
    __host__ __device__ Padded operator()(const Padded &a, const Padded &b) const {
        return {a.sum + b.sum, a.weight + b.weight, a.tag > b.tag ? a.tag : b.tag};
    }
};

struct IsEven {
    __host__ __device__ bool operator()(int x) const { return x % 2 == 0; }
};

struct BySum {
    __host__ __device__ bool operator()(const Padded &a, const Padded &b) const {
        return a.sum < b.sum;
    }
};

__global__ void pad(const int *in, Padded *out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i].sum = in[i], out[i].weight = 1, out[i].tag = i % 100;
}

void device_wide(const std::vector<int> &values) {
    std::vector<int> sorted = values;
    std::sort(sorted.begin(), sorted.end());
    const int *in = upload(values), total = std::accumulate(values.begin(), values.end(), 0);
    const auto fresh = [] { return unwritten<int>(kItems); };

    int *out = fresh(), *other = fresh(), *count = fresh();
    RUN(cub::DeviceReduce::Sum, in, out, kItems);
    expect(download(out, 1)[0] == total, "reduce");
    RUN(cub::DeviceScan::InclusiveSum, in, out, kItems);
    expect(download(out, kItems).back() == total, "scan");
    out = fresh();
    RUN(cub::DeviceSelect::If, in, out, count, kItems, IsEven{});
    const int evens = std::count_if(values.begin(), values.end(), IsEven{});
    expect(download(count, 1)[0] == evens, "select");
    out = fresh();
    RUN(cub::DeviceRadixSort::SortPairs, in, out, in, other, kItems);
    expect(download(other, kItems) == sorted, "radix sort");
    int *keys = fresh(), *lengths = fresh();
    RUN(cub::DeviceRunLengthEncode::Encode, out, keys, lengths, count, kItems);
    expect(download(count, 1)[0] == 1000, "run lengths");
    out = fresh();
    RUN(cub::DeviceHistogram::HistogramEven, in, out, 11, 0, 1000, kItems);
    const std::vector<int> bins = download(out, 10);
    expect(std::accumulate(bins.begin(), bins.end(), 0) == kItems, "histogram");

    const int *ends = upload(std::vector<int>{0, 5, 5, 300, 9000});
    out = fresh();
    RUN(cub::DeviceSegmentedSort::SortKeys, in, out, 9000, 4, ends, ends + 1);
    const std::vector<int> last = download(out + 300, 8700);
    expect(std::is_sorted(last.begin(), last.end()), "segmented sort");

    Padded *padded = unwritten<Padded>(kItems), *scanned = unwritten<Padded>(kItems);
    pad<<<kItems / 256 + 1, 256>>>(in, padded, kItems);
    RUN(cub::DeviceScan::InclusiveScan, padded, scanned, Combine{}, kItems);
    expect(download(scanned, kItems).back().sum == total, "scan of structures");
    RUN(cub::DeviceReduce::Reduce, padded, scanned, kItems, Combine{}, Padded{});
    expect(download(scanned, 1)[0].weight == kItems, "reduction of structures");
    RUN(cub::DeviceMergeSort::SortKeys, padded, kItems, BySum{});
    expect(download(padded, kItems).back().sum == sorted.back(), "merge sort of structures");
}

void with_thrust(const std::vector<int> &values) {
    thrust::device_vector<int> a = values, b(values.begin(), values.begin() + 777), out(2 * kItems);
    thrust::stable_partition(a.begin(), a.end(), IsEven{});
    thrust::sort(a.begin(), a.end());
    thrust::stable_sort(b.begin(), b.end());
    thrust::merge(a.begin(), a.end(), b.begin(), b.end(), out.begin());
    expect(thrust::is_sorted(out.begin(), out.begin() + kItems + 777), "merge");
    const auto end = thrust::set_difference(a.begin(), a.end(), b.begin(), b.end(), out.begin());
    expect(end - out.begin() == kItems - 777, "difference");
    thrust::inclusive_scan_by_key(a.begin(), a.end(), a.begin(), out.begin());
    thrust::device_vector<int> keys(1000);
    thrust::reduce_by_key(a.begin(), a.end(), a.begin(), keys.begin(), out.begin());
    expect(keys[999] == 999 && thrust::unique(a.begin(), a.end()) - a.begin() == 1000, "keys");
}

__global__ void in_groups(const int *in, int *total) {
    __shared__ alignas(16) int tile[96];
    const groups::thread_block block = groups::this_thread_block();
    groups::memcpy_async(block, tile, in, sizeof tile);
    groups::wait(block);
    const auto eight = groups::tiled_partition<8>(block);
    const int sum = groups::inclusive_scan(eight, tile[95 - threadIdx.x]);
    if (eight.thread_rank() == 7) {
        const groups::coalesced_group ends = groups::coalesced_threads();
        const int of_warp = groups::reduce(ends, sum, groups::plus<int>());
        if (ends.thread_rank() == 0)
            atomicAdd(total, of_warp);
    }
}

__global__ void in_stages(const int *in, int *total) {
    __shared__ alignas(16) int tiles[2][32];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    const groups::thread_block block = groups::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (int step = 0; step <= 3; step++) {
        if (step < 3) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, tiles[step % 2], in + 32 * step, sizeof tiles[0], pipeline);
            pipeline.producer_commit();
        }
        if (step > 0) {
            pipeline.consumer_wait();
            if (threadIdx.x >= 64)
                atomicAdd(total, tiles[(step - 1) % 2][95 - threadIdx.x]);
            pipeline.consumer_release();
        }
    }
}

__global__ void at_barrier(const int *in, int *total) {
    __shared__ alignas(16) int tile[96];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (threadIdx.x == 0)
        init(&barrier, blockDim.x);
    __syncthreads();
    const cuda::aligned_size_t<16> size(sizeof tile);
    cuda::memcpy_async(groups::this_thread_block(), tile, in, size, barrier);
    barrier.arrive_and_wait();
    const int mine = tile[95 - threadIdx.x];
    barrier.arrive_and_wait();
    tile[threadIdx.x] = mine;
    barrier.wait(barrier.arrive());
    atomicAdd(total, tile[(threadIdx.x + 40) % 96]);
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> turn(1);
__global__ void in_turn(const int *in, int *total) {
    turn.acquire();
    *total += in[blockIdx.x * blockDim.x + threadIdx.x];
    turn.release();
}

__device__ int parts[96];
__device__ cuda::atomic<int, cuda::thread_scope_device> arrivals;
__global__ void last_sums(const int *in, int *total) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    parts[i] = in[i];
    if (arrivals.fetch_add(1, cuda::memory_order_acq_rel) == 95)
        for (int part : parts)
            *total += part;
}

void by_hand(const std::vector<int> &values) {
    const int *in = upload(values), wanted = std::accumulate(&values[0], &values[96], 0);
    const auto check = [&](void (*kernel)(const int *, int *), int blocks, const char *what) {
        int *total = upload(std::vector<int>{0});
        kernel<<<blocks, 96 / blocks>>>(in, total);
        expect(download(total, 1)[0] == wanted, what);
    };
    check(in_groups, 1, "groups");
    check(in_stages, 1, "pipeline");
    check(at_barrier, 1, "barrier");
    check(in_turn, 2, "semaphore");
    check(last_sums, 2, "atomic");
}

int main() {
    std::vector<int> values(kItems);
    for (int i = 0; i < kItems; i++)
        values[i] = i * 7919LL % 1000;
    device_wide(values);
    with_thrust(values);
    by_hand(values);
}
