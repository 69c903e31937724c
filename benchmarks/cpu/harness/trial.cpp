#include "trial.h"

#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>

namespace {

// A slow version is not repeated beyond this, which keeps the whole run short.
constexpr double kBudgetSeconds = 1;
constexpr int kBatchLength = 1000;

// getrusage's figure would include what the parent had resident before the exec.
long peakResidentKib() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        long kib;
        if (word == "VmHWM:" && status >> kib) return kib;
    }
    return -1;
}

}  // namespace

void Trial::measureEach(const Launch &launch) {
    double first = secondsOf(launch);
    int count = scaled(kBatchLength, scale);
    double best = bestSecondsOf([&] {
        for (int i = 0; i < count; ++i) launch();
    });
    report(best / count, first);
}

double Trial::secondsOf(const Launch &launch) {
    using Clock = std::chrono::steady_clock;
    device::synchronize();
    Clock::time_point start = Clock::now();
    launch();
    device::synchronize();
    return std::chrono::duration<double>(Clock::now() - start).count();
}

double Trial::bestSecondsOf(const Launch &launch) const {
    double best = secondsOf(launch), spent = best;
    for (int done = 1; done < repeats_ && spent < kBudgetSeconds; ++done) {
        double seconds = secondsOf(launch);
        best = std::min(best, seconds);
        spent += seconds;
    }
    return best;
}

void Trial::report(double best, double first) const {
    printf("%-18s %.9f %.6f %zu %ld\n", name_, best, first, bufferBytes, peakResidentKib());
    fflush(stdout);
}
