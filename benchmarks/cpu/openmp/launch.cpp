// What an empty parallel region costs. OpenMP has no queue, so both figures measure the same.
#include "../harness/trial.h"

static void run(Trial &trial) {
    trial.measureEach([] {
        // The compiler would remove a region that had nothing at all in it.
#pragma omp parallel
        asm volatile("");
    });
}

static Workload latency("launch_latency", run), queued("launch_queued", run);
