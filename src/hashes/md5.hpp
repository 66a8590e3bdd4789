// MD5, from RFC 1321.
#pragma once

#include "hashes/operations.hpp"

namespace noncegrid {

struct Md5 {
    using Word = std::uint32_t;
    static constexpr std::endian kOrder = std::endian::little;
    static constexpr std::size_t kStateWords = 4;
    static constexpr std::size_t kBlockWords = 16;
    static constexpr std::size_t kDigestBytes = 16;
    static constexpr std::size_t kSteps = 64;
    static constexpr std::array<Word, 4> kInitial{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    /// The first 32 fraction bits of |sin(t + 1)|.
    static constexpr std::array<Word, kSteps> kConstants{
        0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
        0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
        0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
        0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
        0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
        0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
        0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
        0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};
    /// Each round of 16 steps has four rotations, which it takes in turn.
    static constexpr std::array<unsigned, 16> kRotations{7, 12, 17, 22, 5, 9,  14, 20,
                                                         4, 11, 16, 23, 6, 10, 15, 21};

    static Bytes padding(std::size_t message_bytes) { return length_padding<Md5>(message_bytes); }

    template <class Ops, class Value>
    NONCEGRID_INLINE static void compress(Ops& ops, std::array<Value, kStateWords>& state,
                                          const std::array<Value, kBlockWords>& block) {
        constexpr auto last_mix = [](auto b, auto c, auto d) NONCEGRID_INLINE { return c ^ (b | ~d); };
        auto working = state;
        for_each_step<kSteps>(ops, [&](std::size_t t) NONCEGRID_INLINE {
            const auto [a, b, c, d] = working;
            const Value mixed = t < 16   ? ops.logic(kChoose, b, c, d)
                                : t < 32 ? ops.logic(kChoose, d, b, c)
                                : t < 48 ? ops.parity(b, c, d)
                                         : ops.logic(last_mix, b, c, d);
            const std::size_t word = t < 16 ? t : t < 32 ? 5 * t + 1 : t < 48 ? 3 * t + 5 : 7 * t;
            const Value sum = block[word % 16] + ops.literal(kConstants[t]) + a + mixed;
            working = {d, ops.share(b + ops.rotate_left(sum, kRotations[t / 16 * 4 + t % 4])), b, c};
        });
        add_to_state(ops, state, working);
    }
};

}  // namespace noncegrid
