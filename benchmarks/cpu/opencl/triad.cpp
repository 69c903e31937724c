// Twice: with a work-item for each element, and with a loop that strides by the size of the range.
#include "../problems/triad.h"
#include "support.h"

constexpr char kSource[] = R"(
kernel void triad(global float *out, global const float *x, global const float *y, float a, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = a * x[i] + y[i];
}

kernel void triadStrided(global float *out, global const float *x, global const float *y, float a,
                         int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) out[i] = a * x[i] + y[i];
})";

template <bool isStrided> static void run(Trial &trial) {
    Triad problem(trial.scale);
    int n = problem.n;
    Buffer<float> x(n, problem.x), y(n, problem.y), out(n);
    Kernel triad(kSource, isStrided ? "triadStrided" : "triad");
    int groups = isStrided ? stridingGroups() : divideUp(n, kThreads);
    trial.measure(problem, out, [&] {
        triad.launch(groups, kThreads, out.data(), x.data(), y.data(), problem.a, n);
    });
}

static Workload plain("triad", run<false>), strided("triad_strided", run<true>);
