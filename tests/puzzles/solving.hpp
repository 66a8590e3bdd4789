// What the tests of several puzzles share.
#pragma once

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/subprocess.hpp"
#include "grid/frame.hpp"
#include "puzzles/puzzle.hpp"

namespace noncegrid::test {

/// The first solution from `start` on, by OpenSSL alone.
inline Solution solve(const Puzzle& puzzle, Index start = 0) {
    Verifier verifier(std::make_shared<const Job>(puzzle.job));
    for (Index index = start; index < start + 1'000'000; ++index) {
        if (auto solution = verifier.examine({index, 0}).solution) {
            return *solution;
        }
    }
    throw std::runtime_error("no solution among a million nonces");
}

inline Rendering solve_and_render(const Puzzle& puzzle, Index start = 0) {
    return puzzle.render(solve(puzzle, start));
}

inline std::string field(const Rendering& rendering, const std::string& name) {
    for (const Field& each : rendering.fields) {
        if (each.name == name) {
            return each.value;
        }
    }
    return "(no field " + name + ")";
}

/// The message of the `Expected` that `act` throws.
template <class Expected = InputError>
std::string complaint(const std::function<void()>& act) {
    try {
        act();
    } catch (const Expected& error) {
        return error.what();
    }
    return "(nothing was thrown)";
}

inline ProgramResult run_tool(const std::vector<std::string>& arguments, ByteView input = {}) {
    return run_program(arguments, input, 1 << 20);
}

/// The layout that job/free_length.cpp draws: each nonce costs one block, all x share its schedule, y starts
/// at word `first_y_word` of that block, and x and y together count to at least a billion.
inline void expect_fast_layout(const Puzzle& puzzle, unsigned first_y_word) {
    const Frame frame = make_frame(puzzle.job.messages, 0, 0, {});
    EXPECT_TRUE(frame.shares_schedule());
    EXPECT_EQ(frame.tail_blocks, 0U);
    EXPECT_EQ(std::countr_zero(frame.y.word_mask()), traits(frame.hash).block_words + first_y_word);
    EXPECT_GE(frame.y.size, 512U);
    EXPECT_GE(std::uint64_t{frame.x.size} * frame.y.size, 1U << 30);
}

}  // namespace noncegrid::test
