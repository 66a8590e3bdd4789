// SHA-256 with the SHA extensions. A lane is a stream of its own; interleaving them hides each one's latency.
#include <utility>

#include "cpu/kernels/sha_ni.hpp"
#include "plan/hash_rounds.hpp"

namespace noncegrid {
namespace {

/// Streams that only run rounds need two registers each, and those with a schedule six.
constexpr std::size_t kStreams = 6;
constexpr std::size_t kScheduledStreams = 3;
/// One instruction runs a pair of rounds.
constexpr std::size_t kPairs = 32;

/// The instructions' order of the state: {f, e, b, a} and {h, g, d, c}.
struct State {
    Quad abef;
    Quad cdgh;

    State operator+(const State& other) const { return {abef + other.abef, cdgh + other.cdgh}; }
};

using Block = std::array<Quad, 4>;
using States = std::array<State, kStreams>;

alignas(16) constexpr auto kConstants = [] {
    std::array<std::uint32_t, Sha256::kRounds> constants{};
    for (std::size_t t = 0; t < constants.size(); ++t) {
        constants[t] = Sha256::constant(t);
    }
    return constants;
}();

Quad constants(std::size_t q) {
    return quad(_mm_load_si128(reinterpret_cast<const __m128i*>(&kConstants[4 * q])));
}

State to_state(const std::uint64_t* words) {
    return {pick(words, 5, 4, 1, 0), pick(words, 7, 6, 3, 2)};
}

/// Two rounds, on the two low words of `inputs`.
State run_pair(const State& state, Quad inputs) {
    return {quad(_mm_sha256rnds2_epu32(raw(state.cdgh), raw(state.abef), raw(inputs))), state.abef};
}

Quad high_pair(Quad inputs) {
    return quad(_mm_shuffle_epi32(raw(inputs), 0x0e));
}

/// The oldest terms of schedule quad q, from the four before it. Quad i is kept at w[i % 4].
Quad old_terms(const Block& w, std::size_t q) {
    return quad(_mm_sha256msg1_epu32(raw(w[q % 4]), raw(w[(q + 1) % 4])));
}

Quad next_quad(const Block& w, std::size_t q, Quad old) {
    const Quad middle = quad(_mm_alignr_epi8(raw(w[(q + 3) % 4]), raw(w[(q + 2) % 4]), 4));
    return quad(_mm_sha256msg2_epu32(raw(old + middle), raw(w[(q + 3) % 4])));
}

struct XLane {
    Block block;
    /// `old_terms` of quads 4 to 6, and all of quad 4: right as far as y doesn't reach them.
    std::array<Quad, 3> old;
    Quad fifth;
    Block late_block;
};

struct YLane {
    /// What y adds to a and e, if its first word ends the last hoisted pair: that round is linear in it.
    Quad lead;
    Block block;
    Block late_block;
    /// W + K, if the schedule is shared.
    std::array<Quad, 16> inputs;
};

/// Runs pairs kFrom to kTo of streams with their own schedules. `hoisted(stream, q, w)` gives schedule quad
/// q.
template <std::size_t kFrom, std::size_t kTo, class NextQuad>
[[gnu::always_inline]] inline void run_scheduled(std::array<State, kScheduledStreams>& states,
                                                 std::array<Block, kScheduledStreams>& blocks,
                                                 NextQuad next) {
#pragma GCC unroll 16
    for (std::size_t q = 0; q < 16; ++q) {
#pragma GCC unroll 8
        for (std::size_t s = 0; s < kScheduledStreams; ++s) {
            if (q >= 4) {
                blocks[s][q % 4] = next(s, q, blocks[s]);
            }
            const Quad inputs = blocks[s][q % 4] + constants(q);
            if (2 * q >= kFrom) {
                states[s] = run_pair(states[s], inputs);
            }
            if (2 * q + 1 >= kFrom && 2 * q + 1 < kTo) {
                states[s] = run_pair(states[s], high_pair(inputs));
            }
        }
    }
}

/// Runs pairs from kFrom on with schedules from memory: `inputs(stream)` points to W + K.
template <std::size_t kFrom, class Inputs>
[[gnu::always_inline]] inline void run_unscheduled(States& states, Inputs inputs) {
#pragma GCC unroll 32
    for (std::size_t pair = kFrom; pair < kPairs; ++pair) {
#pragma GCC unroll 8
        for (std::size_t s = 0; s < kStreams; ++s) {
            const auto* words = static_cast<const char*>(inputs(s)) + 8 * pair;
            states[s] = run_pair(states[s], quad(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(words))));
        }
    }
}

/// Hashes a block in every stream, with nothing hoisted. `start(stream)` and `block(stream)` give its input.
template <std::size_t kTo = kPairs, class Start, class BlockOf>
[[gnu::noinline, gnu::flatten]] void hash_blocks(States& out, Start start, BlockOf block) {
    for (std::size_t first = 0; first < kStreams; first += kScheduledStreams) {
        std::array<State, kScheduledStreams> states;
        std::array<Block, kScheduledStreams> blocks;
#pragma GCC unroll 8
        for (std::size_t s = 0; s < kScheduledStreams; ++s) {
            states[s] = start(first + s);
            blocks[s] = block(first + s);
        }
        run_scheduled<0, kTo>(states, blocks, [](std::size_t, std::size_t q, const Block& w) {
            return next_quad(w, q, old_terms(w, q));
        });
#pragma GCC unroll 8
        for (std::size_t s = 0; s < kScheduledStreams; ++s) {
            out[first + s] = states[s];
        }
    }
}

class Sha256Hasher {
public:
    static constexpr std::size_t kLanes = kStreams;
    struct XGroup {
        XStates<States> states;
        std::array<XLane, kLanes> lanes;
        /// An odd number of cache lines spreads a tile over all the cache's sets.
        Block padding;
    };
    using YGroup = std::array<YLane, kLanes>;

