// A launch for each level, with a thread for each vertex of the frontier.
#include "../problems/bfs.h"
#include "support.h"

__global__ void startSearch(int *distances, int *frontier, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) distances[i] = i == 0 ? 0 : -1;
    if (i == 0) frontier[0] = 0;
}

__global__ void expand(int *distances, int *next, int *nextSize, const int *frontier, int size,
                       const int *starts, const int *targets, int level) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= size) return;
    int vertex = frontier[i], end = starts[vertex + 1];
    for (int edge = starts[vertex]; edge < end; ++edge) {
        int target = targets[edge];
        if (distances[target] == -1 && atomicCAS(&distances[target], -1, level) == -1)
            next[atomicAdd(nextSize, 1)] = target;
    }
}

static Workload workload("bfs", [](Trial &trial) {
    Bfs problem(trial.scale);
    int n = problem.n;
    Buffer<int> starts(problem.starts), targets(problem.targets);
    Buffer<int> distances(n), evenQueue(n), oddQueue(n), nextSize(1);
    trial.measure(problem, distances, [&] {
        int *frontier = evenQueue.data(), *next = oddQueue.data();
        startSearch<<<divideUp(n, kThreads), kThreads>>>(distances.data(), frontier, n);
        for (int level = 1, size = 1; size > 0; ++level) {
            int blocks = divideUp(size, kThreads);
            require(cudaMemsetAsync(nextSize.data(), 0, sizeof(int)));
            expand<<<blocks, kThreads>>>(distances.data(), next, nextSize.data(), frontier, size,
                                         starts.data(), targets.data(), level);
            require(cudaMemcpy(&size, nextSize.data(), sizeof size, cudaMemcpyDeviceToHost));
            std::swap(frontier, next);
        }
    });
});
