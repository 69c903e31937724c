// The distance of each vertex of a random directed graph from vertex 0, or -1 if there is no path.
#pragma once

#include "../harness/compare.h"
#include "../harness/inputs.h"

struct Bfs {
    explicit Bfs(double scale) : n(scaled(1 << 20, scale)), starts(n + 1) {
        RandomBits degrees{1}, ends{2};
        for (int vertex = 0; vertex < n; ++vertex)
            starts[vertex + 1] = starts[vertex] + 2 + degrees(vertex) % 13;
        for (int edge = 0; edge < starts[n]; ++edge) targets.push_back(ends(edge) % n);
    }

    int n;
    // The edges of vertex v lead to targets[starts[v]] and on, up to those of the next vertex.
    std::vector<int> starts, targets;

    void check(const Buffer<int> &out) const {
        std::vector<int> distances(n, -1), queue = {0};
        distances[0] = 0;
        for (size_t head = 0; head < queue.size(); ++head) {
            int vertex = queue[head];
            for (int edge = starts[vertex]; edge < starts[vertex + 1]; ++edge) {
                if (distances[targets[edge]] >= 0) continue;
                distances[targets[edge]] = distances[vertex] + 1;
                queue.push_back(targets[edge]);
            }
        }
        compare(out, Rigour{}, [&](size_t vertex) { return distances[vertex]; });
    }
};