    void begin(const KernelTask& task) {
        task_ = task;
        hoisted_pairs_ = (task.first_y_word + 1) / 2;
        hash_live_block_ = choose_live_block(std::make_index_sequence<kBlockWords / 2 + 1>{});
        mask_ = to_state(task.mask.data());
        value_ = to_state(task.value.data());
        probe_half_ = task.probe % 4 < 2 ? &State::abef : &State::cdgh;
        // The other lanes of that half get a value that nothing masked can equal.
        probe_mask_ = Quad{};
        probe_value_ = ~Quad{};
        const std::size_t lane = (task.probe < 4 ? 3 : 1) - task.probe % 2;
        probe_mask_[lane] = (mask_.*probe_half_)[lane];
        probe_value_[lane] = (value_.*probe_half_)[lane];
    }

    void load_x(XGroup& x, const Seeds& seeds) {
        for (std::size_t s = 0; s < kLanes; ++s) {
            x.states.midstate[s] = to_state(seeds.states[s]);
            x.lanes[s].block = read_block(seeds.blocks[s], seeds, s, 0);
        }
        if (task_.has_early_block) {
            hash_blocks(
                working_, [&](std::size_t s) { return x.states.midstate[s]; },
                [&](std::size_t s) { return x.lanes[s].block; });
        }
        for (std::size_t s = 0; s < kLanes; ++s) {
            XLane& lane = x.lanes[s];
            if (task_.has_early_block) {
                x.states.midstate[s] = x.states.midstate[s] + working_[s];
                lane.block = read_block(task_.second_block.data(), seeds, s, 1);
            } else if (task_.has_late_block) {
                lane.late_block = read_block(task_.second_block.data(), seeds, s, 1);
            }
            hoist(lane, x.states.midstate[s], x.states.hoisted[s]);
        }
    }

    void load_y(YGroup& y, const Seeds& seeds) const {
        constexpr std::array<std::uint64_t, kBlockWords> blank{};
        const std::size_t live = task_.has_early_block ? 1 : 0;
        for (std::size_t s = 0; s < kLanes; ++s) {
            const auto word =
                static_cast<std::uint32_t>(seeds.digits[live * kBlockWords + task_.first_y_word][s]);
            y[s].lead = task_.first_y_word % 2 == 1 ? Quad{0, word, 0, word} : Quad{};
            if (task_.shares_schedule) {
                Block w = read_block(task_.second_block.data(), seeds, s, 1);
#pragma GCC unroll 16
                for (std::size_t q = 0; q < 16; ++q) {
                    w[q % 4] = q < 4 ? w[q] : next_quad(w, q, old_terms(w, q));
                    y[s].inputs[q] = w[q % 4] + constants(q);
                }
            } else {
                y[s].block = read_block(blank.data(), seeds, s, live);
                y[s].late_block = read_block(blank.data(), seeds, s, 1);
            }
        }
    }

    static void spread_x(XGroup& to, const XGroup& from, std::size_t lane) {
        to.states.midstate.fill(from.states.midstate[lane]);
        to.states.hoisted.fill(from.states.hoisted[lane]);
        to.lanes.fill(from.lanes[lane]);
    }

    void spread_y(YGroup& to, const YGroup& from, std::size_t lane) const {
        for (std::size_t s = 0; s < (task_.shares_schedule ? 1 : kLanes); ++s) {
            to[s] = from[lane];
        }
    }

