// The prices of European call options, in double precision.
#pragma once

#include "../harness/compare.h"
#include "../harness/inputs.h"

struct BlackScholes {
    explicit BlackScholes(double scale) : n(scaled(4 << 20, scale)) {}

    static constexpr double kRate = 0.02, kVolatility = 0.3;
    int n;
    RandomReals spot{1, 5, 30}, strike{2, 1, 100}, years{3, 0.25, 10};

    static double normalBelow(double x) { return (1 + std::erf(x / std::sqrt(2.0))) / 2; }

    // Black's form, from the forward price.
    double reference(int i) const {
        double growth = std::exp(kRate * years(i));
        double forward = spot(i) * growth;
        double deviation = kVolatility * std::sqrt(years(i));
        double middle = std::log(forward / strike(i)) / deviation;
        double gain = forward * normalBelow(middle + deviation / 2);
        double cost = strike(i) * normalBelow(middle - deviation / 2);
        return (gain - cost) / growth;
    }

    void check(const Buffer<double> &out) const {
        compare(out, Rigour{0, 1e-12, 7}, [&](int i) { return reference(i); });
    }
};
