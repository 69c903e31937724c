// A work-item for each option.
#include "../problems/black_scholes.h"
#include "support.h"

constexpr char kSource[] = R"(
double normalBelow(double x) { return 0.5 * erfc(-M_SQRT1_2 * x); }

kernel void price(global double *out, global const double *spot, global const double *strike,
                  global const double *years, double rate, double volatility, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    double deviation = volatility * sqrt(years[i]);
    double drift = (rate + 0.5 * volatility * volatility) * years[i];
    double d1 = (log(spot[i] / strike[i]) + drift) / deviation;
    double discounted = strike[i] * exp(-rate * years[i]);
    out[i] = spot[i] * normalBelow(d1) - discounted * normalBelow(d1 - deviation);
})";

static Workload workload("black_scholes", [](Trial &trial) {
    BlackScholes problem(trial.scale);
    int n = problem.n, groups = divideUp(n, kThreads);
    Buffer<double> spot(n, problem.spot), strike(n, problem.strike), years(n, problem.years);
    Buffer<double> out(n);
    Kernel price(kSource, "price");
    trial.measure(problem, out, [&] {
        price.launch(groups, kThreads, out.data(), spot.data(), strike.data(), years.data(),
                     BlackScholes::kRate, BlackScholes::kVolatility, n);
    });
});
