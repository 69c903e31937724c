// A thread for each message. Unrolling keeps the schedule in registers.
#include "../problems/sha1.h"
#include "support.h"

__device__ unsigned rotateLeft(unsigned word, int bits) {
    return word << bits | word >> (32 - bits);
}

__device__ unsigned mix(int round, unsigned b, unsigned c, unsigned d) {
    if (round < 20) return (d ^ (b & (c ^ d))) + 0x5a827999;
    if (round < 40) return (b ^ c ^ d) + 0x6ed9eba1;
    if (round < 60) return ((b & c) | (d & (b | c))) + 0x8f1bbcdc;
    return (b ^ c ^ d) + 0xca62c1d6;
}

__global__ void sha1(unsigned *out, const unsigned *keys, unsigned salt, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned w[16] = {keys[i], salt, 0x80000000};
    w[15] = 64;
    unsigned a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = 0xc3d2e1f0;
#pragma unroll
    for (int t = 0; t < 80; ++t) {
        if (t >= 16) {
            unsigned earlier = w[(t - 3) % 16] ^ w[(t - 8) % 16] ^ w[(t - 14) % 16] ^ w[t % 16];
            w[t % 16] = rotateLeft(earlier, 1);
        }
        unsigned next = rotateLeft(a, 5) + mix(t, b, c, d) + e + w[t % 16];
        e = d;
        d = c;
        c = rotateLeft(b, 30);
        b = a;
        a = next;
    }
    out[i] = a + 0x67452301;
}

static Workload workload("sha1", [](Trial &trial) {
    Sha1 problem(trial.scale);
    int n = problem.n;
    Buffer<unsigned> keys(n, problem.keys), out(n);
    trial.measure(problem, out, [&] {
        sha1<<<divideUp(n, kThreads), kThreads>>>(out.data(), keys.data(), problem.salt, n);
    });
});
