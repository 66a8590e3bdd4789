// SHA-1, SHA-256 and SHA-512, written once over any kind of value. `Ops` supplies the arithmetic: plain words
// compute a hash, symbolic ones record it as a dataflow graph, and vectors compute many at once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "hashes/hash_constants.hpp"
#include "hashes/hash_kind.hpp"

namespace noncegrid {

/// rotr(v, first) ^ rotr(v, second) ^ (rotr or shr)(v, third)
struct Sigma {
    unsigned first;
    unsigned second;
    unsigned third;
    bool third_is_shift;

    friend bool operator==(const Sigma&, const Sigma&) = default;
};

template <class W>
struct Sha2 {
    using Word = W;
    static constexpr bool kWide = sizeof(Word) == 8;
    static constexpr std::size_t kStateWords = 8;
    static constexpr std::size_t kRounds = kWide ? 80 : 64;

    static constexpr Sigma kOfA = kWide ? Sigma{28, 34, 39, false} : Sigma{2, 13, 22, false};
    static constexpr Sigma kOfE = kWide ? Sigma{14, 18, 41, false} : Sigma{6, 11, 25, false};
    static constexpr Sigma kOfOldWord = kWide ? Sigma{1, 8, 7, true} : Sigma{7, 18, 3, true};
    static constexpr Sigma kOfNewWord = kWide ? Sigma{19, 61, 6, true} : Sigma{17, 19, 10, true};

    static constexpr Word initial(std::size_t i) {
        return static_cast<Word>(kSha2InitialState[i] >> (kWide ? 0 : 32));
    }
    static constexpr Word constant(std::size_t t) {
        return static_cast<Word>(kSha2RoundConstants[t] >> (kWide ? 0 : 32));
    }

    /// Schedule word t, from the sixteen before it. Word i is kept at w[i % 16].
    template <class Ops, class Value>
    [[gnu::always_inline]] static Value schedule(Ops& ops, const std::array<Value, kBlockWords>& w,
                                                 std::size_t t) {
        const Value older = w[t % 16] + ops.sigma(w[(t + 1) % 16], kOfOldWord) + w[(t + 9) % 16];
        return older + ops.sigma(w[(t + 14) % 16], kOfNewWord);
    }

    /// `input` is schedule word t plus its round constant.
    template <class Ops, class Value>
    [[gnu::always_inline]] static void round(Ops& ops, std::array<Value, kStateWords>& state,
                                             std::size_t /*t*/, const Value& input) {
        const auto [a, b, c, d, e, f, g, h] = state;
        const Value chosen = h + input + ops.choose(e, f, g);
        const Value t1 = ops.share(chosen + ops.sigma(e, kOfE));
        const Value new_e = ops.share(d + t1);
        const Value voted = t1 + ops.majority(a, b, c);
        state = {ops.share(voted + ops.sigma(a, kOfA)), a, b, c, new_e, e, f, g};
    }
};

using Sha256 = Sha2<std::uint32_t>;
using Sha512 = Sha2<std::uint64_t>;

struct Sha1 {
    using Word = std::uint32_t;
    static constexpr std::size_t kStateWords = 5;
    static constexpr std::size_t kRounds = 80;

    static constexpr Word initial(std::size_t i) { return kSha1InitialState[i]; }
    static constexpr Word constant(std::size_t t) { return kSha1RoundConstants[t / 20]; }

    template <class Ops, class Value>
    [[gnu::always_inline]] static Value schedule(Ops& ops, const std::array<Value, kBlockWords>& w,
                                                 std::size_t t) {
        return ops.rotate_left(ops.parity(w[t % 16], w[(t + 2) % 16], w[(t + 8) % 16], w[(t + 13) % 16]), 1);
    }

    template <class Ops, class Value>
    [[gnu::always_inline]] static void round(Ops& ops, std::array<Value, kStateWords>& state, std::size_t t,
                                             const Value& input) {
        const auto [a, b, c, d, e] = state;
        const Value mixed = t < 20        ? ops.choose(b, c, d)
                            : t / 20 == 2 ? ops.majority(b, c, d)
                                          : ops.parity(b, c, d);
        const Value sum = e + input + mixed;
        const Value new_a = ops.share(sum + ops.rotate_left_to_add(a, 5));
        state = {new_a, a, ops.rotate_left(b, 30), c, d};
    }
};

/// Arithmetic on anything with C's operators: a word, or a compiler's vector of words.
template <class Word, class Value = Word>
struct PlainOps {
    static constexpr unsigned kBits = 8 * sizeof(Word);

