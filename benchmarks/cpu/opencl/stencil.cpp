// A work-item for each cell.
#include "../problems/stencil.h"
#include "support.h"

constexpr char kSource[] = R"(
kernel void stencil(global float *restrict out, global const float *restrict in, int width,
                    int height, float rate) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    int i = y * width + x;
    float value = in[i];
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
        value += rate * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width] - 4 * value);
    out[i] = value;
})";

static Workload workload("stencil", [](Trial &trial) {
    Stencil problem(trial.scale);
    int width = problem.width, height = problem.height;
    Buffer<float> in(problem.cells(), problem.in), out(problem.cells());
    Kernel stencil(kSource, "stencil");
    Shape group(32, 8), grid(divideUp(width, group.x), divideUp(height, group.y));
    trial.measure(problem, out, [&] {
        stencil.launch(grid, group, out.data(), in.data(), width, height, Stencil::kRate);
    });
});
