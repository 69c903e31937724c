// The order of work across streams, seen by holding a kernel at a gate that the host opens.
#include <thread>
#include <vector>

#include "runtime_report.h"

static volatile int *gate;
static int *trace;

__global__ void waitAtGate(volatile int *open) {
    while (!*open) {
    }
}

// Appends a decimal digit, so that the number shows the order in which kernels ran.
__global__ void append(int *number, int digit) { *number = *number * 10 + digit; }

__global__ void add(int *sum) { atomicAdd(sum, 1); }

static void hold(cudaStream_t stream) {
    *gate = 0;
    *trace = 0;
    waitAtGate<<<1, 1, 0, stream>>>(gate);
}

static void release() {
    std::thread([] { *gate = 1; }).join();
    MUST(cudaDeviceSynchronize());
    VALUE(*trace);
}

static void creation() {
    cudaStream_t stream;
    unsigned flags = 9;
    int least = 9, greatest = 9, value = 9;
    SHOW(cudaStreamCreate(nullptr));
    SHOW(cudaStreamCreateWithFlags(&stream, 8));
    SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    printf("  from %d to %d\n", least, greatest);
    SHOW(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
    SHOW(cudaStreamGetPriority(stream, &value));
    VALUE(value);
    SHOW(cudaStreamGetFlags(stream, &flags));
    VALUE(flags);
    SHOW(cudaStreamGetFlags(0, &flags));
    VALUE(flags);
    SHOW(cudaStreamGetDevice(stream, &value));
    VALUE(value);
    unsigned long long ids[2];
    SHOW(cudaStreamGetId(stream, &ids[0]));
    SHOW(cudaStreamGetId(cudaStreamLegacy, &ids[1]));
    VALUE(ids[0] != ids[1]);
    cudaStreamCaptureStatus capture;
    SHOW(cudaStreamIsCapturing(stream, &capture));
    VALUE(capture);
    SHOW(cudaStreamDestroy(stream));
    SHOW(cudaStreamDestroy(0));
    SHOW(cudaStreamDestroy(cudaStreamPerThread));
}

static void defaultStream(cudaStream_t blocking, cudaStream_t independent) {
    hold(blocking);
    append<<<1, 1, 0, blocking>>>(trace, 2);
    SHOW(cudaStreamQuery(blocking));
    SHOW(cudaStreamQuery(0));
    append<<<1, 1>>>(trace, 3);
    append<<<1, 1, 0, cudaStreamPerThread>>>(trace, 4);
    append<<<1, 1, 0, independent>>>(trace, 1);
    SHOW(cudaStreamSynchronize(independent));
    SHOW(cudaStreamQuery(cudaStreamPerThread));
    release();
    SHOW(cudaStreamQuery(blocking));

    hold(0);
    SHOW(cudaStreamQuery(blocking));
    SHOW(cudaStreamQuery(independent));
    release();

    hold(independent);
    append<<<1, 1, 0, independent>>>(trace, 2);
    append<<<1, 1>>>(trace, 1);
    SHOW(cudaStreamSynchronize(0));
    release();
}

static void events(cudaStream_t first, cudaStream_t second) {
    cudaEvent_t start, end, untimed;
    float ms = -1;
    SHOW(cudaEventCreateWithFlags(&start, 0x40));
    SHOW(cudaEventCreateWithFlags(&start, cudaEventInterprocess));
    MUST(cudaEventCreate(&start));
    MUST(cudaEventCreate(&end, cudaEventBlockingSync));
    MUST(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    SHOW(cudaEventQuery(start));
    SHOW(cudaEventSynchronize(start));
    SHOW(cudaStreamWaitEvent(second, start));
    SHOW(cudaEventElapsedTime(&ms, start, end));

    MUST(cudaEventRecord(start, first));
    hold(first);
    append<<<1, 1, 0, first>>>(trace, 1);
    MUST(cudaEventRecord(end, first));
    MUST(cudaEventRecord(untimed, first));
    MUST(cudaStreamWaitEvent(second, untimed));
    // Neither changes what the wait above waits for.
    MUST(cudaEventRecord(untimed, second));
    MUST(cudaEventDestroy(untimed));
    append<<<1, 1, 0, second>>>(trace, 2);
    SHOW(cudaEventSynchronize(start));
    SHOW(cudaEventQuery(end));
    SHOW(cudaEventElapsedTime(&ms, start, end));
    SHOW(cudaStreamQuery(second));
    release();
    SHOW(cudaEventElapsedTime(&ms, start, end));
    VALUE(ms > 0);
    SHOW(cudaEventElapsedTime(&ms, end, start));
    VALUE(ms < 0);
    SHOW(cudaEventElapsedTime(nullptr, start, end));

    MUST(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    MUST(cudaEventRecord(untimed));
    MUST(cudaEventSynchronize(untimed));
    SHOW(cudaEventElapsedTime(&ms, start, untimed));
    SHOW(cudaStreamWaitEvent(first, start, 8));
    SHOW(cudaEventRecordWithFlags(start, first, 8));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaEventQuery(nullptr));
    SHOW(cudaEventDestroy(nullptr));
}

static void hostFunctions(cudaStream_t stream) {
    hold(stream);
    append<<<1, 1, 0, stream>>>(trace, 1);
    SHOW(cudaLaunchHostFunc(stream, [](void *) { *trace = *trace * 10 + 2; }, nullptr));
    auto callback = [](cudaStream_t given, cudaError_t status, void *expected) {
        *trace = *trace * 10 + (given == expected && status == cudaSuccess ? 3 : 0);
    };
    SHOW(cudaStreamAddCallback(stream, callback, stream, 0));
    append<<<1, 1, 0, stream>>>(trace, 4);
    SHOW(cudaStreamAddCallback(stream, callback, stream, 1));
    SHOW(cudaLaunchHostFunc(stream, nullptr, nullptr));
    // Work that is queued outlives its stream.
    SHOW(cudaStreamDestroy(stream));
    release();
}

// A copy from ordinary host memory takes its bytes at the call; one from pinned memory does not.
static void copies(cudaStream_t stream) {
    int pageable = 1, *onDevice;
    MUST(cudaMalloc(&onDevice, 8));
    hold(stream);
    MUST(cudaMemcpyAsync(onDevice, &pageable, 4, cudaMemcpyHostToDevice, stream));
    MUST(cudaMemcpyAsync(onDevice + 1, trace, 4, cudaMemcpyHostToDevice, stream));
    pageable = *trace = 2;
    release();
    VALUE(fetch(onDevice));
    VALUE(fetch(onDevice + 1));
    MUST(cudaMemcpyAsync(&pageable, onDevice, 4, cudaMemcpyDeviceToHost, stream));
    VALUE(pageable);

    // Neither a fill nor a copy within the device makes the host wait.
    hold(0);
    MUST(cudaMemset(onDevice, 0, 4));
    MUST(cudaMemcpy(onDevice + 1, onDevice, 4, cudaMemcpyDeviceToDevice));
    release();
    VALUE(fetch(onDevice + 1));
}

static void manyThreads() {
    int *sum;
    MUST(cudaMalloc(&sum, 4));
    MUST(cudaMemset(sum, 0, 4));
    std::vector<std::thread> threads;
    for (int t = 0; t < 8; ++t)
        threads.emplace_back([=] {
            for (int i = 0; i < 50; ++i) add<<<2, 3, 0, t % 2 ? cudaStreamPerThread : 0>>>(sum);
            MUST(cudaGetLastError());
        });
    for (std::thread &thread : threads) thread.join();
    VALUE(fetch(sum));
}

int main() {
    cudaStream_t blocking, independent;
    MUST(cudaMallocHost(&gate, 4));
    MUST(cudaMallocHost(&trace, 4));
    *trace = 0;
    MUST(cudaStreamCreate(&blocking));
    MUST(cudaStreamCreateWithFlags(&independent, cudaStreamNonBlocking));
    // Loading a kernel may wait for the device, so it must not happen while one is at the gate.
    append<<<1, 1>>>(trace, 0);
    MUST(cudaDeviceSynchronize());

    creation();
    defaultStream(blocking, independent);
    events(blocking, independent);
    hostFunctions(blocking);
    copies(independent);
    manyThreads();
}
