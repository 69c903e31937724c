// What an empty kernel costs. It has work-groups for every core.
#include "support.h"

constexpr char kSource[] = "kernel void empty() {}";

template <bool waits> static void run(Trial &trial) {
    Kernel empty(kSource, "empty");
    int groups = stridingGroups();
    trial.measureEach([&] {
        empty.launch(groups, kThreads);
        if (waits) device::synchronize();
    });
}

static Workload latency("launch_latency", run<true>), queued("launch_queued", run<false>);
