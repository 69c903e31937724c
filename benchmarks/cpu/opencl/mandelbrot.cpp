// A work-item for each pixel.
#include "../problems/mandelbrot.h"
#include "support.h"

constexpr char kSource[] = R"(
kernel void mandelbrot(global int *out, int width, float2 corner, float2 step, int limit) {
    int x = get_global_id(0), y = get_global_id(1);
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
})";

static Workload workload("mandelbrot", [](Trial &trial) {
    Mandelbrot problem(trial.scale);
    Buffer<int> out(problem.pixels());
    Kernel mandelbrot(kSource, "mandelbrot");
    cl_float2 corner = {{Mandelbrot::kLeft, Mandelbrot::kTop}};
    cl_float2 step = {{problem.stepX, problem.stepY}};
    Shape group(16, 16), grid(problem.width / group.x, problem.height / group.y);
    trial.measure(problem, out, [&] {
        mandelbrot.launch(grid, group, out.data(), problem.width, corner, step, Mandelbrot::kLimit);
    });
});
