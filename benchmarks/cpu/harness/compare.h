// Holds an output to its reference.
#pragma once

#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "buffer.h"

// How closely, and how densely, an output is compared. The default is exactly and everywhere.
struct Rigour {
    double relative = 0;  // the error allowed, as a share of the expected value
    double absolute = 0;  // the error allowed on top of that
    size_t stride = 1;    // above 1 where a whole reference would take too long
    double outliers = 0;  // the share of the compared elements that may differ by more
};

// Throws unless element i is reference(i). Asks for the elements in ascending order.
template <class T, class Reference>
void compare(const Buffer<T> &output, Rigour rigour, Reference reference) {
    size_t compared = 0, wrong = 0, next = 0;
    char example[128] = "";
    // A sample includes the last element, which a wrong bound would miss.
    auto after = [&, last = output.size() - 1](size_t i) {
        return i < last ? std::min(i + rigour.stride, last) : output.size();
    };
    for (size_t first = 0; first < output.size(); first += kPieceLength) {
        std::vector<T> piece = output.read(first, std::min(kPieceLength, output.size() - first));
        for (; next < first + piece.size(); next = after(next)) {
            double found = piece[next - first], expected = reference(next);
            double room = rigour.absolute + rigour.relative * std::fabs(expected);
            ++compared;
            if (std::fabs(found - expected) <= room) continue;
            if (wrong++ > 0) continue;
            snprintf(example, sizeof example, "element %zu is %.17g and not %.17g", next, found,
                     expected);
        }
    }
    if (wrong <= rigour.outliers * compared) return;
    char message[256];
    snprintf(message, sizeof message, "%zu of %zu are wrong; %s", wrong, compared, example);
    throw std::runtime_error(message);
}
