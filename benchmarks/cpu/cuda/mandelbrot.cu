// A thread for each pixel, so the lanes of a warp leave the loop at different times.
#include "../problems/mandelbrot.h"
#include "support.h"

__global__ void mandelbrot(int *out, int width, float2 corner, float2 step, int limit) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    float pointRe = corner.x + x * step.x, pointIm = corner.y + y * step.y;
    float re = 0, im = 0;
    int steps = 0;
    while (steps < limit && re * re + im * im <= 4) {
        float nextRe = re * re - im * im + pointRe;
        im = 2 * re * im + pointIm;
        re = nextRe;
        ++steps;
    }
    out[y * width + x] = steps;
}

static Workload workload("mandelbrot", [](Trial &trial) {
    Mandelbrot problem(trial.scale);
    Buffer<int> out(problem.pixels());
    float2 corner = {Mandelbrot::kLeft, Mandelbrot::kTop}, step = {problem.stepX, problem.stepY};
    dim3 block(16, 16), grid(problem.width / block.x, problem.height / block.y);
    trial.measure(problem, out, [&] {
        mandelbrot<<<grid, block>>>(out.data(), problem.width, corner, step, Mandelbrot::kLimit);
    });
});
