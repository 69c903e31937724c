// What the OpenCL versions share.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "../harness/trial.h"

constexpr int kThreads = 256;

// Throws unless the call succeeded.
void require(cl_int status);

// As many work-groups as the CUDA kernels that stride over their input have blocks.
int stridingGroups();

// Queues a fill of a buffer's first `words` words with zeros.
void clear(void *memory, size_t words);

// The groups of a launch or the items of a group, as CUDA's dim3 counts them.
struct Shape {
    Shape(int x, int y = 1) : x(x), y(y) {}

    size_t x, y;
};

// It is built at its first launch, so that the time of that launch includes all of the compiling.
class Kernel {
public:
    Kernel(const char *source, const char *name) : source_(source), name_(name) {}
    Kernel(const Kernel &) = delete;
    Kernel &operator=(const Kernel &) = delete;
    ~Kernel();

    // A buffer is given as its data().
    template <class... Arguments> void launch(Shape grid, Shape group, Arguments... arguments) {
        if (kernel_ == nullptr) build();
        [[maybe_unused]] cl_uint index = 0;
        (require(clSetKernelArg(kernel_, index++, sizeof arguments, &arguments)), ...);
        enqueue(grid, group);
    }

private:
    void build();
    void enqueue(Shape grid, Shape group);

    const char *source_, *name_;
    cl_kernel kernel_ = nullptr;
};
