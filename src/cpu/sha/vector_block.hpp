// Hashes one block of SHA-1 or SHA-2 in vector lanes, leaving out the work that was done before y was known.
// kernel.hpp explains the live block and W + K. Two things are saved.
//
// Rounds. Round t takes in word t of the block, so the rounds before y's first word are run once for each x.
// So is the round of that word, with y's digits as zeros. A round only adds its input to the state, so adding
// what the digits are worth, called the lead, puts it right afterwards.
//
// SHA-2's schedule. W[t] is the sum of four terms: W[t - 16] + σ0(W[t - 15]) + W[t - 7] + σ1(W[t - 2]). We
// say that y reaches a word if the word depends on y. The terms that y doesn't reach are added up once for
// each x. If y is in word 3, as a block header's nonce is:
//
//   word     once for each x          for each hash
//   16, 17   all four terms           nothing
//   18       W2 + W11 + σ1(W16)       + σ0(W3)
//   19       σ0(W4) + W12 + σ1(W17)   + W3
//
// Which terms those are depends on where y lies. So the start of the schedule is a function of its own, with
// a copy for each place of y, and it leaves its words in memory. One copy of the rounds then serves them all.
#pragma once

#include <bit>
#include <utility>

#include "cpu/kernels/lanes.hpp"
#include "cpu/sha/y_words.hpp"
#include "hashes/table.hpp"

namespace noncegrid {

template <class Hash, class Isa>
class VectorBlock {
public:
    static constexpr bool kIsSha1 = std::is_same_v<Hash, Sha1>;
    static constexpr std::size_t kRounds = Hash::kSteps;
    using Word = typename Hash::Word;
    /// Two registers work in step, to hide each other's latency, if there are enough registers for two
    /// states.
    using Vector =
        std::conditional_t<kIsSha1 || Isa::kRegisters >= 32, InStep<Lanes<Word, Isa>>, Lanes<Word, Isa>>;
    using State = std::array<Vector, Hash::kStateWords>;
    using Schedule = std::array<Vector, kRounds>;

    VectorBlock() {
        for (std::size_t t = 0; t < kRounds; ++t) {
            constants_[t] = Vector::all(Hash::constant(t));
        }
    }

    /// Fills in the schedule after its first sixteen words.
    [[gnu::noinline]] static void extend(Schedule& words) {
#pragma GCC unroll 64
        for (std::size_t t = kShaBlockWords; t < kRounds; ++t) {
            words[t] = next_word(words, t);
        }
    }

    /// Turns W into W + K.
    void add_constants(Schedule& words) const {
        for (std::size_t t = 0; t < kRounds; ++t) {
            words[t] = words[t] + constants_[t];
        }
    }

    /// The state after the first `count` rounds.
    [[gnu::noinline]] State first_rounds(State state, const Schedule& words, std::size_t count) const {
        Ops ops;
        for (std::size_t t = 0; t < count && t < kShaBlockWords; ++t) {
            Hash::round(ops, state, t, words[t] + constants_[t]);
        }
        return state;
    }

    /// The part of a SHA-2 schedule that is done once for each x. `terms` comes in as the block without y's
    /// digits, and leaves ready for `start_schedule`. A word that y doesn't reach becomes W + K. One that it
    /// does reach becomes the sum of only those of its terms that y doesn't reach.
    [[gnu::noinline]] void hoist_schedule(Schedule& terms, std::uint64_t reached) {
        for (std::size_t t = 0; t < kHoistedWords; ++t) {
            const Vector sum = t < kShaBlockWords ? terms[t] : next_word(words_, t);
            const bool varies = (reached >> t & 1) != 0;
            // A word that y reaches counts as zero, so that it adds nothing to later sums.
            words_[t] = varies ? Vector{} : sum;
            terms[t] = varies ? sum : sum + constants_[t];
        }
    }

    /// The part that is done for each hash: it adds y's terms to the hoisted `terms`, and leaves W + K in
    /// `inputs_`, up to word kHoistedWords. `y` is what y adds to each word of the block, and is zero outside
    /// kYWords.
    template <std::uint32_t kYWords>
    [[gnu::noinline]] void start_schedule(const Schedule& terms, const Vector* y) {
        constexpr std::uint64_t reached = reached_words(kYWords);
#pragma GCC unroll 64
        for (std::size_t t = std::countr_zero(kYWords); t < kHoistedWords; ++t) {
            if ((reached >> t & 1) == 0) {
                inputs_[t] = terms[t];
                continue;
            }
            const Vector varying = t < kShaBlockWords ? y[t] : next_word(words_, t, ~reached);
            words_[t] = has_hoisted_terms(reached, t) ? terms[t] + varying : varying;
            inputs_[t] = words_[t] + constants_[t];
        }
        // The rest of the schedule reads every word, whether y reaches it or not.
#pragma GCC unroll 16
        for (std::size_t t = kHoistedWords - kShaBlockWords; t < kHoistedWords; ++t) {
            if ((reached >> t & 1) == 0) {
                words_[t] = terms[t] - constants_[t];
            }
        }
    }

    /// Runs the rest of a block's rounds on `inputs`, which are W + K. `start` is the state after `done`
    /// rounds, of which the last still lacks `lead`.
    [[gnu::noinline]] static void rounds(State& out, const State& start, std::size_t done, const Vector& lead,
                                         const Schedule& inputs) {
        out = run(start, done, lead, [&](std::size_t t) { return inputs[t]; });
    }

    /// As `rounds`, for SHA-1. Its schedule is made of XORs and rotations alone, so it is the schedule of x's
    /// bytes XOR that of y's.
    [[gnu::noinline]] void rounds_of_two(State& out, const State& start, std::size_t done, const Vector& lead,
                                         const Schedule& x, const Schedule& y) const {
        out = run(start, done, lead, [&](std::size_t t) { return (x[t] ^ y[t]) + constants_[t / 20 * 20]; });
    }

