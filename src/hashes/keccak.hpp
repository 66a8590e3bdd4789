// SHA3-256, from FIPS 202, and Keccak-256, its forerunner that Ethereum uses. They differ in one byte of
// padding.
#pragma once

#include "hashes/operations.hpp"

namespace noncegrid {

/// Only bits 0, 1, 3, 7, 15, 31 and 63 of a round's constant can be set. They come from a shift register of
/// eight bits, as in section 3.2.5 of the standard.
inline constexpr auto kKeccakRoundConstants = [] {
    std::array<std::uint64_t, 24> constants{};
    unsigned shifted = 1;
    for (std::uint64_t& constant : constants) {
        for (unsigned j = 0; j < 7; ++j) {
            constant |= std::uint64_t{shifted & 1} << ((1U << j) - 1);
            shifted = shifted << 1 ^ (shifted >> 7) * 0x171;
        }
    }
    return constants;
}();

/// How far each word is rotated in a round. Following the words as a round moves them, from word 1 on, the
/// amounts are 1, 3, 6, 10 and so on, modulo 64.
inline constexpr auto kKeccakRotations = [] {
    std::array<unsigned, 25> rotations{};
    for (unsigned t = 0, x = 1, y = 0; t < 24; ++t) {
        rotations[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
        x = std::exchange(y, (2 * x + 3 * y) % 5);
    }
    return rotations;
}();

/// The state is 5 by 5 words; column x of row y is word x + 5y.
struct KeccakRounds {
    using Word = std::uint64_t;
    static constexpr std::endian kOrder = std::endian::little;
    static constexpr std::size_t kStateWords = 25;
    static constexpr std::size_t kBlockWords = 17;
    static constexpr std::size_t kDigestBytes = 32;
    static constexpr std::size_t kSteps = 0;
    static constexpr std::array<Word, kStateWords> kInitial{};

    template <class Ops, class Value>
    NONCEGRID_INLINE static void round(Ops& ops, std::array<Value, kStateWords>& state,
                                       const Value& constant) {
        // θ: each word is XORed with the parities of the columns on both its sides. They are made here, and
        // `move_to` applies them.
        std::array<Value, 5> column;
        std::array<Value, 5> turned;
        for_each_step<5>(ops, [&](std::size_t x) NONCEGRID_INLINE {
            column[x] = ops.parity(state[x], state[x + 5], state[x + 10], state[x + 15], state[x + 20]);
            turned[x] = ops.rotate_left(column[x], 1);
        });
        // ρ and π: each word is rotated, and moves to another place.
        std::array<Value, kStateWords> moved;
        const auto move_to = [&](std::size_t to) NONCEGRID_INLINE {
            const std::size_t x = (to % 5 + 3 * (to / 5)) % 5;
            const std::size_t from = x + 5 * (to % 5);
            moved[to] = ops.rotate_left(ops.parity(state[from], column[(x + 4) % 5], turned[(x + 1) % 5]),
                                        kKeccakRotations[from]);
        };
        // χ: each word is mixed with the next two of its row.
        std::array<Value, kStateWords> mixed;
        const auto mix = [&](std::size_t i) NONCEGRID_INLINE {
            constexpr auto chi = [](auto word, auto next, auto last)
                                     NONCEGRID_INLINE { return word ^ (~next & last); };
            const std::size_t row = i - i % 5;
            mixed[i] = ops.logic(chi, moved[i], moved[row + (i + 1) % 5], moved[row + (i + 2) % 5]);
        };
        // Each row is mixed just after the next one is moved. Few words are then needed at once, and the
        // rotations of one row can overlap the logic of another.
        for_each_step<5>(ops, move_to);
        for_each_step<5>(ops, [&](std::size_t y) NONCEGRID_INLINE {
            if (y < 4) {
                for_each_step<5>(ops, [&](std::size_t x) NONCEGRID_INLINE { move_to(5 * (y + 1) + x); });
            }
            for_each_step<5>(ops, [&](std::size_t x) NONCEGRID_INLINE { mix(5 * y + x); });
        });
        // ι: the first word takes in the round's constant.
        for_each_step<kStateWords>(ops, [&](std::size_t i) NONCEGRID_INLINE {
            state[i] = i == 0 ? ops.parity(mixed[0], constant) : mixed[i];
        });
    }

    template <class Ops, class Value>
    NONCEGRID_INLINE static void compress(Ops& ops, std::array<Value, kStateWords>& state,
                                          const std::array<Value, kBlockWords>& block) {
        for_each_step<kBlockWords>(
            ops, [&](std::size_t i) NONCEGRID_INLINE { state[i] = ops.parity(state[i], block[i]); });
        ops.repeat(state, kKeccakRoundConstants,
                   [&](const Value& constant) NONCEGRID_INLINE { round(ops, state, constant); });
    }
};

/// The padding starts with kFirstByte and ends with a one bit, which may share that byte.
template <char kFirstByte>
struct Keccak : KeccakRounds {
    static Bytes padding(std::size_t message_bytes) {
        constexpr std::size_t block = kBlockWords * sizeof(Word);
        Bytes bytes(block - message_bytes % block, '\0');
        bytes.front() = kFirstByte;
        bytes.back() |= '\x80';
        return bytes;
    }
};

using Keccak256 = Keccak<0x01>;
using Sha3With256Bits = Keccak<0x06>;

}  // namespace noncegrid
