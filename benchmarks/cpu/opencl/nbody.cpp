// A work-item for each body, with the other bodies passing through local memory.
#include "../problems/nbody.h"
#include "support.h"

constexpr char kSource[] = R"(
enum { kThreads = 256 };

kernel void accelerate(global float *out, global const float4 *bodies, int n, float softening) {
    local float4 tile[kThreads];
    int i = get_global_id(0), item = get_local_id(0);
    float4 self = bodies[i];
    float sumX = 0, sumY = 0, sumZ = 0;
    for (int start = 0; start < n; start += kThreads) {
        tile[item] = bodies[start + item];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < kThreads; ++j) {
            float4 other = tile[j];
            float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
            float inverse = rsqrt(dx * dx + dy * dy + dz * dz + softening);
            float pull = other.w * inverse * inverse * inverse;
            sumX += pull * dx;
            sumY += pull * dy;
            sumZ += pull * dz;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    vstore3((float3)(sumX, sumY, sumZ), i, out);
})";

static Workload workload("nbody", [](Trial &trial) {
    NBody problem(trial.scale);
    int n = problem.n;
    Buffer<float> bodies(4 * n, [&](size_t i) { return problem.packed(i); }), out(3 * n);
    Kernel accelerate(kSource, "accelerate");
    trial.measure(problem, out, [&] {
        accelerate.launch(n / kThreads, kThreads, out.data(), bodies.data(), n, NBody::kSoftening);
    });
});
