// A thread for each cell.
#include "../problems/stencil.h"
#include "support.h"

__global__ void stencil(float *__restrict__ out, const float *__restrict__ in, int width,
                        int height, float rate) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int i = y * width + x;
    float value = in[i];
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
        value += rate * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width] - 4 * value);
    out[i] = value;
}

static Workload workload("stencil", [](Trial &trial) {
    Stencil problem(trial.scale);
    int width = problem.width, height = problem.height;
    Buffer<float> in(problem.cells(), problem.in), out(problem.cells());
    dim3 block(32, 8), grid(divideUp(width, block.x), divideUp(height, block.y));
    trial.measure(problem, out, [&] {
        stencil<<<grid, block>>>(out.data(), in.data(), width, height, Stencil::kRate);
    });
});
