// The work of a vector kernel that depends on x alone or on y alone. kernel.hpp explains the terms.
#pragma once

#include "cpu/sha/vector_block.hpp"

namespace noncegrid {

/// The base of a hasher for TiledKernel, which adds the work for each pair of x and y.
template <class Hash, class Isa>
class VectorLoader {
public:
    using Block = VectorBlock<Hash, Isa>;
    using Word = typename Block::Word;
    using Vector = typename Block::Vector;
    using State = typename Block::State;
    using Schedule = typename Block::Schedule;
    using Words = std::array<Vector, kShaBlockWords>;
    static constexpr std::size_t kRounds = Hash::kSteps;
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
        /// What y's digits add to the input of the last hoisted round.
        Vector lead;
        /// W + K if the schedule is shared; otherwise y's share of the block, or for SHA-1 of its schedule.
        Schedule terms;
        Words late_block;
    };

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
        x.states.hoisted = block_.first_rounds(x.states.midstate, scratch_, hoisted_rounds_);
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
        y.lead = hoisted_rounds_ > task_.first_y_word ? digits(seeds, live + task_.first_y_word) : Vector{};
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
            spread(to.terms, from.terms, lane, hoisted_rounds_);
        } else {
            spread(to.terms, from.terms, lane, 0, kShaBlockWords);
        }
        if (task_.has_late_block) {
            spread(to.late_block, from.late_block, lane);
        }
    }

protected:
    /// `hoisted_rounds` are run once for each x. Only the last of them may take in digits of y.
    void begin(const ShaTask& task, std::size_t hoisted_rounds) {
        task_ = task;
        hoisted_rounds_ = hoisted_rounds;
        reached_ = kReachedWords[set_of(task.y_words)];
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

    Block block_;
    State working_;
    Schedule scratch_;
    ShaTask task_;
    std::size_t hoisted_rounds_ = 0;

private:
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

    std::uint64_t reached_ = 0;
};

}  // namespace noncegrid
