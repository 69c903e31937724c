// The harness's device, in the host's own memory.
#include "../harness/device.h"

#include <cstdlib>
#include <cstring>
#include <new>

constexpr size_t kPageSize = 4096;

void *device::allocate(size_t bytes) {
    size_t pages = (bytes + kPageSize - 1) / kPageSize;
    auto memory = static_cast<char *>(aligned_alloc(kPageSize, pages * kPageSize));
    if (memory == nullptr) throw std::bad_alloc();
    // A page lies near the core that touches it first.
#pragma omp parallel for
    for (size_t page = 0; page < pages; ++page) memory[page * kPageSize] = 0;
    return memory;
}

void device::release(void *memory) { free(memory); }

void device::write(void *memory, size_t offset, const void *from, size_t bytes) {
    memcpy(static_cast<char *>(memory) + offset, from, bytes);
}

void device::read(void *memory, size_t offset, void *to, size_t bytes) {
    memcpy(to, static_cast<char *>(memory) + offset, bytes);
}

// A parallel region has ended when it returns.
void device::synchronize() {}
