// The operations in which every hash is written. A hash takes its padded message a block at a time, and its
// `compress` mixes each block into a few words, the state. `compress` is a template, and its `Ops` supplies
// the arithmetic: plain words compute a hash, vectors compute many at once, and symbols record it as a graph.
//
// A hash is a struct with these members. md5.hpp is a short example.
//
//   Word, kOrder                  its unsigned word, and the order of that word's bytes
//   kStateWords, kBlockWords      the sizes of its state and of a block
//   kDigestBytes                  the digest is this many of the last state's first bytes
//   kSteps                        its steps, if the first ones take in a block's words one by one;
//                                 0 if it takes in the whole block at once, as Keccak does
//   kInitial                      the state before the first block
//   padding(message_bytes)        what follows a message, to fill its last block
//   compress(ops, state, block)   hashes one block into the state
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "base/bytes.hpp"

/// Goes on every function and lambda of a hash. Without it the compiler makes each step a real call, and the
/// state moves from registers to memory.
#define NONCEGRID_INLINE __attribute__((always_inline))

namespace noncegrid {

/// One of SHA-2's functions Σ and σ: rotr(v, first) ^ rotr(v, second) ^ (rotr or shr)(v, third).
struct Sigma {
    unsigned first;
    unsigned second;
    unsigned third;
    bool third_is_shift;

    friend bool operator==(const Sigma&, const Sigma&) = default;
};

/// Bitwise functions of three words, for `Ops::logic`. A hash may bring its own.
inline constexpr auto kChoose = [](auto by, auto set, auto clear)
                                    NONCEGRID_INLINE { return clear ^ (by & (set ^ clear)); };
inline constexpr auto kMajority = [](auto a, auto b, auto c)
                                      NONCEGRID_INLINE { return b ^ ((a ^ b) & (b ^ c)); };
inline constexpr auto kParity = [](auto a, auto b, auto c) NONCEGRID_INLINE { return a ^ (b ^ c); };

/// A bitwise function as GPUs and AVX-512 take it: bit 4a + 2b + c is its value for the bits a, b and c.
/// kChoose is 0xca, kMajority 0xe8 and kParity 0x96.
template <class Function>
inline constexpr unsigned kTruthTable = Function{}(0xf0U, 0xccU, 0xaaU) & 0xff;

/// Calls step(0) to step(kCount - 1). If `Ops` asks for it, the calls are written out instead of looped, so
/// that each rotation is by a constant and the state stays in registers.
template <std::size_t kCount, class Ops, class Step>
NONCEGRID_INLINE inline void for_each_step(const Ops& /*ops*/, Step step) {
    if constexpr (Ops::kWritesStepsOut) {
        [&]<std::size_t... kStep>(std::index_sequence<kStep...>) NONCEGRID_INLINE {
            (step(kStep), ...);
        }
        (std::make_index_sequence<kCount>{});
    } else {
        for (std::size_t i = 0; i < kCount; ++i) {
            step(i);
        }
    }
}

/// Arithmetic on anything with C's operators: a word, or a vector of words. Sums are written with `+`.
template <class Word, class Value = Word>
struct PlainOps {
    static constexpr unsigned kBits = 8 * sizeof(Word);
    static constexpr bool kWritesStepsOut = true;

    NONCEGRID_INLINE static Value literal(Word word) { return Value{} + word; }
    NONCEGRID_INLINE static Value rotate_left(Value v, unsigned n) {
        return n == 0 ? v : v << n | v >> (kBits - n);
    }
    /// `round` never changes the value. It lets a GPU kernel use other instructions in different rounds.
    NONCEGRID_INLINE static Value sigma(Value v, Sigma s, std::size_t /*round*/ = 0) {
        return rotate_left(v, kBits - s.first) ^ rotate_left(v, kBits - s.second) ^
               (s.third_is_shift ? v >> s.third : rotate_left(v, kBits - s.third));
    }
    template <class Function>
    NONCEGRID_INLINE static Value logic(Function function, Value a, Value b, Value c) {
        return function(a, b, c);
    }
    /// The XOR of any number of values.
    template <class... Values>
    NONCEGRID_INLINE static Value parity(Values... values) {
        return (values ^ ...);
    }
    /// Marks a sum that is used more than once, so that a recording adds it up once and not at each use.
    NONCEGRID_INLINE static Value share(Value v) { return v; }
    /// Calls round(constant) for each constant, in a loop: for rounds that are alike, and too long to write
    /// out. The last stands apart, so that the compiler can drop what the digest doesn't need of it.
    template <class State, class Constants, class Round>
    NONCEGRID_INLINE static void repeat(State& /*state*/, const Constants& constants, Round round) {
        for (std::size_t t = 0; t + 1 < constants.size(); ++t) {
            round(Value{} + constants[t]);
        }
        round(Value{} + constants.back());
    }
};

/// The padding of MD5 and of SHA-1 and SHA-2: a one bit, zeros, and the length in bits in the last two words.
template <class Hash>
Bytes length_padding(std::size_t message_bytes) {
    constexpr std::size_t field = 2 * sizeof(typename Hash::Word);
    constexpr std::size_t block = Hash::kBlockWords * sizeof(typename Hash::Word);
    Bytes bytes(block - (message_bytes + field) % block + field, '\0');
    bytes[0] = '\x80';
    for (std::size_t i = 0; i < 8; ++i) {
        const std::size_t from_end = Hash::kOrder == std::endian::big ? 1 + i : field - i;
        bytes[bytes.size() - from_end] = static_cast<char>(8 * message_bytes >> 8 * i);
    }
    return bytes;
}

/// The last step of `compress` in MD5, SHA-1 and SHA-2: adds what the rounds made to the state before them.
template <class Ops, class State>
NONCEGRID_INLINE inline void add_to_state(Ops& ops, State& state, const State& working) {
    for_each_step<std::tuple_size_v<State>>(
        ops, [&](std::size_t i) NONCEGRID_INLINE { state[i] = ops.share(state[i] + working[i]); });
}

}  // namespace noncegrid
