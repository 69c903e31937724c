// A work-item for each element of C, with tiles of A and B in local memory.
#include "../problems/gemm.h"
#include "support.h"

constexpr char kSource[] = R"(
enum { kTile = 16 };

kernel void gemm(global float *c, global const float *a, global const float *b, int n, int k) {
    local float tileA[kTile][kTile], tileB[kTile][kTile];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < k; start += kTile) {
        tileA[y][x] = a[row * k + start + x];
        tileB[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < kTile; ++i) sum += tileA[y][i] * tileB[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
})";

static Workload workload("gemm", [](Trial &trial) {
    Gemm problem(trial.scale);
    int m = problem.m, n = problem.n, k = problem.k;
    Buffer<float> a(m * k, problem.a), b(k * n, problem.b), c(m * n);
    Kernel gemm(kSource, "gemm");
    Shape group(16, 16), grid(n / group.x, m / group.y);
    trial.measure(problem, c, [&] {
        gemm.launch(grid, group, c.data(), a.data(), b.data(), n, k);
    });
});
