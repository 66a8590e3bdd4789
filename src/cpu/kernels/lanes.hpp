// Words side by side in the compiler's vectors, with the operators that the rounds use.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>

#include "hashes/operations.hpp"

namespace noncegrid {

/// One vector register. `Isa` gives their size and number, `any_zero`, and `logic` if any function of three
/// words is one instruction.
template <class Word, class Isa>
struct Lanes {
    using Native [[gnu::vector_size(Isa::kVectorBytes)]] = Word;
    static constexpr std::size_t kCount = Isa::kVectorBytes / sizeof(Word);

    Native words;

    [[gnu::always_inline]] static Lanes all(Word word) { return {Native{} + word}; }
    [[gnu::always_inline]] static Lanes load(const Word* from) {
        Native words;
        std::memcpy(&words, from, sizeof words);
        return {words};
    }
    [[gnu::always_inline]] bool any_zero() const { return Isa::template any_zero<Word>(words); }

    [[gnu::always_inline]] Lanes operator+(Lanes other) const { return {words + other.words}; }
    [[gnu::always_inline]] Lanes operator-(Lanes other) const { return {words - other.words}; }
    [[gnu::always_inline]] Lanes operator^(Lanes other) const { return {words ^ other.words}; }
    [[gnu::always_inline]] Lanes operator&(Lanes other) const { return {words & other.words}; }
    [[gnu::always_inline]] Lanes operator|(Lanes other) const { return {words | other.words}; }
    [[gnu::always_inline]] Lanes operator<<(unsigned bits) const { return {words << bits}; }
    [[gnu::always_inline]] Lanes operator>>(unsigned bits) const { return {words >> bits}; }

    [[gnu::always_inline]] Lanes operator~() const { return {~words}; }

    template <class Function>
    [[gnu::always_inline]] Lanes logic(Function function, Lanes b, Lanes c) const {
        if constexpr (Isa::kHasLogic) {
            return {Isa::template logic<kTruthTable<Function>>(words, b.words, c.words)};
        } else {
            return function(*this, b, c);
        }
    }
};

/// Registers that work in step, and so hide each other's latency.
template <class Low, class High = Low>
struct InStep {
    static constexpr std::size_t kCount = Low::kCount + High::kCount;

    Low low;
    High high;

    template <class Word>
    [[gnu::always_inline]] static InStep all(Word word) {
        return {Low::all(word), High::all(word)};
    }
    /// A register at a time: GCC 12 takes one larger copy through the stack, in pieces that stall the loads.
    template <class Word>
    [[gnu::always_inline]] static InStep load(const Word* from) {
        return {Low::load(from), High::load(from + Low::kCount)};
    }
    [[gnu::always_inline]] bool any_zero() const { return low.any_zero() || high.any_zero(); }

    [[gnu::always_inline]] InStep operator+(InStep o) const { return {low + o.low, high + o.high}; }
    [[gnu::always_inline]] InStep operator-(InStep o) const { return {low - o.low, high - o.high}; }
    [[gnu::always_inline]] InStep operator^(InStep o) const { return {low ^ o.low, high ^ o.high}; }
    [[gnu::always_inline]] InStep operator&(InStep o) const { return {low & o.low, high & o.high}; }
    [[gnu::always_inline]] InStep operator|(InStep o) const { return {low | o.low, high | o.high}; }
    [[gnu::always_inline]] InStep operator<<(unsigned bits) const { return {low << bits, high << bits}; }
    [[gnu::always_inline]] InStep operator>>(unsigned bits) const { return {low >> bits, high >> bits}; }
    [[gnu::always_inline]] InStep operator~() const { return {~low, ~high}; }

    template <class Function>
    [[gnu::always_inline]] InStep logic(Function function, InStep b, InStep c) const {
        return {low.logic(function, b.low, c.low), high.logic(function, b.high, c.high)};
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
    return Vector::load(words.data());
}

}  // namespace noncegrid