    /// Returns a bit for each lane that passes.
    std::uint32_t hash(const XGroup& x, const YGroup& y) {
        hash_live_block_(working_, x, y);
        if (!task_.has_late_block && task_.tail_blocks == 0 && !task_.hashes_twice) {
            return test([&](std::size_t s) -> const State& { return x.states.midstate[s]; });
        }
        for (std::size_t s = 0; s < kLanes; ++s) {
            chained_[s] = x.states.midstate[s] + working_[s];
        }
        if (task_.has_late_block) {
            hash_late_block(x, y);
        }
        if (task_.tail_blocks > 0) {
            hash_tail();
        }
        if (task_.hashes_twice) {
            return hash_again();
        }
        working_ = {};
        return test([&](std::size_t s) -> const State& { return chained_[s]; });
    }

private:
    using LiveBlock = void (*)(States&, const XGroup&, const YGroup&);

    /// `block` plus the digits that lie in the window's block `place`.
    static Block read_block(const std::uint64_t* block, const Seeds& seeds, std::size_t lane,
                            std::size_t place) {
        Block words;
#pragma GCC unroll 4
        for (std::size_t q = 0; q < 4; ++q) {
            words[q] = block_quad(block, q) + digit_quad(seeds, lane, 4 * place + q);
        }
        return words;
    }

    void hoist(XLane& lane, State state, State& hoisted) const {
        for (std::size_t pair = 0; pair < hoisted_pairs_; ++pair) {
            const Quad inputs = lane.block[pair / 2] + constants(pair / 2);
            state = run_pair(state, pair % 2 == 0 ? inputs : high_pair(inputs));
        }
        hoisted = state;
        if (!task_.shares_schedule) {
            lane.old = {old_terms(lane.block, 4), old_terms(lane.block, 5), old_terms(lane.block, 6)};
            lane.fifth = next_quad(lane.block, 4, lane.old[0]);
        }
    }

    /// With kOneY, all streams take lane 0 of y, so that each pair's inputs are loaded once.
    template <std::size_t kHoistedPairs, bool kOneY>
    [[gnu::flatten]] static void shared_schedule(States& out, const XGroup& x, const YGroup& y) {
        States states;
#pragma GCC unroll 8
        for (std::size_t s = 0; s < kLanes; ++s) {
            states[s] = {x.states.hoisted[s].abef + y[kOneY ? 0 : s].lead, x.states.hoisted[s].cdgh};
        }
        run_unscheduled<kHoistedPairs>(
            states, [&](std::size_t s) -> const void* { return &y[kOneY ? 0 : s].inputs; });
#pragma GCC unroll 8
        for (std::size_t s = 0; s < kLanes; ++s) {
            out[s] = states[s];
        }
    }

    /// Words 16 to 19 don't depend on word 13, so with kOnlyWord13 they are hoisted too.
    template <std::size_t kHoistedPairs, bool kOnlyWord13 = false>
    [[gnu::flatten]] static void own_schedule(States& out, const XGroup& x, const YGroup& y) {
        constexpr std::size_t fixed_words = kHoistedPairs == 0 ? 0 : 2 * kHoistedPairs - 1;
        for (std::size_t first = 0; first < kLanes; first += kScheduledStreams) {
            std::array<State, kScheduledStreams> states;
            std::array<Block, kScheduledStreams> blocks;
#pragma GCC unroll 8
            for (std::size_t s = 0; s < kScheduledStreams; ++s) {
                const XLane& lane = x.lanes[first + s];
                const State& hoisted = x.states.hoisted[first + s];
                states[s] = {hoisted.abef + y[first + s].lead, hoisted.cdgh};
#pragma GCC unroll 4
                for (std::size_t q = 0; q < 4; ++q) {
                    blocks[s][q] =
                        4 * q + 4 <= fixed_words ? lane.block[q] : lane.block[q] + y[first + s].block[q];
                }
            }
            run_scheduled<kHoistedPairs, kPairs>(
                states, blocks, [&](std::size_t s, std::size_t q, const Block& w) {
                    const XLane& lane = x.lanes[first + s];
                    if (kOnlyWord13 && q == 4) {
                        return lane.fifth;
                    }
                    return next_quad(w, q, 4 * (q - 3) < fixed_words ? lane.old[q - 4] : old_terms(w, q));
                });
#pragma GCC unroll 8
            for (std::size_t s = 0; s < kScheduledStreams; ++s) {
                out[first + s] = states[s];
            }
        }
    }

