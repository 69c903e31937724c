// Each thread counts in bins of its own, so it needs no atomics.
#include "../harness/trial.h"
#include "../problems/histogram.h"

constexpr int kBins = Histogram::kBins;

static void histogram(unsigned *__restrict bins, const unsigned char *in, int n) {
    std::fill_n(bins, kBins, 0);
#pragma omp parallel for reduction(+ : bins[:kBins])
    for (int i = 0; i < n; ++i) ++bins[in[i]];
}

static Workload workload("histogram", [](Trial &trial) {
    Histogram problem(trial.scale);
    Buffer<unsigned char> in(problem.n, problem.in);
    Buffer<unsigned> bins(kBins);
    trial.measure(problem, bins, [&] { histogram(bins.data(), in.data(), problem.n); });
});
