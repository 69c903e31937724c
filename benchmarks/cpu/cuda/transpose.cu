// Through a tile of shared memory, so that reads and writes are both coalesced.
#include "../problems/transpose.h"
#include "support.h"

constexpr int kTile = 32, kTileRows = 8;

__global__ void transpose(float *out, const float *in, int rows, int columns) {
    __shared__ float tile[kTile][kTile + 1];
    int left = blockIdx.x * kTile, top = blockIdx.y * kTile;
    int x = threadIdx.x, y = threadIdx.y;
    for (int j = 0; j < kTile; j += kTileRows)
        tile[y + j][x] = in[(top + y + j) * columns + left + x];
    __syncthreads();
    for (int j = 0; j < kTile; j += kTileRows)
        out[(left + y + j) * rows + top + x] = tile[x][y + j];
}

static Workload workload("transpose", [](Trial &trial) {
    Transpose problem(trial.scale);
    Buffer<float> in(problem.cells(), problem.in), out(problem.cells());
    dim3 block(kTile, kTileRows), grid(problem.columns / kTile, problem.rows / kTile);
    trial.measure(problem, out, [&] {
        transpose<<<grid, block>>>(out.data(), in.data(), problem.rows, problem.columns);
    });
});
