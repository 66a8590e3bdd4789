// SHA-1, from FIPS 180-4.
#pragma once

#include "hashes/operations.hpp"

namespace noncegrid {

struct Sha1 {
    using Word = std::uint32_t;
    static constexpr std::endian kOrder = std::endian::big;
    static constexpr std::size_t kStateWords = 5;
    static constexpr std::size_t kBlockWords = 16;
    static constexpr std::size_t kDigestBytes = 20;
    static constexpr std::size_t kSteps = 80;
    static constexpr std::array<Word, 5> kInitial{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    static constexpr std::array<Word, 4> kConstants{0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};

    static Bytes padding(std::size_t message_bytes) { return length_padding<Sha1>(message_bytes); }

    static constexpr Word constant(std::size_t t) { return kConstants[t / 20]; }

    /// Word t of the schedule, from the sixteen before it. Word i is kept at w[i % 16].
    template <class Ops, class Value>
    NONCEGRID_INLINE static Value schedule(Ops& ops, const std::array<Value, kBlockWords>& w, std::size_t t) {
        return ops.rotate_left(ops.parity(w[t % 16], w[(t + 2) % 16], w[(t + 8) % 16], w[(t + 13) % 16]), 1);
    }

    /// `input` is schedule word t plus its round constant.
    template <class Ops, class Value>
    NONCEGRID_INLINE static void round(Ops& ops, std::array<Value, kStateWords>& state, std::size_t t,
                                       const Value& input) {
        const auto [a, b, c, d, e] = state;
        const Value mixed = t < 20        ? ops.logic(kChoose, b, c, d)
                            : t / 20 == 2 ? ops.logic(kMajority, b, c, d)
                                          : ops.parity(b, c, d);
        const Value sum = e + input + mixed;
        const Value new_a = ops.share(sum + ops.rotate_left(a, 5));
        state = {new_a, a, ops.rotate_left(b, 30), c, d};
    }

    template <class Ops, class Value>
    NONCEGRID_INLINE static void compress(Ops& ops, std::array<Value, kStateWords>& state,
                                          std::array<Value, kBlockWords> w) {
        auto working = state;
        for_each_step<kSteps>(ops, [&](std::size_t t) NONCEGRID_INLINE {
            if (t >= kBlockWords) {
                w[t % 16] = schedule(ops, w, t);
            }
            round(ops, working, t, w[t % 16] + ops.literal(constant(t)));
        });
        add_to_state(ops, state, working);
    }
};

}  // namespace noncegrid
