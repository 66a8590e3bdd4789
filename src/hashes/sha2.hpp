// SHA-224, SHA-256, SHA-384 and SHA-512, from FIPS 180-4.
#pragma once

#include "hashes/operations.hpp"

namespace noncegrid {

/// The first 64 fraction bits of the cube roots of the first primes. 32-bit words take the top half of each.
inline constexpr std::array<std::uint64_t, 80> kSha2RoundConstants{
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc, 0x3956c25bf348b538,
    0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118, 0xd807aa98a3030242, 0x12835b0145706fbe,
    0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2, 0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235,
    0xc19bf174cf692694, 0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5, 0x983e5152ee66dfab,
    0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4, 0xc6e00bf33da88fc2, 0xd5a79147930aa725,
    0x06ca6351e003826f, 0x142929670a0e6e70, 0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed,
    0x53380d139d95b3df, 0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30, 0xd192e819d6ef5218,
    0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8, 0x19a4c116b8d2d0c8, 0x1e376c085141ab53,
    0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8, 0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373,
    0x682e6ff3d6b2b8a3, 0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b, 0xca273eceea26619c,
    0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178, 0x06f067aa72176fba, 0x0a637dc5a2c898a6,
    0x113f9804bef90dae, 0x1b710b35131c471b, 0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc,
    0x431d67c49c100d4c, 0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817};

/// The rounds, for words of 32 or 64 bits.
template <class W>
struct Sha2 {
    using Word = W;
    static constexpr bool kWide = sizeof(Word) == 8;
    static constexpr std::endian kOrder = std::endian::big;
    static constexpr std::size_t kStateWords = 8;
    static constexpr std::size_t kBlockWords = 16;
    static constexpr std::size_t kSteps = kWide ? 80 : 64;
    static constexpr Sigma kOfA = kWide ? Sigma{28, 34, 39, false} : Sigma{2, 13, 22, false};
    static constexpr Sigma kOfE = kWide ? Sigma{14, 18, 41, false} : Sigma{6, 11, 25, false};
    static constexpr Sigma kOfOldWord = kWide ? Sigma{1, 8, 7, true} : Sigma{7, 18, 3, true};
    static constexpr Sigma kOfNewWord = kWide ? Sigma{19, 61, 6, true} : Sigma{17, 19, 10, true};

    static Bytes padding(std::size_t message_bytes) { return length_padding<Sha2>(message_bytes); }

    static constexpr Word constant(std::size_t t) {
        return static_cast<Word>(kSha2RoundConstants[t] >> (kWide ? 0 : 32));
    }

    static constexpr std::array<Word, kSteps> constants() {
        std::array<Word, kSteps> all{};
        for (std::size_t t = 0; t < kSteps; ++t) {
            all[t] = constant(t);
        }
        return all;
    }

    /// The schedule stretches a block to one word for each round. This is word t, from the sixteen before it.
    /// Word i is kept at w[i % 16].
    template <class Ops, class Value>
    NONCEGRID_INLINE static Value schedule(Ops& ops, const std::array<Value, kBlockWords>& w, std::size_t t) {
        const Value older = w[t % 16] + ops.sigma(w[(t + 1) % 16], kOfOldWord) + w[(t + 9) % 16];
        return older + ops.sigma(w[(t + 14) % 16], kOfNewWord);
    }

    /// `input` is schedule word t plus its round constant.
    template <class Ops, class Value>
    NONCEGRID_INLINE static void round(Ops& ops, std::array<Value, kStateWords>& state, std::size_t t,
                                       const Value& input) {
        const auto [a, b, c, d, e, f, g, h] = state;
        const Value chosen = h + input + ops.logic(kChoose, e, f, g);
        const Value t1 = ops.share(chosen + ops.sigma(e, kOfE, t));
        const Value new_e = ops.share(d + t1);
        const Value voted = t1 + ops.logic(kMajority, a, b, c);
        state = {ops.share(voted + ops.sigma(a, kOfA, t)), a, b, c, new_e, e, f, g};
    }

    template <class Ops, class Value>
    NONCEGRID_INLINE static void compress(Ops& ops, std::array<Value, kStateWords>& state,
                                          std::array<Value, kBlockWords> w) {
        auto working = state;
        for_each_step<kSteps>(ops, [&](std::size_t t) NONCEGRID_INLINE {
            if (t >= kBlockWords) {
                w[t % 16] = ops.share(schedule(ops, w, t));
            }
            round(ops, working, t, w[t % 16] + ops.literal(constant(t)));
        });
        add_to_state(ops, state, working);
    }
};

// The four differ only in where they start, and in how much of the state they show.

struct Sha224 : Sha2<std::uint32_t> {
    static constexpr std::size_t kDigestBytes = 28;
    static constexpr std::array<Word, 8> kInitial{0xc1059ed8, 0x367cd507, 0x3070dd17, 0xf70e5939,
                                                  0xffc00b31, 0x68581511, 0x64f98fa7, 0xbefa4fa4};
};

struct Sha256 : Sha2<std::uint32_t> {
    static constexpr std::size_t kDigestBytes = 32;
    static constexpr std::array<Word, 8> kInitial{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                                  0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
};

struct Sha384 : Sha2<std::uint64_t> {
    static constexpr std::size_t kDigestBytes = 48;
    static constexpr std::array<Word, 8> kInitial{0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17,
                                                  0x152fecd8f70e5939, 0x67332667ffc00b31, 0x8eb44a8768581511,
                                                  0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4};
};

struct Sha512 : Sha2<std::uint64_t> {
    static constexpr std::size_t kDigestBytes = 64;
    static constexpr std::array<Word, 8> kInitial{0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,
                                                  0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                                                  0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};
};

}  // namespace noncegrid
