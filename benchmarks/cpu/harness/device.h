// What the harness needs of CUDA, OpenMP or OpenCL. Each has a file `device` that defines these.
// They throw if they fail.
#pragma once

#include <cstddef>

namespace device {

// The result is a pointer to the memory, or OpenCL's handle for it.
void *allocate(size_t bytes);
void release(void *memory);

void write(void *memory, size_t offset, const void *from, size_t bytes);
void read(void *memory, size_t offset, void *to, size_t bytes);

// Waits for all the work that has been launched.
void synchronize();

}  // namespace device
