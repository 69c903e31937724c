// Each thread sums its run of the input, then scans it from the sum of the runs before.
#include <omp.h>

#include "../harness/trial.h"
#include "../problems/scan.h"

static void scan(unsigned *__restrict out, const unsigned *in, long n) {
    std::vector<unsigned> totals(omp_get_max_threads());
#pragma omp parallel
    {
        int thread = omp_get_thread_num(), threads = omp_get_num_threads();
        long first = n * thread / threads, end = n * (thread + 1) / threads;
        unsigned total = 0;
#pragma omp simd reduction(+ : total)
        for (long i = first; i < end; ++i) total += in[i];
        totals[thread] = total;
#pragma omp barrier
        unsigned sum = 0;
        for (int before = 0; before < thread; ++before) sum += totals[before];
#pragma omp simd reduction(inscan, + : sum)
        for (long i = first; i < end; ++i) {
            sum += in[i];
#pragma omp scan inclusive(sum)
            out[i] = sum;
        }
    }
}

static Workload workload("scan", [](Trial &trial) {
    Scan problem(trial.scale);
    Buffer<unsigned> in(problem.n, problem.in), out(problem.n);
    trial.measure(problem, out, [&] { scan(out.data(), in.data(), problem.n); });
});
