// A work-item for each element.
#include "../problems/copy.h"
#include "support.h"

constexpr char kSource[] = R"(
kernel void copy(global float *out, global const float *in, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = in[i];
})";

static Workload workload("copy", [](Trial &trial) {
    Copy problem(trial.scale);
    int n = problem.n;
    Buffer<float> in(n, problem.in), out(n);
    Kernel copy(kSource, "copy");
    trial.measure(problem, out, [&] {
        copy.launch(divideUp(n, kThreads), kThreads, out.data(), in.data(), n);
    });
});
