// The machine's memory bandwidth, measured as STREAM does: plain loops over arrays of doubles.
#include "../harness/compare.h"
#include "../harness/trial.h"

constexpr int kLength = 24'000'000;
constexpr RandomReals kFirst{1, 0, 1}, kSecond{2, 0, 1};

// The output must be the first input plus `weight` times the second.
struct Probe {
    double weight;

    void check(const Buffer<double> &out) const {
        compare(out, Rigour{}, [&](size_t i) { return kFirst(i) + weight * kSecond(i); });
    }
};

static Workload oneRead("bandwidth_copy", [](Trial &trial) {
    int n = scaled(kLength, trial.scale);
    Buffer<double> first(n, kFirst), out(n);
    trial.measure(Probe{0}, out, [n, to = out.data(), a = first.data()] {
#pragma omp parallel for simd firstprivate(to, a)
        for (int i = 0; i < n; ++i) to[i] = a[i];
    });
});

static Workload twoReads("bandwidth_triad", [](Trial &trial) {
    int n = scaled(kLength, trial.scale);
    Buffer<double> first(n, kFirst), second(n, kSecond), out(n);
    trial.measure(Probe{3}, out, [n, to = out.data(), a = first.data(), b = second.data()] {
#pragma omp parallel for simd firstprivate(to, a, b)
        for (int i = 0; i < n; ++i) to[i] = a[i] + 3 * b[i];
    });
});
