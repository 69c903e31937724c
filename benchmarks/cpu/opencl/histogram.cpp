// Each group counts in local memory, then adds its counts to the whole.
#include "../problems/histogram.h"
#include "support.h"

constexpr char kSource[] = R"(
enum { kBins = 256 };

kernel void histogram(global uint *bins, global const uchar *in, int n) {
    local uint counts[kBins];
    for (int bin = get_local_id(0); bin < kBins; bin += get_local_size(0)) counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&counts[in[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = get_local_id(0); bin < kBins; bin += get_local_size(0))
        atomic_add(&bins[bin], counts[bin]);
})";

static Workload workload("histogram", [](Trial &trial) {
    Histogram problem(trial.scale);
    Buffer<unsigned char> in(problem.n, problem.in);
    Buffer<unsigned> bins(Histogram::kBins);
    Kernel histogram(kSource, "histogram");
    int groups = stridingGroups();
    trial.measure(problem, bins, [&] {
        clear(bins.data(), bins.size());
        histogram.launch(groups, kThreads, bins.data(), in.data(), problem.n);
    });
});
