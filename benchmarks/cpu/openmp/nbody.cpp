// With an array for each coordinate, so that the loop over the other bodies is vectorised.
#include "../harness/trial.h"
#include "../problems/nbody.h"

static void accelerate(float *__restrict out, const float *x, const float *y, const float *z,
                       const float *mass, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; ++i) {
        float sumX = 0, sumY = 0, sumZ = 0;
#pragma omp simd reduction(+ : sumX, sumY, sumZ)
        for (int j = 0; j < n; ++j) {
            float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
            float squared = dx * dx + dy * dy + dz * dz + NBody::kSoftening;
            float pull = mass[j] / (squared * std::sqrt(squared));
            sumX += pull * dx;
            sumY += pull * dy;
            sumZ += pull * dz;
        }
        out[3 * i] = sumX;
        out[3 * i + 1] = sumY;
        out[3 * i + 2] = sumZ;
    }
}

static Workload workload("nbody", [](Trial &trial) {
    NBody problem(trial.scale);
    int n = problem.n;
    Buffer<float> x(n, problem.position[0]), y(n, problem.position[1]), z(n, problem.position[2]);
    Buffer<float> mass(n, problem.mass), out(3 * n);
    trial.measure(problem, out, [&] {
        accelerate(out.data(), x.data(), y.data(), z.data(), mass.data(), n);
    });
});
