// Words side by side in the compiler's vectors, with the operators that the rounds use.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>

#include "hashes/hash_rounds.hpp"

// The rounds order their sums for a short critical path, and GCC's own order is 3% slower.
#if !defined(__clang__)
#pragma GCC optimize("no-tree-reassoc")
#endif

namespace noncegrid {

/// One vector register. `Isa` gives their size and number, `any_zero`, and `majority` if that is one
/// instruction.
template <class Word, class Isa>
struct Lanes {
    using Native [[gnu::vector_size(Isa::kVectorBytes)]] = Word;
    static constexpr std::size_t kCount = Isa::kVectorBytes / sizeof(Word);

    Native words;

    [[gnu::always_inline]] static Lanes all(Word word) { return {Native{} + word}; }
    [[gnu::always_inline]] bool any_zero() const { return Isa::template any_zero<Word>(words); }

    [[gnu::always_inline]] Lanes operator+(Lanes other) const { return {words + other.words}; }
    [[gnu::always_inline]] Lanes operator-(Lanes other) const { return {words - other.words}; }
    [[gnu::always_inline]] Lanes operator^(Lanes other) const { return {words ^ other.words}; }
    [[gnu::always_inline]] Lanes operator&(Lanes other) const { return {words & other.words}; }
    [[gnu::always_inline]] Lanes operator|(Lanes other) const { return {words | other.words}; }
    [[gnu::always_inline]] Lanes operator<<(unsigned bits) const { return {words << bits}; }
    [[gnu::always_inline]] Lanes operator>>(unsigned bits) const { return {words >> bits}; }

    [[gnu::always_inline]] Lanes majority(Lanes b, Lanes c) const {
        if constexpr (requires { Isa::majority(words, words, words); }) {
            return {Isa::majority(words, b.words, c.words)};
        } else {
            // In SHA-2, b ^ c is the previous round's first term.
            return b ^ ((*this ^ b) & (b ^ c));
        }
    }
};

/// Two registers in step, which hide each other's latency. Two states of SHA-2 need more than 16 registers.
template <class Word, class Isa>
struct LanePair {
    using Half = Lanes<Word, Isa>;
    static constexpr std::size_t kCount = 2 * Half::kCount;

    Half low;
    Half high;

    [[gnu::always_inline]] static LanePair all(Word word) { return {Half::all(word), Half::all(word)}; }
    [[gnu::always_inline]] bool any_zero() const { return low.any_zero() || high.any_zero(); }

    [[gnu::always_inline]] LanePair operator+(LanePair o) const { return {low + o.low, high + o.high}; }
    [[gnu::always_inline]] LanePair operator-(LanePair o) const { return {low - o.low, high - o.high}; }
    [[gnu::always_inline]] LanePair operator^(LanePair o) const { return {low ^ o.low, high ^ o.high}; }
    [[gnu::always_inline]] LanePair operator&(LanePair o) const { return {low & o.low, high & o.high}; }
    [[gnu::always_inline]] LanePair operator|(LanePair o) const { return {low | o.low, high | o.high}; }
    [[gnu::always_inline]] LanePair operator<<(unsigned bits) const { return {low << bits, high << bits}; }
    [[gnu::always_inline]] LanePair operator>>(unsigned bits) const { return {low >> bits, high >> bits}; }

    [[gnu::always_inline]] LanePair majority(LanePair b, LanePair c) const {
        return {low.majority(b.low, c.low), high.majority(b.high, c.high)};
    }
};

template <class Word, class Vector>
[[gnu::always_inline]] inline Word lane_of(const Vector& vector, std::size_t lane) {
    Word word;
    std::memcpy(&word, reinterpret_cast<const char*>(&vector) + lane * sizeof(Word), sizeof(Word));
    return word;
}

/// The vector with `word_of(lane)` in each lane.
template <class Word, class Vector, class WordOf>
[[gnu::always_inline]] inline Vector gather(WordOf word_of) {
    std::array<Word, Vector::kCount> words;
    for (std::size_t lane = 0; lane < words.size(); ++lane) {
        words[lane] = static_cast<Word>(word_of(lane));
    }
    Vector vector;
    std::memcpy(&vector, words.data(), sizeof(vector));
    return vector;
}

template <class Word, class Vector>
struct LaneOps : PlainOps<Word, Vector> {
    [[gnu::always_inline]] static Vector majority(Vector a, Vector b, Vector c) { return a.majority(b, c); }
};

}  // namespace noncegrid