    [[gnu::always_inline]] static Value literal(Word word) { return Value{} + word; }
    [[gnu::always_inline]] static Value rotate_left(Value v, unsigned n) { return v << n | v >> (kBits - n); }
    /// A rotation whose only use is one sum.
    [[gnu::always_inline]] static Value rotate_left_to_add(Value v, unsigned n) { return rotate_left(v, n); }
    [[gnu::always_inline]] static Value sigma(Value v, Sigma s) {
        return rotate_left(v, kBits - s.first) ^ rotate_left(v, kBits - s.second) ^
               (s.third_is_shift ? v >> s.third : rotate_left(v, kBits - s.third));
    }
    [[gnu::always_inline]] static Value choose(Value by, Value set, Value clear) {
        return clear ^ (by & (set ^ clear));
    }
    [[gnu::always_inline]] static Value majority(Value a, Value b, Value c) {
        return (a & b) | (c & (a | b));
    }
    template <class... Values>
    [[gnu::always_inline]] static Value parity(Values... values) {
        return (values ^ ...);
    }
    /// Marks a sum that is used more than once.
    [[gnu::always_inline]] static Value share(Value v) { return v; }
    static void begin_round(std::size_t /*t*/) {}
};

/// Runs the rounds of one block and adds the result to `state`. `input(t)` gives W[t] + K[t].
template <class Hash, class Ops, class Value, class Input>
[[gnu::always_inline]] inline void run_rounds(Ops& ops, std::array<Value, Hash::kStateWords>& state,
                                              Input&& input) {
    auto working = state;
    for (std::size_t t = 0; t < Hash::kRounds; ++t) {
        ops.begin_round(t);
        Hash::round(ops, working, t, input(t));
    }
    for (std::size_t i = 0; i < Hash::kStateWords; ++i) {
        state[i] = ops.share(state[i] + working[i]);
    }
}

/// W[t] + K[t]. Call it for t = 0, 1, … in turn: it overwrites `words` with the later schedule.
template <class Hash, class Ops, class Value>
[[gnu::always_inline]] inline Value next_round_input(Ops& ops, std::array<Value, kBlockWords>& words,
                                                     std::size_t t) {
    if (t >= kBlockWords) {
        words[t % kBlockWords] = ops.share(Hash::schedule(ops, words, t));
    }
    return words[t % kBlockWords] + ops.literal(Hash::constant(t));
}

template <class Hash, class Ops, class Value>
[[gnu::always_inline]] inline void compress(Ops& ops, std::array<Value, Hash::kStateWords>& state,
                                            std::array<Value, kBlockWords> words) {
    run_rounds<Hash>(ops, state, [&](std::size_t t) { return next_round_input<Hash>(ops, words, t); });
}

template <class Hash, class Ops>
[[gnu::always_inline]] inline auto initial_state(Ops& ops) {
    std::array<decltype(ops.literal(0)), Hash::kStateWords> state;
    for (std::size_t i = 0; i < Hash::kStateWords; ++i) {
        state[i] = ops.literal(Hash::initial(i));
    }
    return state;
}

/// The padded block that double SHA-256 hashes second.
template <class Ops, class Value>
[[gnu::always_inline]] inline std::array<Value, kBlockWords> second_hash_block(
    Ops& ops, const std::array<Value, 8>& first) {
    std::array<Value, kBlockWords> words;
    for (std::size_t i = 0; i < kBlockWords; ++i) {
        words[i] = i < 8 ? first[i] : ops.literal(i == 8 ? 0x80000000 : i == 15 ? 256 : 0);
    }
    return words;
}

/// Replaces a SHA-256 digest with its own SHA-256. Does nothing for the other hashes.
template <class Hash, class Ops, class Value>
[[gnu::always_inline]] inline void hash_again(Ops& ops, std::array<Value, Hash::kStateWords>& state) {
    if constexpr (std::is_same_v<Hash, Sha256>) {
        const auto words = second_hash_block(ops, state);
        state = initial_state<Sha256>(ops);
        compress<Sha256>(ops, state, words);
    }
}

/// Calls `use` with the rounds of `kind`: Sha1{}, Sha256{} or Sha512{}.
template <class Use>
auto with_rounds(HashKind kind, Use&& use) {
    return kind == HashKind::sha1 ? use(Sha1{}) : kind == HashKind::sha512 ? use(Sha512{}) : use(Sha256{});
}

}  // namespace noncegrid
