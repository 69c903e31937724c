// The harness's device, on PoCL's CPU device.
#include <stdexcept>
#include <string>

#include "support.h"

namespace {

// Other platforms may be installed too, and are not what the figures claim.
cl_device_id findPocl() {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    if (clGetPlatformIDs(std::size(platforms), platforms, &count) != CL_SUCCESS) count = 0;
    for (size_t i = 0; i < std::min<size_t>(count, std::size(platforms)); ++i) {
        char name[256];
        require(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, nullptr));
        if (std::string(name) != "Portable Computing Language") continue;
        cl_device_id id;
        require(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &id, nullptr));
        return id;
    }
    throw std::runtime_error("OpenCL does not find PoCL; install pocl-opencl-icd");
}

struct Pocl {
    Pocl() : id(findPocl()) {
        cl_int status;
        context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, &status);
        require(status);
        queue = clCreateCommandQueue(context, id, 0, &status);
        require(status);
    }

    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
};

const Pocl &pocl() {
    static Pocl opened;
    return opened;
}

std::string buildLog(cl_program program) {
    size_t size;
    require(clGetProgramBuildInfo(program, pocl().id, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size));
    std::string log(size, '\0');
    require(clGetProgramBuildInfo(program, pocl().id, CL_PROGRAM_BUILD_LOG, size, log.data(),
                                  nullptr));
    return log;
}

}  // namespace

void require(cl_int status) {
    if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

int stridingGroups() {
    cl_uint units;
    require(clGetDeviceInfo(pocl().id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr));
    return 32 * units;
}

void clear(void *memory, size_t words) {
    cl_uint zero = 0;
    require(clEnqueueFillBuffer(pocl().queue, cl_mem(memory), &zero, sizeof zero, 0,
                                words * sizeof zero, 0, nullptr, nullptr));
}

Kernel::~Kernel() {
    if (kernel_ != nullptr) clReleaseKernel(kernel_);
}

void Kernel::build() {
    cl_int status;
    cl_program program = clCreateProgramWithSource(pocl().context, 1, &source_, nullptr, &status);
    require(status);
    if (clBuildProgram(program, 1, &pocl().id, "", nullptr, nullptr) != CL_SUCCESS)
        throw std::runtime_error(buildLog(program));
    kernel_ = clCreateKernel(program, name_, &status);
    require(status);
    require(clReleaseProgram(program));
}

void Kernel::enqueue(Shape grid, Shape group) {
    size_t items[] = {grid.x * group.x, grid.y * group.y}, itemsOfGroup[] = {group.x, group.y};
    require(clEnqueueNDRangeKernel(pocl().queue, kernel_, 2, nullptr, items, itemsOfGroup, 0,
                                   nullptr, nullptr));
}

void *device::allocate(size_t bytes) {
    cl_int status;
    cl_mem memory = clCreateBuffer(pocl().context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    require(status);
    return memory;
}

void device::release(void *memory) { clReleaseMemObject(cl_mem(memory)); }

void device::write(void *memory, size_t offset, const void *from, size_t bytes) {
    require(clEnqueueWriteBuffer(pocl().queue, cl_mem(memory), CL_TRUE, offset, bytes, from, 0,
                                 nullptr, nullptr));
}

void device::read(void *memory, size_t offset, void *to, size_t bytes) {
    require(clEnqueueReadBuffer(pocl().queue, cl_mem(memory), CL_TRUE, offset, bytes, to, 0,
                                nullptr, nullptr));
}

void device::synchronize() { require(clFinish(pocl().queue)); }
