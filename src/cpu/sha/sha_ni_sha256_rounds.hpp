// SHA-256's rounds and schedule with the SHA extensions. One instruction must wait for the one before it in
// the same hash, so several independent hashes, called streams, are interleaved. A quad is four words of a
// schedule.
#pragma once

#include <utility>

#include "cpu/sha/sha_ni.hpp"
#include "hashes/sha2.hpp"

namespace noncegrid::sha_ni_sha256 {

inline constexpr std::size_t kStreams = 6;
/// One instruction runs a pair of rounds.
inline constexpr std::size_t kPairs = 32;
inline constexpr std::size_t kQuads = 16;

/// The instructions' order of the state: {f, e, b, a} and {h, g, d, c}.
struct State {
    Quad abef;
    Quad cdgh;

    [[gnu::always_inline]] State operator+(const State& other) const {
        return {abef + other.abef, cdgh + other.cdgh};
    }
};

using States = std::array<State, kStreams>;
/// A message block, and then the last four quads of its schedule: quad q is kept at [q % 4].
using Window = std::array<Quad, 4>;
/// W + K for every round.
using Inputs = std::array<Quad, kQuads>;
using GroupInputs = std::array<Inputs, kStreams>;

alignas(16) constexpr auto kConstants = Sha256::constants();

[[gnu::always_inline]] inline Quad constants(std::size_t q) {
    return quad(_mm_load_si128(reinterpret_cast<const __m128i*>(&kConstants[4 * q])));
}

[[gnu::always_inline]] inline State to_state(const std::uint64_t* words) {
    return {pick(words, 5, 4, 1, 0), pick(words, 7, 6, 3, 2)};
}

/// Two rounds, on the two low words of `inputs`.
[[gnu::always_inline]] inline State run_pair(const State& state, Quad inputs) {
    return {quad(_mm_sha256rnds2_epu32(raw(state.cdgh), raw(state.abef), raw(inputs))), state.abef};
}

/// A pair's inputs from W + K in memory.
[[gnu::always_inline]] inline Quad load_pair(const void* inputs, std::size_t pair) {
    return quad(
        _mm_loadl_epi64(reinterpret_cast<const __m128i*>(static_cast<const char*>(inputs) + 8 * pair)));
}

/// The part of schedule quad q that comes from the oldest words: W[t - 16] + σ0(W[t - 15]) for each of its t.
[[gnu::always_inline]] inline Quad old_terms(const Window& w, std::size_t q) {
    return quad(_mm_sha256msg1_epu32(raw(w[q % 4]), raw(w[(q + 1) % 4])));
}

/// Schedule quad q, given its `old_terms`.
[[gnu::always_inline]] inline Quad next_quad(const Window& w, std::size_t q, Quad old) {
    const Quad middle = quad(_mm_alignr_epi8(raw(w[(q + 3) % 4]), raw(w[(q + 2) % 4]), 4));
    return quad(_mm_sha256msg2_epu32(raw(old + middle), raw(w[(q + 3) % 4])));
}

/// Makes W + K for all the rounds of the block `w`.
[[gnu::always_inline]] inline void expand(Inputs& inputs, Window w) {
#pragma GCC unroll 16
    for (std::size_t q = 0; q < kQuads; ++q) {
        w[q % 4] = q < 4 ? w[q] : next_quad(w, q, old_terms(w, q));
        inputs[q] = w[q % 4] + constants(q);
    }
}

/// Runs the pairs from kFrom on. `inputs(stream)` points to W + K.
template <std::size_t kFrom, class InputsOf>
[[gnu::always_inline]] inline void run_rounds(States& states, InputsOf inputs) {
#pragma GCC unroll 32
    for (std::size_t pair = kFrom; pair < kPairs; ++pair) {
#pragma GCC unroll 8
        for (std::size_t s = 0; s < kStreams; ++s) {
            states[s] = run_pair(states[s], load_pair(inputs(s), pair));
        }
    }
}

/// A loop that is sure to be unrolled. Clang gives up on an ordinary one as long as that of `run_and_expand`.
template <class Step, std::size_t... kNumber>
[[gnu::always_inline]] inline void for_each_constant(std::index_sequence<kNumber...>, Step step) {
    (step(kNumber), ...);
}

/// Runs one group's pairs of rounds from kFrom on, and between them makes the schedules of the next group, so
/// that neither waits for the other. It works on three streams of rounds and two of schedules at a time,
/// which fill the registers and hide both latencies.
///
/// `start(stream)` gives a state and `finish(stream, state)` takes it back. For the next group,
/// `block(stream)` gives the message, and `extend(stream, q, window)` gives schedule quad q.
template <std::size_t kFrom, class Start, class Finish, class BlockOf, class Extend>
[[gnu::always_inline]] inline void run_and_expand(const GroupInputs& inputs, Start start, Finish finish,
                                                  GroupInputs& next_inputs, BlockOf block, Extend extend) {
    constexpr std::size_t running = 3;
    constexpr std::size_t expanding = 2;
    constexpr std::size_t pairs = kPairs - kFrom;
    constexpr std::size_t quads = kQuads - 4;
    std::array<State, running> states;
    std::array<Window, expanding> windows;

    // Steps 0, 1 and 2 are the first pair of streams 0, 1 and 2, steps 3 to 5 their second pair, and so on.
    // Streams 3 to 5 follow when those are done. `expand_quad` counts in the same way, two streams at a time.
    const auto run = [&](std::size_t step) __attribute__((always_inline)) {
        State& state = states[step % running];
        const std::size_t stream = step / (running * pairs) * running + step % running;
        const std::size_t pair = kFrom + step / running % pairs;
        state = run_pair(pair == kFrom ? start(stream) : state, load_pair(&inputs[stream], pair));
        if (pair + 1 == kPairs) {
            finish(stream, state);
        }
    };
    const auto expand_quad = [&](std::size_t step) __attribute__((always_inline)) {
        Window& w = windows[step % expanding];
        const std::size_t stream = step / (expanding * quads) * expanding + step % expanding;
        const std::size_t q = 4 + step / expanding % quads;
        if (q == 4) {
            w = block(stream);
#pragma GCC unroll 4
            for (std::size_t early = kFrom / 2; early < 4; ++early) {
                next_inputs[stream][early] = w[early] + constants(early);
            }
        }
        w[q % 4] = extend(stream, q, w);
        next_inputs[stream][q] = w[q % 4] + constants(q);
    };
    for_each_constant(
        std::make_index_sequence<kStreams * pairs>{}, [&](std::size_t step) __attribute__((always_inline)) {
            run(step);
            // Spreads the schedule's steps evenly among the rounds': with kFrom = 0, 72 among 192.
            if (step * quads / pairs != (step + 1) * quads / pairs) {
                expand_quad(step * quads / pairs);
            }
        });
}

}  // namespace noncegrid::sha_ni_sha256
