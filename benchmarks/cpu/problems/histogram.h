// Counts how often each value of a byte occurs.
#pragma once

#include "../harness/compare.h"
#include "../harness/inputs.h"

struct Histogram {
    explicit Histogram(double scale) : n(scaled(64 << 20, scale)) {}

    static constexpr int kBins = 256;
    int n;
    RandomBits in{1};

    void check(const Buffer<unsigned> &bins) const {
        std::vector<unsigned> counts(kBins);
        for (int i = 0; i < n; ++i) ++counts[in(i) % kBins];
        compare(bins, Rigour{}, [&](size_t bin) { return counts[bin]; });
    }
};
