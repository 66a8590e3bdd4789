// One block of a hash in vector lanes. The start of a schedule depends on where y lies, so it is a pass of
// its own that writes to memory: then one copy of the rounds serves every place of y.
#pragma once

#include <bit>
#include <utility>

#include "cpu/kernels/lanes.hpp"
#include "cpu/sha/kernel.hpp"
#include "hashes/table.hpp"

namespace noncegrid {

/// Up to here a SHA-2 schedule has terms that y doesn't reach.
inline constexpr std::size_t kHoistedWords = 37;

/// Bit t is set if schedule word t of SHA-2 depends on the block's `words`.
constexpr std::uint64_t reached_words(std::uint64_t words) {
    for (std::size_t t = kShaBlockWords; t < kHoistedWords; ++t) {
        words |= ((words >> (t - 16) | words >> (t - 15) | words >> (t - 7) | words >> (t - 2)) & 1) << t;
    }
    return words;
}

template <class Hash, class Isa>
class VectorBlock {
public:
    static constexpr bool kIsSha1 = std::is_same_v<Hash, Sha1>;
    static constexpr std::size_t kRounds = Hash::kSteps;
    using Word = typename Hash::Word;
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

    /// Turns a block without y into the `terms` of `start_schedule`: W + K for a word that y doesn't reach,
    /// and for one that it does, the sum of the terms that it doesn't. Those that it does count as zero here.
    [[gnu::noinline]] void hoist_schedule(Schedule& terms, std::uint64_t reached) {
        for (std::size_t t = 0; t < kHoistedWords; ++t) {
            const Vector sum = t < kShaBlockWords ? terms[t] : next_word(words_, t);
            const bool varies = (reached >> t & 1) != 0;
            words_[t] = varies ? Vector{} : sum;
            terms[t] = varies ? sum : sum + constants_[t];
        }
    }

    /// The first inputs of a SHA-2 block, of which `y` changes at most the words kYWords.
    template <std::uint32_t kYWords>
    [[gnu::noinline]] void start_schedule(const Schedule& terms, const Vector* y) {
        constexpr std::uint64_t reached = reached_words(kYWords);
        constexpr std::uint64_t sources = 1 << 0 | 1 << 1 | 1 << 9 | 1 << 14;
#pragma GCC unroll 64
        for (std::size_t t = std::countr_zero(kYWords); t < kHoistedWords; ++t) {
            if ((reached >> t & 1) == 0) {
                inputs_[t] = terms[t];
                continue;
            }
            const Vector varying = t < kShaBlockWords ? y[t] : next_word(words_, t, ~reached);
            const bool has_fixed_terms =
                t < kShaBlockWords || (~reached >> (t - kShaBlockWords) & sources) != 0;
            words_[t] = has_fixed_terms ? terms[t] + varying : varying;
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

    /// Runs the rounds from `done` on. The last round of `start` ran without `lead`, y's share of its input.
    [[gnu::noinline]] static void rounds(State& out, const State& start, std::size_t done, const Vector& lead,
                                         const Schedule& inputs) {
        out = run(start, done, lead, [&](std::size_t t) { return inputs[t]; });
    }

    /// The same for SHA-1, whose schedule is linear: that of x's bytes, XOR that of y's.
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

    /// The same as `rounds`, after `start_schedule`. It computes the rest of the schedule on the way, whose
    /// many shifts then share the processor's ports with the rounds' sums.
    [[gnu::noinline]] void scheduled_rounds(State& out, const State& start, std::size_t done,
                                            const Vector& lead) {
        State state;
        enter<kShaBlockWords>(state, start, done, lead, [&](std::size_t t) { return inputs_[t]; });
        run_scheduled<kShaBlockWords, kRounds>(state);
        out = state;
    }

    /// Only the last word of `scheduled_rounds` with one round done, which SHA-2 knows three rounds early.
    [[gnu::noinline]] Vector last_word(const State& start, const Vector& lead) {
        State state = with_lead(start, lead);
        run_scheduled<1, kRounds - 3>(state);
        return state[4];
    }

private:
    /// The compiler finds the one instruction for the rounds' other functions of three words, and places it
    /// better.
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

    /// A round is linear in its input, which goes into a, and in SHA-2 also into e.
    [[gnu::always_inline]] static State with_lead(State state, const Vector& lead) {
        state[0] = state[0] + lead;
        if constexpr (!kIsSha1) {
            state[4] = state[4] + lead;
        }
        return state;
    }

    /// Reaches round kRound from round `done`: a jump into the unrolled rounds, as in Duff's device.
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

    /// SHA-2's rounds are all alike, so they can loop and stay in the processor's cache of decoded
    /// instructions.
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

    /// In memory, since GCC would build each literal with an instruction on a port that the rounds need.
    Schedule constants_;
    Schedule words_;
    Schedule inputs_;
};

}  // namespace noncegrid
