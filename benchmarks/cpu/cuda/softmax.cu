// A warp for each row, which finds the maximum and the sum with shuffles.
#include "../problems/softmax.h"
#include "support.h"

constexpr int kRowsPerBlock = kThreads / kWarpSize;

__global__ void softmax(float *__restrict__ out, const float *__restrict__ in, int columns) {
    int row = blockIdx.x * kRowsPerBlock + threadIdx.x / kWarpSize;
    int lane = threadIdx.x % kWarpSize;
    in += row * columns;
    out += row * columns;

    float largest = -INFINITY;
    for (int i = lane; i < columns; i += kWarpSize) largest = fmaxf(largest, in[i]);
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(kAllLanes, largest, distance));

    float sum = 0;
    for (int i = lane; i < columns; i += kWarpSize) {
        out[i] = expf(in[i] - largest);
        sum += out[i];
    }
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(kAllLanes, sum, distance);

    float factor = 1 / sum;
    for (int i = lane; i < columns; i += kWarpSize) out[i] *= factor;
}

static Workload workload("softmax", [](Trial &trial) {
    Softmax problem(trial.scale);
    Buffer<float> in(problem.cells(), problem.in), out(problem.cells());
    trial.measure(problem, out, [&] {
        softmax<<<problem.rows / kRowsPerBlock, kThreads>>>(out.data(), in.data(), problem.columns);
    });
});
