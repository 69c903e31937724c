// Each work-item sums a stride of the input, each group its items, and an atomic the groups.
#include "../problems/reduction.h"
#include "support.h"

constexpr char kSource[] = R"(
enum { kThreads = 256 };

kernel void reduce(global uint *total, global const uint *in, int n) {
    local uint partial[kThreads];
    int item = get_local_id(0);
    uint sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
    partial[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = kThreads / 2; distance > 0; distance /= 2) {
        if (item < distance) partial[item] += partial[item + distance];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (item == 0) atomic_add(total, partial[0]);
})";

static Workload workload("reduction", [](Trial &trial) {
    Reduction problem(trial.scale);
    Buffer<unsigned> in(problem.n, problem.in), total(1);
    Kernel reduce(kSource, "reduce");
    int groups = stridingGroups();
    trial.measure(problem, total, [&] {
        clear(total.data(), 1);
        reduce.launch(groups, kThreads, total.data(), in.data(), problem.n);
    });
});
