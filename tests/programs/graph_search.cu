// Breadth-first search with a queue, shortest paths by relaxation, and connected components by
// a lock-free union-find. The threads race, but the answers do not depend on who wins.
#include <algorithm>
#include <vector>

#include "support.cuh"

struct Edge {
    int target;
    unsigned length;
};

struct Graph {
    int nodes;
    const int *first_edge;
    const Edge *edges;

    struct Range {
        const Edge *first, *last;
        __host__ __device__ const Edge *begin() const { return first; }
        __host__ __device__ const Edge *end() const { return last; }
    };
    __host__ __device__ Range leaving(int node) const {
        return {edges + first_edge[node], edges + first_edge[node + 1]};
    }
};

constexpr unsigned kUnreached = ~0u;

__device__ int queue_length;

__global__ void expand(Graph graph, const int *frontier, int count, int *next, unsigned *visited,
                       unsigned *levels, unsigned level) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    levels[frontier[i]] = level;
    for (const Edge &edge : graph.leaving(frontier[i])) {
        const unsigned bit = 1u << (edge.target & 31);
        if (atomicOr(&visited[edge.target >> 5], bit) & bit)
            continue;
        next[atomicAdd(&queue_length, 1)] = edge.target;
    }
}

__global__ void relax(Graph graph, unsigned *distances, bool *changed) {
    const int node = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned here = node < graph.nodes ? __ldcg(distances + node) : kUnreached;
    bool improved = false;
    if (here != kUnreached)
        for (Edge edge : graph.leaving(node))
            improved |= atomicMin(distances + edge.target, here + edge.length) > here + edge.length;
    if (__syncthreads_or(improved) && threadIdx.x == 0)
        *changed = true;
}

__device__ int find_root(const volatile int *parents, int node) {
    for (int parent; (parent = parents[node]) != node;)
        node = parent;
    return node;
}

// The greater root goes under the lesser, so each component ends up named by its least node.
__global__ void unite(Graph graph, int *parents) {
    const int node = blockIdx.x * blockDim.x + threadIdx.x;
    if (node >= graph.nodes)
        return;
    for (const Edge &edge : graph.leaving(node)) {
        while (true) {
            const int a = find_root(parents, node), b = find_root(parents, edge.target);
            if (a == b || atomicCAS(parents + max(a, b), max(a, b), min(a, b)) == max(a, b))
                break;
        }
    }
}

__global__ void flatten(volatile int *parents, int nodes) {
    for (int node = threadIdx.x; node < nodes; node += blockDim.x)
        parents[node] = find_root(parents, node);
}

// Lowers each node's label to `step(a neighbour's label, the edge)` until nothing changes.
template <class T, class Step>
std::vector<T> spread(Graph graph, std::vector<T> labels, Step step) {
    for (std::vector<T> before; before != labels;) {
        before = labels;
        for (int node = 0; node < graph.nodes; node++)
            for (const Edge &edge : graph.leaving(node))
                if (labels[node] != T(kUnreached))
                    labels[edge.target] = std::min(labels[edge.target], step(labels[node], edge));
    }
    return labels;
}

int main() {
    const int nodes = 3000, blocks = blocks_for(nodes, 128);
    Random random(13);
    std::vector<std::vector<Edge>> lists(nodes);
    for (int i = 0; i < 3 * nodes / 2; i++) {
        const int a = i % 50 ? random.between(0, nodes - 1) : 0, b = random.between(0, nodes - 1);
        const unsigned length = random.between(1, 1000);
        lists[a].push_back({b, length});
        lists[b].push_back({a, length});
    }
    std::vector<int> first_edge = {0}, identity;
    std::vector<Edge> edges;
    for (const auto &list : lists) {
        edges.insert(edges.end(), list.begin(), list.end());
        first_edge.push_back(edges.size());
        identity.push_back(identity.size());
    }
    DeviceArray<int> device_first_edge(first_edge);
    DeviceArray<Edge> device_edges(edges);
    const Graph on_host = {nodes, first_edge.data(), edges.data()};
    const Graph graph = {nodes, device_first_edge, device_edges};
    std::vector<unsigned> start(nodes, kUnreached), seen(blocks_for(nodes, 32));
    start[0] = 0;
    seen[0] = 1;

    DeviceArray<unsigned> levels(start), distances(start), visited(seen);
    DeviceArray<int> queues(2 * nodes), parents(identity);
    int *length_address;
    CUDA_CHECK(cudaGetSymbolAddress((void **)&length_address, queue_length));
    printf("frontiers:");
    for (int level = 0, count = 1; count > 0; level++) {
        printf(" %d", count);
        int *frontier = queues + level % 2 * nodes, *next = queues + (level + 1) % 2 * nodes;
        CUDA_CHECK(cudaMemset(length_address, 0, sizeof(int)));
        expand<<<blocks_for(count, 64), 64>>>(graph, frontier, count, next, visited, levels, level);
        CUDA_CHECK(cudaMemcpy(&count, length_address, sizeof count, cudaMemcpyDefault));
    }
    printf("\n");
    const auto deeper = [](unsigned level, Edge) { return level + 1; };
    expect_same("levels", levels.read(), spread(on_host, start, deeper));

    bool *changed;
    CUDA_CHECK(cudaHostAlloc(&changed, sizeof(bool), cudaHostAllocMapped));
    do {
        *changed = false;
        relax<<<blocks, 128>>>(graph, distances, changed);
        CUDA_CHECK(cudaDeviceSynchronize());
    } while (*changed);
    CUDA_CHECK(cudaFreeHost(changed));
    const auto farther = [](unsigned distance, Edge edge) { return distance + edge.length; };
    expect_same("distances", distances.read(), spread(on_host, start, farther));

    unite<<<blocks, 128>>>(graph, parents);
    flatten<<<1, 1024>>>(parents, nodes);
    const auto same = [](int label, Edge) { return label; };
    expect_same("components", parents.read(), spread(on_host, identity, same));
}
