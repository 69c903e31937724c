// The harness's device, on the CUDA runtime.
#include <stdexcept>

#include "support.h"

void require(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

int stridingBlocks() {
    int multiprocessors;
    require(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    return 32 * multiprocessors;
}

void *device::allocate(size_t bytes) {
    void *memory;
    require(cudaMalloc(&memory, bytes));
    return memory;
}

void device::release(void *memory) { cudaFree(memory); }

void device::write(void *memory, size_t offset, const void *from, size_t bytes) {
    require(cudaMemcpy(static_cast<char *>(memory) + offset, from, bytes, cudaMemcpyHostToDevice));
}

void device::read(void *memory, size_t offset, void *to, size_t bytes) {
    require(cudaMemcpy(to, static_cast<char *>(memory) + offset, bytes, cudaMemcpyDeviceToHost));
}

void device::synchronize() {
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
}
