// Runs any hash's `compress` on vectors.
#pragma once

#include "cpu/kernels/lane_kernel.hpp"
#include "cpu/kernels/lane_sieve.hpp"
#include "cpu/kernels/lanes.hpp"
#include "hashes/chain.hpp"
#include "hashes/table.hpp"

namespace noncegrid {

template <class Word, class Vector, bool kWrittenOut>
struct LaneOps : PlainOps<Word, Vector> {
    static constexpr bool kWritesStepsOut = kWrittenOut;

    NONCEGRID_INLINE static Vector literal(Word word) { return Vector::all(word); }

    template <class Function>
    NONCEGRID_INLINE static Vector logic(Function function, Vector a, Vector b, Vector c) {
        return a.logic(function, b, c);
    }

    template <class... Rest>
    NONCEGRID_INLINE static Vector parity(Vector a, Vector b, Rest... rest) {
        if constexpr (sizeof...(rest) == 0) {
            return a ^ b;
        } else if constexpr (sizeof...(rest) == 1) {
            return a.logic(kParity, b, rest...);
        } else {
            return [&](Vector c, auto... others)
                       NONCEGRID_INLINE { return parity(a.logic(kParity, b, c), others...); }(rest...);
        }
    }

    template <class State, class Constants, class Round>
    NONCEGRID_INLINE static void repeat(State& state, const Constants& constants, Round round) {
        PlainOps<Word>::repeat(state, constants,
                               [&](Word constant) NONCEGRID_INLINE { round(literal(constant)); });
    }
};

template <class Hash, class Isa>
class LaneHasher {
    using Word = typename Hash::Word;
    using One = Lanes<Word, Isa>;
    /// The steps of a hash with a small state wait for each other, and leave registers for more vectors.
    static constexpr bool kIsSmall = Hash::kStateWords <= 4;
    using Vector = std::conditional_t<
        kIsSmall, InStep<InStep<One>, std::conditional_t<Isa::kRegisters >= 32, InStep<One>, One>>, One>;
    /// Written out, SHA-2's steps would run little faster, and take longer to compile.
    using Ops = LaneOps<Word, Vector, !std::is_base_of_v<Sha2<Word>, Hash>>;
    using State = std::array<Vector, Hash::kStateWords>;
    using Words = std::array<Vector, Hash::kBlockWords>;
    static constexpr std::size_t kDigestWords = Hash::kDigestBytes / sizeof(Word);
    /// Where a nonce of free length puts y: just before the two words that hold the message's length.
    static constexpr std::size_t kLastWord = Hash::kBlockWords - 3;

public:
    static constexpr std::size_t kLanes = Vector::kCount;
    static_assert(kLanes <= 64);

    static void sweep(const LaneTask& task, std::uint64_t* passed) {
        const std::size_t blocks = task.live_blocks + task.tail_blocks + task.link_count;
        if constexpr (kIsSmall) {
            const auto first =
                static_cast<std::size_t>(__builtin_ctzll(task.y_words | 1 << Hash::kBlockWords));
            if (blocks == 1 && task.tests_first_word_alone && task.y_words != 0 &&
                task.y_words >> (kLastWord + 1) == 0 && task.y_words >> first <= 3) {
                return sweep_from(first, task, passed, std::make_index_sequence<kLastWord + 1>{});
            }
        }
        const auto* digits = static_cast<const Word*>(task.y_digits);
        std::array<Words, 2> live{spread<Words>(task.words), spread<Words>(task.words + Hash::kBlockWords)};
        for (std::size_t group = 0; group < task.groups; ++group) {
            for (std::uint64_t rest = task.y_words; rest != 0; rest &= rest - 1, digits += kLanes) {
                const auto word = static_cast<std::size_t>(__builtin_ctzll(rest));
                live[word / Hash::kBlockWords][word % Hash::kBlockWords] =
                    all(task.words[word]) + Vector::load(digits);
            }
            State state = spread<State>(task.state);
            std::size_t left = task.live_blocks + task.tail_blocks;
            for (std::size_t i = 0; i < task.live_blocks; ++i) {
                absorb(state, live[i], --left == 0);
            }
            for (std::size_t i = 0; i < task.tail_blocks; ++i) {
                absorb(state, spread<Words>(task.tail[i].data()), --left == 0);
            }
            for (std::size_t i = 0; i < task.link_count; ++i) {
                Ops ops;
                Words block = spread<Words>(task.links[i].words.data());
                place_digest<Hash>(ops, task.links[i], state, block);
                state = spread<State>(Hash::kInitial.data());
                absorb(state, block, true);
            }
            Vector wrong{};
            for (std::size_t i = 0; i < kDigestWords; ++i) {
                wrong = wrong | mismatch(task, state, i);
            }
            passed[group] = task.sieve == nullptr ? zero_lanes(wrong) : sifted_lanes(task, state, wrong);
        }
    }

private:
    template <std::size_t... kFirst>
    static void sweep_from(std::size_t first, const LaneTask& task, std::uint64_t* passed,
                           std::index_sequence<kFirst...>) {
        static constexpr void (*sweeps[])(LaneTask, std::uint64_t*){&sweep_one_block<kFirst>...};
        sweeps[first](task, passed);
    }

