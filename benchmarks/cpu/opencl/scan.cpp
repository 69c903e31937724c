// Each group scans its part in local memory. The totals of the groups are scanned in the same way,
// and added back.
#include <memory>

#include "../problems/scan.h"
#include "support.h"

constexpr char kSource[] = R"(
enum { kThreads = 256 };

kernel void scanGroups(global uint *out, global uint *totals, global const uint *in, int n) {
    // Each step reads one half and writes the other, so one barrier is enough for it.
    local uint sums[2][kThreads];
    int i = get_global_id(0), item = get_local_id(0);
    uint sum = i < n ? in[i] : 0;
    for (int step = 0; 1 << step < kThreads; ++step) {
        sums[step % 2][item] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item >= 1 << step) sum += sums[step % 2][item - (1 << step)];
    }
    if (i < n) out[i] = sum;
    if (item == kThreads - 1) totals[get_group_id(0)] = sum;
}

kernel void addTotals(global uint *out, global const uint *totals, int n) {
    int i = get_global_id(0), group = get_group_id(0);
    if (group > 0 && i < n) out[i] += totals[group - 1];
})";

// Scans n elements. It holds the levels above it, since OpenCL's buffers cannot be offset.
class Level {
public:
    explicit Level(int n) : n_(n), groups_(divideUp(n, kThreads)), totals_(groups_) {
        if (groups_ > 1) above_ = std::make_unique<Level>(groups_);
    }

    void scan(Kernel &scanGroups, Kernel &addTotals, unsigned *out, unsigned *in) {
        scanGroups.launch(groups_, kThreads, out, totals_.data(), in, n_);
        if (!above_) return;
        above_->scan(scanGroups, addTotals, totals_.data(), totals_.data());
        addTotals.launch(groups_, kThreads, out, totals_.data(), n_);
    }

private:
    int n_, groups_;
    Buffer<unsigned> totals_;
    std::unique_ptr<Level> above_;
};

static Workload workload("scan", [](Trial &trial) {
    Scan problem(trial.scale);
    Buffer<unsigned> in(problem.n, problem.in), out(problem.n);
    Kernel scanGroups(kSource, "scanGroups"), addTotals(kSource, "addTotals");
    Level lowest(problem.n);
    trial.measure(problem, out, [&] { lowest.scan(scanGroups, addTotals, out.data(), in.data()); });
});
