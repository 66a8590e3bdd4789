// The tuned kernel of the vector engines, for SHA-1 and SHA-2 at any width of vector. It takes a group
// through all the blocks of its messages. kernel.hpp explains the terms, and vector_block.hpp the work on one
// block.
#pragma once

#include "cpu/sha/kernel.hpp"
#include "cpu/sha/vector_block.hpp"

namespace noncegrid {

/// The places of y for which `start_schedule` is compiled, with a bit for each word of the block. A launch
/// uses the first set that has all of y's words. They are word 13, where the longest one-block message ends;
/// word 3, a block header's nonce; any two neighbours; and all sixteen.
inline constexpr auto kYWordSets = [] {
    std::array<std::uint32_t, 18> sets{1 << 13, 1 << 3};
    for (std::size_t word = 0; word < 15; ++word) {
        sets[2 + word] = 3U << (14 - word);
    }
    sets.back() = 0xffff;
    return sets;
}();

template <class Hash, class Isa>
class VectorHasher {
    using Block = VectorBlock<Hash, Isa>;
    using Word = typename Block::Word;
    using Vector = typename Block::Vector;
    using State = typename Block::State;
    using Schedule = typename Block::Schedule;
    using Words = std::array<Vector, kShaBlockWords>;
    static constexpr bool kIsSha256 = std::is_same_v<Hash, Sha256>;
    static constexpr std::size_t kRounds = Hash::kSteps;

public:
    static constexpr std::size_t kLanes = Vector::kCount;

    struct XGroup {
        XStates<State> states;
        /// x's share of the live block's schedule, unless that is shared.
        Schedule terms;
        Words late_block;
        /// Unused. With AVX-512 it makes a group an odd number of cache lines, which spreads a tile over all
        /// the cache's sets.
        Lanes<Word, Isa> padding;
    };

    struct YGroup {
        /// What y's digits add to the first word that has any.
        Vector lead;
        /// W + K if the schedule is shared; otherwise y's share of the block, or for SHA-1 of its schedule.
        Schedule terms;
        Words late_block;
    };

    void begin(const ShaTask& task) {
        task_ = task;
        probe_mask_ = Vector::all(static_cast<Word>(task.mask[task.probe]));
        probe_value_ = Vector::all(static_cast<Word>(task.value[task.probe]));
        if constexpr (!Block::kIsSha1) {
            choose_schedule(std::make_index_sequence<kYWordSets.size()>{});
        }
        if constexpr (kIsSha256) {
            // The second hash's block: eight words of digest, then the padding for 256 bits.
            for (std::size_t i = 0; i < kShaBlockWords; ++i) {
                again_.states.midstate[i % 8] = Vector::all(Hash::kInitial[i % 8]);
                again_.terms[i] = Vector::all(i == 8 ? 0x80000000U : i == 15 ? 256U : 0U);
            }
            again_.states.hoisted = block_.first_rounds(again_.states.midstate, again_.terms, 1);
            block_.hoist_schedule(again_.terms, reached_words(kDigestWords));
        }
    }

    void load_x(XGroup& x, const Seeds& seeds) {
        for (std::size_t i = 0; i < x.states.midstate.size(); ++i) {
            x.states.midstate[i] = head_word(seeds.states, i);
        }
        for (std::size_t i = 0; i < kShaBlockWords; ++i) {
            scratch_[i] = head_word(seeds.blocks, i) + digits(seeds, i);
        }
        if (task_.has_early_block) {
            hash_scratch(x.states.midstate);
            add(x.states.midstate, x.states.midstate, working_);
            read_second_block(scratch_.data(), seeds);
        } else if (task_.has_late_block) {
            read_second_block(x.late_block.data(), seeds);
        }
        x.states.hoisted = block_.first_rounds(x.states.midstate, scratch_, task_.first_y_word + 1);
        if (!task_.shares_schedule) {
            for (std::size_t i = 0; i < kShaBlockWords; ++i) {
                x.terms[i] = scratch_[i];
            }
            if constexpr (Block::kIsSha1) {
                Block::extend(x.terms);
            } else {
                block_.hoist_schedule(x.terms, reached_);
            }
        }
    }

