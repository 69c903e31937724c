// How a workload makes itself known, and has itself timed and checked.
#pragma once

#include <functional>

#include "buffer.h"
#include "inputs.h"

class Trial {
public:
    using Launch = std::function<void()>;

    Trial(const char *name, double scale, int repeats)
        : scale(scale), name_(name), repeats_(repeats) {}

    // Times `launch`, which solves `problem` into `output`, and has the problem check the result.
    template <class Problem, class T>
    void measure(const Problem &problem, Buffer<T> &output, const Launch &launch) {
        double first = secondsOf(launch);
        // What the warm-up wrote must not pass for the work of the timed launches.
        output.spoil();
        double best = bestSecondsOf(launch);
        problem.check(output);
        report(best, first);
    }

    // Times something that has no output, and is too short to be timed alone.
    void measureEach(const Launch &launch);

    // The amount of work, as a multiple of the usual amount.
    const double scale;

private:
    static double secondsOf(const Launch &launch);
    double bestSecondsOf(const Launch &launch) const;
    void report(double best, double first) const;

    const char *name_;
    int repeats_;
};

// Defining one adds it to the program. Its name starts with that of its file.
struct Workload {
    Workload(const char *name, void (*run)(Trial &));

    const char *name;
    void (*run)(Trial &);
};