    /// For a y in word kFirst, and perhaps in the next. All else is the same in each pass, so the compiler
    /// hoists the steps before y's word, and drops those after the last that the first word of the digest
    /// needs.
    template <std::size_t kFirst>
    [[gnu::noinline]] static void sweep_one_block(const LaneTask task, std::uint64_t* __restrict passed) {
        Ops ops;
        const auto start = spread<State>(task.state);
        const auto of_x = spread<Words>(task.words);
        const bool has_two = task.y_words >> kFirst > 1;
        const auto* digits = static_cast<const Word*>(task.y_digits);
        for (std::size_t group = 0; group < task.groups; ++group, digits += has_two ? 2 * kLanes : kLanes) {
            State state = start;
            Words block = of_x;
            block[kFirst] = block[kFirst] + Vector::load(digits);
            if constexpr (kFirst < kLastWord) {
                static constexpr Word zeros[kLanes]{};
                block[kFirst + 1] = block[kFirst + 1] + Vector::load(has_two ? digits + kLanes : zeros);
            }
            Hash::compress(ops, state, block);
            passed[group] = zero_lanes(mismatch(task, state, 0));
        }
    }

    [[gnu::noinline]] static std::uint64_t sifted_lanes(const LaneTask& task, const State& digest,
                                                        const Vector& wrong) {
        LaneSieve<Word, Vector> ops{task};
        return wrong.any_zero() ? zero_lanes(sift<Hash>(ops, *task.sieve, digest, wrong)) : 0;
    }

    /// Computes only the first kKept words of the new state.
    template <std::size_t kKept>
    [[gnu::noinline]] static void compress(State& state, const Words& block) {
        Ops ops;
        State working;
        for_each_step<Hash::kStateWords>(ops, [&](std::size_t i) NONCEGRID_INLINE { working[i] = state[i]; });
        Hash::compress(ops, working, block);
        for_each_step<kKept>(ops, [&](std::size_t i) NONCEGRID_INLINE { state[i] = working[i]; });
    }

    static void absorb(State& state, const Words& block, bool is_last) {
        constexpr std::size_t of_last =
            2 * kDigestWords < Hash::kStateWords ? kDigestWords : Hash::kStateWords;
        is_last ? compress<of_last>(state, block) : compress<Hash::kStateWords>(state, block);
    }

    NONCEGRID_INLINE static Vector all(WideWord word) { return Vector::all(static_cast<Word>(word)); }

    template <class Vectors, class Given>
    NONCEGRID_INLINE static Vectors spread(const Given* words) {
        Vectors vectors;
        for_each_step<std::tuple_size_v<Vectors>>(
            Ops(), [&](std::size_t i) NONCEGRID_INLINE { vectors[i] = all(words[i]); });
        return vectors;
    }

    NONCEGRID_INLINE static Vector mismatch(const LaneTask& task, const State& state, std::size_t word) {
        return (state[word] & all(task.mask[word])) ^ all(task.value[word]);
    }

    NONCEGRID_INLINE static std::uint64_t zero_lanes(Vector words) {
        std::uint64_t lanes = 0;
        if (words.any_zero()) [[unlikely]] {
            const Vector stored = words;
            for (std::size_t lane = 0; lane < kLanes; ++lane) {
                lanes |= lane_of<Word>(stored, lane) == 0 ? std::uint64_t{1} << lane : 0;
            }
        }
        return lanes;
    }
};

template <class Isa>
LaneKernel lane_kernel(HashKind hash) {
    return with_hash(hash, []<class Hash>(Hash) {
        return LaneKernel{LaneHasher<Hash, Isa>::kLanes, &LaneHasher<Hash, Isa>::sweep};
    });
}

}  // namespace noncegrid