    /// The rounds of a block that is the same in all lanes.
    [[gnu::noinline]] static void constant_rounds(State& out, const State& start, const Word* inputs) {
        State state = start;
        run_between<0, kRounds>(state, [&](std::size_t t) { return Vector::all(inputs[t]); });
        out = state;
    }

    /// As `rounds`, on what `start_schedule` left. It computes the rest of the schedule on the way, so that
    /// the processor can overlap the schedule's many shifts with the rounds' additions.
    [[gnu::noinline]] void scheduled_rounds(State& out, const State& start, std::size_t done,
                                            const Vector& lead) {
        State state;
        enter<kShaBlockWords>(state, start, done, lead, [&](std::size_t t) { return inputs_[t]; });
        run_scheduled<kShaBlockWords, kRounds>(state);
        out = state;
    }

    /// The last word of the state that `scheduled_rounds` would give with `done` = 1. It stops three rounds
    /// early, since those only move e on to f, g and h.
    [[gnu::noinline]] Vector last_word(const State& start, const Vector& lead) {
        State state = with_lead(start, lead);
        run_scheduled<1, kRounds - 3>(state);
        return state[4];
    }

private:
    /// Asks for AVX-512's three-input logic instruction only for the majority. For the rounds' other
    /// functions the compiler finds that instruction by itself, and places it better.
    struct Ops : PlainOps<Word, Vector> {
        template <class Function>
        [[gnu::always_inline]] static Vector logic(Function function, Vector a, Vector b, Vector c) {
            if constexpr (kTruthTable<Function> == kTruthTable<decltype(kMajority)> && Isa::kHasLogic) {
                return c.logic(function, b, a);
            } else {
                return function(a, b, c);
            }
        }
    };

    /// Schedule word t. Words whose bit in `unused` is set count as zero.
    [[gnu::always_inline]] static Vector next_word(const Schedule& words, std::size_t t,
                                                   std::uint64_t unused = 0) {
        const auto word = [&](std::size_t i) {
            return (unused >> (t - kShaBlockWords + i) % 64 & 1) == 0 ? words[t - kShaBlockWords + i]
                                                                      : Vector{};
        };
        Ops ops;
        return Hash::schedule(ops, window(word, std::make_index_sequence<kShaBlockWords>{}), 0);
    }

    template <class WordAt, std::size_t... kIndex>
    [[gnu::always_inline]] static std::array<Vector, kShaBlockWords> window(WordAt word,
                                                                            std::index_sequence<kIndex...>) {
        return {word(kIndex)...};
    }

    /// Puts right a state whose last round ran without `lead` in its input. A round adds its input to a, and
    /// in SHA-2 also to e.
    [[gnu::always_inline]] static State with_lead(State state, const Vector& lead) {
        state[0] = state[0] + lead;
        if constexpr (!kIsSha1) {
            state[4] = state[4] + lead;
        }
        return state;
    }

    /// Runs rounds `done` to kRound - 1. `done` is known only at run time, so this compiles to a jump into
    /// the middle of the unrolled rounds, as in Duff's device.
    template <std::size_t kRound, class Input>
    [[gnu::always_inline]] static void enter(State& state, const State& start, std::size_t done,
                                             const Vector& lead, Input input) {
        if constexpr (kRound == 0) {
            state = start;
        } else if (done == kRound) {
            state = with_lead(start, lead);
        } else {
            enter<kRound - 1>(state, start, done, lead, input);
            Ops ops;
            Hash::round(ops, state, kRound - 1, input(kRound - 1));
        }
    }

    /// Runs rounds kFrom to kTo - 1. SHA-1's are written out. SHA-2's are all alike, so they loop eight at a
    /// time, and stay in the processor's cache of decoded instructions.
    template <std::size_t kFrom, std::size_t kTo, class Input>
    [[gnu::always_inline]] static void run_between(State& state, Input input) {
        constexpr std::size_t period = kIsSha1 ? kTo - kFrom : 8;
        constexpr std::size_t rest = kTo - (kTo - kFrom) % period;
        Ops ops;
#pragma GCC unroll 1
        for (std::size_t t = kFrom; t < rest; t += period) {
#pragma GCC unroll 80
            for (std::size_t i = 0; i < period; ++i) {
                Hash::round(ops, state, kFrom + i, input(t + i));
            }
        }
#pragma GCC unroll 16
        for (std::size_t t = rest; t < kTo; ++t) {
            Hash::round(ops, state, t, input(t));
        }
    }

    template <std::size_t kFrom, std::size_t kTo>
    [[gnu::always_inline]] void run_scheduled(State& state) {
        run_between<kFrom, kHoistedWords>(state, [&](std::size_t t) { return inputs_[t]; });
        run_between<kHoistedWords, kTo>(
            state, [&](std::size_t t) __attribute__((always_inline)) {
                words_[t] = next_word(words_, t);
                return words_[t] + constants_[t];
            });
    }

    template <class Input>
    [[gnu::always_inline]] static State run(const State& start, std::size_t done, const Vector& lead,
                                            Input input) {
        State state;
        enter<kShaBlockWords>(state, start, done, lead, input);
        run_between<kShaBlockWords, kRounds>(state, input);
        return state;
    }

    /// K, in every lane. It is read from memory, since GCC would build each literal with an instruction that
    /// competes with the rounds.
    Schedule constants_;
    /// W, and W + K, of the block that is being hashed.
    Schedule words_;
    Schedule inputs_;
};

}  // namespace noncegrid
