// A thread for each body, with the other bodies passing through shared memory.
#include "../problems/nbody.h"
#include "support.h"

__global__ void accelerate(float3 *out, const float4 *bodies, int n, float softening) {
    __shared__ float4 tile[kThreads];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 self = bodies[i];
    float3 sum = make_float3(0, 0, 0);
    for (int start = 0; start < n; start += kThreads) {
        tile[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < kThreads; ++j) {
            float4 other = tile[j];
            float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
            float pull = other.w * inverse * inverse * inverse;
            sum.x += pull * dx;
            sum.y += pull * dy;
            sum.z += pull * dz;
        }
        __syncthreads();
    }
    out[i] = sum;
}

static Workload workload("nbody", [](Trial &trial) {
    NBody problem(trial.scale);
    int n = problem.n;
    Buffer<float> in(4 * n, [&](size_t i) { return problem.packed(i); }), out(3 * n);
    auto bodies = reinterpret_cast<const float4 *>(in.data());
    auto accelerations = reinterpret_cast<float3 *>(out.data());
    trial.measure(problem, out, [&] {
        accelerate<<<n / kThreads, kThreads>>>(accelerations, bodies, n, NBody::kSoftening);
    });
});
