// Through a tile of local memory.
#include "../problems/transpose.h"
#include "support.h"

constexpr char kSource[] = R"(
enum { kTile = 32, kTileRows = 8 };

kernel void transpose(global float *out, global const float *in, int rows, int columns) {
    local float tile[kTile][kTile + 1];
    int left = get_group_id(0) * kTile, top = get_group_id(1) * kTile;
    int x = get_local_id(0), y = get_local_id(1);
    for (int j = 0; j < kTile; j += kTileRows)
        tile[y + j][x] = in[(top + y + j) * columns + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < kTile; j += kTileRows)
        out[(left + y + j) * rows + top + x] = tile[x][y + j];
})";

static Workload workload("transpose", [](Trial &trial) {
    Transpose problem(trial.scale);
    Buffer<float> in(problem.cells(), problem.in), out(problem.cells());
    Kernel transpose(kSource, "transpose");
    Shape group(32, 8), grid(problem.columns / 32, problem.rows / 32);
    trial.measure(problem, out, [&] {
        transpose.launch(grid, group, out.data(), in.data(), problem.rows, problem.columns);
    });
});
