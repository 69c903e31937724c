// A thread for each element of C, with tiles of A and B in shared memory.
#include "../problems/gemm.h"
#include "support.h"

constexpr int kTile = 16;

__global__ void gemm(float *c, const float *a, const float *b, int n, int k) {
    __shared__ float tileA[kTile][kTile], tileB[kTile][kTile];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * kTile + x, row = blockIdx.y * kTile + y;
    float sum = 0;
    for (int start = 0; start < k; start += kTile) {
        tileA[y][x] = a[row * k + start + x];
        tileB[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int i = 0; i < kTile; ++i) sum += tileA[y][i] * tileB[i][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

static Workload workload("gemm", [](Trial &trial) {
    Gemm problem(trial.scale);
    int m = problem.m, n = problem.n, k = problem.k;
    Buffer<float> a(m * k, problem.a), b(k * n, problem.b), c(m * n);
    dim3 block(kTile, kTile), grid(n / kTile, m / kTile);
    trial.measure(problem, c, [&] { gemm<<<grid, block>>>(c.data(), a.data(), b.data(), n, k); });
});