    template <std::size_t... kHoistedPairs>
    LiveBlock choose_live_block(std::index_sequence<kHoistedPairs...>) const {
        if (task_.shares_schedule) {
            return task_.x_across_lanes
                       ? std::array{&shared_schedule<kHoistedPairs, true>...}[hoisted_pairs_]
                       : std::array{&shared_schedule<kHoistedPairs, false>...}[hoisted_pairs_];
        }
        return task_.y_words == 1 << 13 ? &own_schedule<7, true>
                                        : std::array{&own_schedule<kHoistedPairs>...}[hoisted_pairs_];
    }

    void chain() {
        for (std::size_t s = 0; s < kLanes; ++s) {
            chained_[s] = chained_[s] + working_[s];
        }
    }

    void hash_late_block(const XGroup& x, const YGroup& y) {
        const auto block = [&](std::size_t s) {
            const Block& xs = x.lanes[s].late_block;
            const Block& ys = y[s].late_block;
            return Block{xs[0] + ys[0], xs[1] + ys[1], xs[2] + ys[2], xs[3] + ys[3]};
        };
        hash_blocks(
            working_, [&](std::size_t s) { return chained_[s]; }, block);
        chain();
    }

    [[gnu::noinline, gnu::flatten]] void hash_tail() {
        const auto* inputs = static_cast<const std::uint32_t*>(task_.tail_inputs);
        for (std::size_t block = 0; block < task_.tail_blocks; ++block, inputs += Sha256::kRounds) {
            States states = chained_;
            run_unscheduled<0>(states, [&](std::size_t) -> const void* { return inputs; });
#pragma GCC unroll 8
            for (std::size_t s = 0; s < kLanes; ++s) {
                chained_[s] = chained_[s] + states[s];
            }
        }
    }

    std::uint32_t hash_again() {
        const auto start = [&](std::size_t) -> const State& { return initial_; };
        const auto block = [&](std::size_t s) {
            const __m128i abef = raw(chained_[s].abef);
            const __m128i cdgh = raw(chained_[s].cdgh);
            return Block{quad(_mm_shuffle_epi32(_mm_unpackhi_epi64(abef, cdgh), 0xb1)),
                         quad(_mm_shuffle_epi32(_mm_unpacklo_epi64(abef, cdgh), 0xb1)),
                         Quad{0x80000000, 0, 0, 0}, Quad{0, 0, 0, 256}};
        };
        if (probe_half_ == &State::cdgh) {
            // The last pair only moves abef to cdgh.
            hash_blocks<kPairs - 1>(working_, start, block);
            if (!probe_passes([&](std::size_t s) { return initial_.cdgh + working_[s].abef; })) {
                return 0;
            }
        }
        hash_blocks(working_, start, block);
        return test(start);
    }

    template <class Half>
    [[gnu::always_inline]] bool probe_passes(Half half) const {
        Quad any{};
#pragma GCC unroll 8
        for (std::size_t s = 0; s < kLanes; ++s) {
            any |= reinterpret_cast<Quad>((half(s) & probe_mask_) == probe_value_);
        }
        return !is_zero(any);
    }

    /// The digest of a stream is `before(stream)` + `working_[stream]`.
    template <class Before>
    [[gnu::always_inline]] std::uint32_t test(Before before) const {
        if (!probe_passes([&](std::size_t s) { return before(s).*probe_half_ + working_[s].*probe_half_; })) {
            return 0;
        }
        std::uint32_t lanes = 0;
        for (std::size_t s = 0; s < kLanes; ++s) {
            const State digest = before(s) + working_[s];
            const Quad wrong =
                ((digest.abef & mask_.abef) ^ value_.abef) | ((digest.cdgh & mask_.cdgh) ^ value_.cdgh);
            lanes |= is_zero(wrong) ? 1U << s : 0;
        }
        return lanes;
    }

    KernelTask task_;
    std::size_t hoisted_pairs_ = 0;
    LiveBlock hash_live_block_ = nullptr;
    State initial_{Quad{Sha256::initial(5), Sha256::initial(4), Sha256::initial(1), Sha256::initial(0)},
                   Quad{Sha256::initial(7), Sha256::initial(6), Sha256::initial(3), Sha256::initial(2)}};
    State mask_{};
    State value_{};
    Quad State::*probe_half_ = &State::abef;
    Quad probe_mask_{};
    Quad probe_value_{};
    States working_{};
    States chained_{};
};

}  // namespace

std::unique_ptr<Kernel> make_sha_ni_sha256_kernel() {
    return std::make_unique<TiledKernel<Sha256Hasher>>();
}

}  // namespace noncegrid
