// A launch for each level, with a work-item for each vertex of the frontier.
#include "../problems/bfs.h"
#include "support.h"

constexpr char kSource[] = R"(
kernel void startSearch(global int *distances, global int *frontier, int n) {
    int i = get_global_id(0);
    if (i < n) distances[i] = i == 0 ? 0 : -1;
    if (i == 0) frontier[0] = 0;
}

kernel void expand(global int *distances, global int *next, global int *nextSize,
                   global const int *frontier, int size, global const int *starts,
                   global const int *targets, int level) {
    int i = get_global_id(0);
    if (i >= size) return;
    int vertex = frontier[i], end = starts[vertex + 1];
    for (int edge = starts[vertex]; edge < end; ++edge) {
        int target = targets[edge];
        if (distances[target] == -1 && atomic_cmpxchg(&distances[target], -1, level) == -1)
            next[atomic_inc(nextSize)] = target;
    }
})";

static Workload workload("bfs", [](Trial &trial) {
    Bfs problem(trial.scale);
    int n = problem.n;
    Buffer<int> starts(problem.starts), targets(problem.targets);
    Buffer<int> distances(n), evenQueue(n), oddQueue(n), nextSize(1);
    Kernel startSearch(kSource, "startSearch"), expand(kSource, "expand");
    trial.measure(problem, distances, [&] {
        int *frontier = evenQueue.data(), *next = oddQueue.data();
        startSearch.launch(divideUp(n, kThreads), kThreads, distances.data(), frontier, n);
        for (int level = 1, size = 1; size > 0; ++level) {
            clear(nextSize.data(), 1);
            expand.launch(divideUp(size, kThreads), kThreads, distances.data(), next,
                          nextSize.data(), frontier, size, starts.data(), targets.data(), level);
            device::read(nextSize.data(), 0, &size, sizeof size);
            std::swap(frontier, next);
        }
    });
});
