// Each thread packs a strip of B, and keeps a small tile of C in registers while it runs down it.
#include "../harness/trial.h"
#include "../problems/gemm.h"

constexpr int kRows = 4, kColumns = 16;

static void multiplyTile(float *__restrict c, const float *a, const float *strip, int n, int k) {
    float sums[kRows][kColumns] = {};
    for (long i = 0; i < k; ++i) {
        for (long row = 0; row < kRows; ++row) {
#pragma omp simd
            for (int column = 0; column < kColumns; ++column)
                sums[row][column] += a[row * k + i] * strip[i * kColumns + column];
        }
    }
    for (int row = 0; row < kRows; ++row) std::copy_n(sums[row], kColumns, c + row * n);
}

static void gemm(float *c, const float *a, const float *b, int m, int n, int k) {
#pragma omp parallel
    {
        std::vector<float> strip(k * kColumns);
#pragma omp for
        for (int left = 0; left < n; left += kColumns) {
            for (int i = 0; i < k; ++i)
                std::copy_n(b + i * n + left, kColumns, &strip[i * kColumns]);
            for (int top = 0; top < m; top += kRows)
                multiplyTile(c + top * n + left, a + top * k, strip.data(), n, k);
        }
    }
}

static Workload workload("gemm", [](Trial &trial) {
    Gemm problem(trial.scale);
    int m = problem.m, n = problem.n, k = problem.k;
    Buffer<float> a(m * k, problem.a), b(k * n, problem.b), c(m * n);
    trial.measure(problem, c, [&] { gemm(c.data(), a.data(), b.data(), m, n, k); });
});