    void load_y(YGroup& y, const Seeds& seeds) {
        const std::size_t live = task_.has_early_block ? kShaBlockWords : 0;
        y.lead = digits(seeds, live + task_.first_y_word);
        if (task_.shares_schedule) {
            read_second_block(y.terms.data(), seeds);
            Block::extend(y.terms);
            block_.add_constants(y.terms);
            return;
        }
        for (std::size_t i = 0; i < kShaBlockWords; ++i) {
            y.terms[i] = digits(seeds, live + i);
            if (task_.has_late_block) {
                y.late_block[i] = digits(seeds, kShaBlockWords + i);
            }
        }
        if constexpr (Block::kIsSha1) {
            Block::extend(y.terms);
        }
    }

    void spread_x(XGroup& to, const XGroup& from, std::size_t lane) const {
        spread(to.states.midstate, from.states.midstate, lane);
        spread(to.states.hoisted, from.states.hoisted, lane);
        if (!task_.shares_schedule) {
            spread(to.terms, from.terms, lane, 0, Block::kIsSha1 ? kRounds : kHoistedWords);
        }
        if (task_.has_late_block) {
            spread(to.late_block, from.late_block, lane);
        }
    }

    void spread_y(YGroup& to, const YGroup& from, std::size_t lane) const {
        to.lead = Vector::all(lane_of<Word>(from.lead, lane));
        if (task_.shares_schedule || Block::kIsSha1) {
            spread(to.terms, from.terms, lane, task_.first_y_word + 1);
        } else {
            spread(to.terms, from.terms, lane, 0, kShaBlockWords);
        }
        if (task_.has_late_block) {
            spread(to.late_block, from.late_block, lane);
        }
    }

    /// Returns a bit for each lane that passes. A block ends by adding its rounds' result to the state before
    /// it. That is put off until it is needed, so throughout, the state so far is `*before` + `working_`.
    [[gnu::always_inline]] std::uint32_t hash(const XGroup& x, const YGroup& y) {
        hash_live_block(x, y);
        const State* before = &x.states.midstate;
        if (task_.has_late_block) {
            before = &add(chained_, *before, working_);
            for (std::size_t i = 0; i < kShaBlockWords; ++i) {
                scratch_[i] = x.late_block[i] + y.late_block[i];
            }
            hash_scratch(chained_);
        }
        for (std::size_t block = 0; block < task_.tail_blocks; ++block) {
            before = &add(chained_, *before, working_);
            Block::constant_rounds(working_, chained_,
                                   static_cast<const Word*>(task_.tail_inputs) + block * kRounds);
        }
        if constexpr (kIsSha256) {
            if (task_.hashes_twice) {
                add(chained_, *before, working_);
                return hash_again();
            }
        }
        return test(*before);
    }

private:
    static constexpr std::uint32_t kDigestWords = 0xff;

    template <std::size_t... kIndex>
    void choose_schedule(std::index_sequence<kIndex...>) {
        constexpr std::array starts{&Block::template start_schedule<kYWordSets[kIndex]>...};
        constexpr std::array reached{reached_words(kYWordSets[kIndex])...};
        std::size_t set = 0;
        while ((task_.y_words & ~kYWordSets[set]) != 0) {
            ++set;
        }
        start_schedule_ = starts[set];
        reached_ = reached[set];
    }

    /// Word `i` of each lane's midstate or block. If the first and last lanes are of one message, all are.
    static Vector head_word(const std::array<const std::uint64_t*, kMostLanes>& heads, std::size_t i) {
        return heads[0] == heads[kLanes - 1]
                   ? Vector::all(static_cast<Word>(heads[0][i]))
                   : gather<Word, Vector>([&](std::size_t lane) { return heads[lane][i]; });
    }

    static Vector digits(const Seeds& seeds, std::size_t word) {
        return (seeds.digit_words >> word & 1) == 0
                   ? Vector{}
                   : gather<Word, Vector>([&](std::size_t lane) { return seeds.digits[word][lane]; });
    }

    void read_second_block(Vector* words, const Seeds& seeds) const {
        for (std::size_t i = 0; i < kShaBlockWords; ++i) {
            words[i] =
                Vector::all(static_cast<Word>(task_.second_block[i])) + digits(seeds, kShaBlockWords + i);
        }
    }

