// A message in each vector lane, which needs the rounds unrolled.
#include "../harness/trial.h"
#include "../problems/sha1.h"

static unsigned rotateLeft(unsigned word, int bits) { return word << bits | word >> (32 - bits); }

static unsigned mix(int round, unsigned b, unsigned c, unsigned d) {
    if (round < 20) return (d ^ (b & (c ^ d))) + 0x5a827999;
    if (round < 40) return (b ^ c ^ d) + 0x6ed9eba1;
    if (round < 60) return ((b & c) | (d & (b | c))) + 0x8f1bbcdc;
    return (b ^ c ^ d) + 0xca62c1d6;
}

static unsigned firstWordOfDigest(unsigned key, unsigned salt) {
    unsigned w[16] = {key, salt, 0x80000000, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 64};
    unsigned a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = 0xc3d2e1f0;
#pragma GCC unroll 80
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
    return a + 0x67452301;
}

static void sha1(unsigned *__restrict out, const unsigned *keys, unsigned salt, int n) {
#pragma omp parallel for simd
    for (int i = 0; i < n; ++i) out[i] = firstWordOfDigest(keys[i], salt);
}

static Workload workload("sha1", [](Trial &trial) {
    Sha1 problem(trial.scale);
    Buffer<unsigned> keys(problem.n, problem.keys), out(problem.n);
    trial.measure(problem, out, [&] { sha1(out.data(), keys.data(), problem.salt, problem.n); });
});
