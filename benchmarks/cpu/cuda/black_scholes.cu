// A thread for each option.
#include "../problems/black_scholes.h"
#include "support.h"

__device__ double normalBelow(double x) { return 0.5 * erfc(-M_SQRT1_2 * x); }

__global__ void price(double *out, const double *spot, const double *strike, const double *years,
                      double rate, double volatility, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    double deviation = volatility * sqrt(years[i]);
    double drift = (rate + 0.5 * volatility * volatility) * years[i];
    double d1 = (log(spot[i] / strike[i]) + drift) / deviation;
    double discounted = strike[i] * exp(-rate * years[i]);
    out[i] = spot[i] * normalBelow(d1) - discounted * normalBelow(d1 - deviation);
}

static Workload workload("black_scholes", [](Trial &trial) {
    BlackScholes problem(trial.scale);
    int n = problem.n, blocks = divideUp(n, kThreads);
    Buffer<double> spot(n, problem.spot), strike(n, problem.strike), years(n, problem.years);
    Buffer<double> out(n);
    trial.measure(problem, out, [&] {
        price<<<blocks, kThreads>>>(out.data(), spot.data(), strike.data(), years.data(),
                                    BlackScholes::kRate, BlackScholes::kVolatility, n);
    });
});
