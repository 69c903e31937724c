// Planted faults, each with a mended twin. `PROGRAM NAME` runs one, `PROGRAM NAME mended` its twin.
//
// A comment `[NAME]` marks each line that the report must name. One of them goes on with its title.
#pragma once

#include <stdio.h>
#include <string.h>

struct Case {
    const char *name;
    void (*faulty)(), (*mended)();
    const Case *next;

    static inline const Case *first = nullptr;

    Case(const char *name, void (*faulty)(), void (*mended)())
        : name(name), faulty(faulty), mended(mended), next(first) {
        first = this;
    }
};

#define CASE(name)                                                       \
    template <bool faulty> void run_##name();                            \
    const Case case_##name(#name, run_##name<true>, run_##name<false>); \
    template <bool faulty> void run_##name()

template <class T = int> T *unwritten(size_t count) {
    T *memory = nullptr;
    cudaMalloc(&memory, count * sizeof(T));
    return memory;
}

template <class T = int> T *zeros(size_t count) {
    T *memory = unwritten<T>(count);
    cudaMemset(memory, 0, count * sizeof(T));
    return memory;
}

__device__ inline int thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

// A faulty case exits with 0 whatever becomes of its kernel, so that only the sanitizer fails it.
int main(int count, char **arguments) {
    for (const Case *it = Case::first; it && count > 1; it = it->next) {
        if (strcmp(it->name, arguments[1]) != 0)
            continue;
        const bool is_mended = count > 2;
        (is_mended ? it->mended : it->faulty)();
        const cudaError_t launched = cudaGetLastError(), ended = cudaDeviceSynchronize();
        return is_mended && (launched != cudaSuccess || ended != cudaSuccess);
    }
    fprintf(stderr, "usage: %s CASE [mended]\n", arguments[0]);
    return 2;
}
