// Level by level. Each thread gathers what it finds, and joins the next frontier once.
#include "../harness/trial.h"
#include "../problems/bfs.h"

static bool claim(int *distance, int level) {
    if (__atomic_load_n(distance, __ATOMIC_RELAXED) != -1) return false;
    return __sync_bool_compare_and_swap(distance, -1, level);
}

// Returns the size of the next frontier.
static int expand(int *distances, int *next, const int *frontier, int size, const int *starts,
                  const int *targets, int level) {
    int nextSize = 0;
#pragma omp parallel
    {
        std::vector<int> found;
#pragma omp for schedule(dynamic, 256) nowait
        for (int i = 0; i < size; ++i) {
            int vertex = frontier[i], end = starts[vertex + 1];
            for (int edge = starts[vertex]; edge < end; ++edge)
                if (claim(&distances[targets[edge]], level)) found.push_back(targets[edge]);
        }
        int place = __sync_fetch_and_add(&nextSize, found.size());
        std::copy(found.begin(), found.end(), next + place);
    }
    return nextSize;
}

static void search(int *distances, int *frontier, int *next, const int *starts, const int *targets,
                   int n) {
#pragma omp parallel for simd
    for (int i = 0; i < n; ++i) distances[i] = -1;
    distances[0] = 0;
    frontier[0] = 0;
    for (int level = 1, size = 1; size > 0; ++level) {
        size = expand(distances, next, frontier, size, starts, targets, level);
        std::swap(frontier, next);
    }
}

static Workload workload("bfs", [](Trial &trial) {
    Bfs problem(trial.scale);
    int n = problem.n;
    Buffer<int> starts(problem.starts), targets(problem.targets);
    Buffer<int> distances(n), frontier(n), next(n);
    trial.measure(problem, distances, [&] {
        search(distances.data(), frontier.data(), next.data(), starts.data(), targets.data(), n);
    });
});
