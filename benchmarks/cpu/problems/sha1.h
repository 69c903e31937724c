// The first word of the SHA-1 digest of each of many messages of 8 bytes, as in a password search.
// A message is a key and then the salt, both big-endian.
#pragma once

#include "../harness/compare.h"
#include "../harness/inputs.h"

struct Sha1 {
    explicit Sha1(double scale) : n(scaled(3 << 20, scale)) {}

    int n;
    unsigned salt = 0x73616c74;
    RandomBits keys{1};

    static uint32_t rotated(uint32_t word, int bits) { return word << bits | word >> (32 - bits); }

    // In the form of the standard, with the whole schedule made beforehand.
    uint32_t reference(uint32_t key) const {
        constexpr uint32_t kAdded[] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
        uint32_t schedule[80] = {key, salt, 0x80000000};
        schedule[15] = 64;
        for (uint32_t *word = schedule + 16; word < schedule + 80; ++word)
            *word = rotated(word[-3] ^ word[-8] ^ word[-14] ^ word[-16], 1);

        uint32_t state[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
        for (int t = 0; t < 80; ++t) {
            auto [a, b, c, d, e] = state;
            uint32_t choice = (b & c) ^ (~b & d), majority = (b & c) ^ (b & d) ^ (c & d);
            uint32_t mixes[] = {choice, b ^ c ^ d, majority, b ^ c ^ d};
            std::copy_backward(state, state + 4, state + 5);
            state[0] = rotated(a, 5) + mixes[t / 20] + e + kAdded[t / 20] + schedule[t];
            state[2] = rotated(b, 30);
        }
        return state[0] + 0x67452301;
    }

    void check(const Buffer<unsigned> &out) const {
        compare(out, Rigour{0, 0, 13}, [&](size_t i) { return reference(keys(i)); });
    }
};
