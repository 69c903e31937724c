// 32 work-items for each row, which find the maximum and the sum through local memory.
#include "../problems/softmax.h"
#include "support.h"

constexpr char kSource[] = R"(
enum { kThreads = 256, kLanes = 32 };

kernel void softmax(global float *restrict out, global const float *restrict in, int columns) {
    local float maxima[kThreads], sums[kThreads];
    int row = get_global_id(0) / kLanes;
    int item = get_local_id(0), lane = item % kLanes;
    in += row * columns;
    out += row * columns;

    float largest = -INFINITY;
    for (int i = lane; i < columns; i += kLanes) largest = fmax(largest, in[i]);
    maxima[item] = largest;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = kLanes / 2; distance > 0; distance /= 2) {
        if (lane < distance) maxima[item] = fmax(maxima[item], maxima[item + distance]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    largest = maxima[item - lane];

    float sum = 0;
    for (int i = lane; i < columns; i += kLanes) {
        out[i] = exp(in[i] - largest);
        sum += out[i];
    }
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = kLanes / 2; distance > 0; distance /= 2) {
        if (lane < distance) sums[item] += sums[item + distance];
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    float factor = 1 / sums[item - lane];
    for (int i = lane; i < columns; i += kLanes) out[i] *= factor;
})";

constexpr int kRowsPerGroup = kThreads / 32;

static Workload workload("softmax", [](Trial &trial) {
    Softmax problem(trial.scale);
    Buffer<float> in(problem.cells(), problem.in), out(problem.cells());
    Kernel softmax(kSource, "softmax");
    int groups = problem.rows / kRowsPerGroup;
    trial.measure(problem, out, [&] {
        softmax.launch(groups, kThreads, out.data(), in.data(), problem.columns);
    });
});