    template <std::size_t kSize>
    static void spread(std::array<Vector, kSize>& to, const std::array<Vector, kSize>& from, std::size_t lane,
                       std::size_t begin = 0, std::size_t end = kSize) {
        for (std::size_t i = begin; i < end; ++i) {
            to[i] = Vector::all(lane_of<Word>(from[i], lane));
        }
    }

    [[gnu::always_inline]] static const State& add(State& sum, const State& left, const State& right) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < sum.size(); ++i) {
            sum[i] = left[i] + right[i];
        }
        return sum;
    }

    /// Hashes the block in `scratch_` with nothing hoisted.
    void hash_scratch(const State& start) {
        Block::extend(scratch_);
        block_.add_constants(scratch_);
        Block::rounds(working_, start, 0, scratch_[0], scratch_);
    }

    [[gnu::always_inline]] void hash_live_block(const XGroup& x, const YGroup& y) {
        const std::size_t done = task_.first_y_word + 1;
        if (task_.shares_schedule) {
            Block::rounds(working_, x.states.hoisted, done, y.lead, y.terms);
        } else if constexpr (Block::kIsSha1) {
            block_.rounds_of_two(working_, x.states.hoisted, done, y.lead, x.terms, y.terms);
        } else {
            (block_.*start_schedule_)(x.terms, y.terms.data());
            block_.scheduled_rounds(working_, x.states.hoisted, done, y.lead);
        }
    }

    /// The second hash of double SHA-256. Its block is the first digest and constant padding, so it is
    /// treated as a live block: the padding is hoisted in `again_`, and the digest in `chained_` plays the
    /// part of y.
    std::uint32_t hash_again() {
        block_.template start_schedule<kDigestWords>(again_.terms, chained_.data());
        if (task_.probe == 7 &&
            !probe_passes(again_.states.midstate[7] + block_.last_word(again_.states.hoisted, chained_[0]))) {
            return 0;
        }
        block_.scheduled_rounds(working_, again_.states.hoisted, 1, chained_[0]);
        return test(again_.states.midstate);
    }

    [[gnu::always_inline]] bool probe_passes(const Vector& word) const {
        return ((word & probe_mask_) ^ probe_value_).any_zero();
    }

    [[gnu::always_inline]] std::uint32_t test(const State& before) const {
        return probe_passes(before[task_.probe] + working_[task_.probe]) ? passing_lanes(before) : 0;
    }

    [[gnu::noinline]] std::uint32_t passing_lanes(const State& before) const {
        Vector wrong{};
        for (std::size_t i = 0; i < before.size(); ++i) {
            const Vector masked = (before[i] + working_[i]) & Vector::all(static_cast<Word>(task_.mask[i]));
            wrong = wrong | (masked ^ Vector::all(static_cast<Word>(task_.value[i])));
        }
        std::uint32_t lanes = 0;
        for (std::size_t lane = 0; lane < kLanes; ++lane) {
            lanes |= lane_of<Word>(wrong, lane) == 0 ? 1U << lane : 0;
        }
        return lanes;
    }

    Block block_;
    State working_;
    State chained_;
    Vector probe_mask_;
    Vector probe_value_;
    Schedule scratch_;
    XGroup again_;
    ShaTask task_;
    void (Block::*start_schedule_)(const Schedule&, const Vector*) = nullptr;
    std::uint64_t reached_ = 0;
};

template <class Isa>
std::unique_ptr<ShaKernel> make_vector_kernel(HashKind hash) {
    return with_hash(hash, []<class Hash>(Hash) -> std::unique_ptr<ShaKernel> {
        // The state comes from the launch, so hashes with the same rounds share a kernel.
        if constexpr (std::is_base_of_v<Sha2<typename Hash::Word>, Hash>) {
            return std::make_unique<
                TiledKernel<VectorHasher<std::conditional_t<Hash::kWide, Sha512, Sha256>, Isa>>>();
        } else if constexpr (std::is_same_v<Hash, Sha1>) {
            return std::make_unique<TiledKernel<VectorHasher<Sha1, Isa>>>();
        } else {
            return nullptr;
        }
    });
}

}  // namespace noncegrid
