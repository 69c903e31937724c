// With OpenMP's own reduction.
#include "../harness/trial.h"
#include "../problems/reduction.h"

static unsigned reduce(const unsigned *in, int n) {
    unsigned sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; ++i) sum += in[i];
    return sum;
}

static Workload workload("reduction", [](Trial &trial) {
    Reduction problem(trial.scale);
    Buffer<unsigned> in(problem.n, problem.in), total(1);
    trial.measure(problem, total, [&] { *total.data() = reduce(in.data(), problem.n); });
});
