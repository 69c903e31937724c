// One vector loop, with vector math functions.
#include "../harness/trial.h"
#include "../problems/black_scholes.h"
#include "vector_math.h"

static double normalBelow(double x) { return 0.5 * erfc(-M_SQRT1_2 * x); }

static void price(double *__restrict out, const double *spot, const double *strike,
                  const double *years, double rate, double volatility, int n) {
#pragma omp parallel for simd
    for (int i = 0; i < n; ++i) {
        double deviation = volatility * sqrt(years[i]);
        double drift = (rate + 0.5 * volatility * volatility) * years[i];
        double d1 = (log(spot[i] / strike[i]) + drift) / deviation;
        double discounted = strike[i] * exp(-rate * years[i]);
        out[i] = spot[i] * normalBelow(d1) - discounted * normalBelow(d1 - deviation);
    }
}

static Workload workload("black_scholes", [](Trial &trial) {
    BlackScholes problem(trial.scale);
    int n = problem.n;
    Buffer<double> spot(n, problem.spot), strike(n, problem.strike), years(n, problem.years);
    Buffer<double> out(n);
    trial.measure(problem, out, [&] {
        price(out.data(), spot.data(), strike.data(), years.data(), BlackScholes::kRate,
              BlackScholes::kVolatility, n);
    });
});
