// A work-item for each message. Unrolling keeps the schedule in registers.
#include "../problems/sha1.h"
#include "support.h"

constexpr char kSource[] = R"(
uint rotateLeft(uint word, int bits) { return word << bits | word >> (32 - bits); }

uint mixOf(int round, uint b, uint c, uint d) {
    if (round < 20) return (d ^ (b & (c ^ d))) + 0x5a827999;
    if (round < 40) return (b ^ c ^ d) + 0x6ed9eba1;
    if (round < 60) return ((b & c) | (d & (b | c))) + 0x8f1bbcdc;
    return (b ^ c ^ d) + 0xca62c1d6;
}

kernel void sha1(global uint *out, global const uint *keys, uint salt, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    uint w[16] = {keys[i], salt, 0x80000000};
    w[15] = 64;
    uint a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = 0xc3d2e1f0;
#pragma unroll
    for (int t = 0; t < 80; ++t) {
        if (t >= 16) {
            uint earlier = w[(t - 3) % 16] ^ w[(t - 8) % 16] ^ w[(t - 14) % 16] ^ w[t % 16];
            w[t % 16] = rotateLeft(earlier, 1);
        }
        uint next = rotateLeft(a, 5) + mixOf(t, b, c, d) + e + w[t % 16];
        e = d;
        d = c;
        c = rotateLeft(b, 30);
        b = a;
        a = next;
    }
    out[i] = a + 0x67452301;
})";

static Workload workload("sha1", [](Trial &trial) {
    Sha1 problem(trial.scale);
    int n = problem.n;
    Buffer<unsigned> keys(n, problem.keys), out(n);
    Kernel sha1(kSource, "sha1");
    trial.measure(problem, out, [&] {
        sha1.launch(divideUp(n, kThreads), kThreads, out.data(), keys.data(), problem.salt, n);
    });
});
