// Sizes and seeded inputs. An input is a function of the index, so a check needs no copy of it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

// `size` times `scale`, as a positive multiple of `multiple`.
inline int scaled(int size, double scale, int multiple = 1) {
    return std::max(1, int(size * scale / multiple)) * multiple;
}

inline int divideUp(int count, int divisor) { return (count + divisor - 1) / divisor; }

struct RandomBits {
    uint64_t seed;

    uint32_t operator()(size_t index) const {
        uint64_t state = (index + 1 + (seed << 40)) * 0x9e3779b97f4a7c15u;
        state = (state ^ state >> 32) * 0xd6e8feb86659fd93u;
        return state >> 32;
    }
};

// With 24 random bits and short bounds nothing is rounded, so every compiler gets the same values.
struct RandomReals {
    uint64_t seed;
    double low, high;

    double operator()(size_t index) const {
        int bits = RandomBits{seed}(index) >> 8;
        return low + (high - low) * bits * 0x1p-24;
    }
};
