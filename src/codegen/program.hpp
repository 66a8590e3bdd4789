// A hash as straight-line code, sorted by how often each part must run.
#pragma once

#include <array>
#include <vector>

#include "codegen/shape.hpp"
#include "grid/tuning.hpp"

namespace noncegrid {

/// When a value is computed. `loop` is the body for each tail block, and `finish` follows it.
enum class Stage : std::uint8_t { literal, job, x, y, xy, loop, finish };
inline constexpr std::size_t kStages = 7;

enum class Op : std::uint8_t {
    literal,
    // Inputs. The immediate says which word.
    job_input,
    head,
    x_digits,
    y_digits,
    loop_state,
    loop_round_input,
    // Arithmetic. The immediate is a shift.
    add,
    add_by_imad,
    parity,
    choose,
    majority,
    rotate,
    rotate_by_fp64,
    shift,
    shift_by_fp64,
    /// rotr(a, n) + b
    rotate_add,
    /// rotl(a, 7) + b
    rotate_add_by_dp4a,
    /// (a ^ b) & c
    mismatch,
    /// a | b
    either,
    /// a + b, where b is a zero that only the generator knows of: the compiler can't hoist what follows.
    opaque,
};

using NodeId = std::uint32_t;

/// Node 0 is the literal 0, and fills the operands that an operation doesn't use.
struct Node {
    Op op;
    Stage stage;
    std::array<NodeId, 3> operands;
    WideWord immediate;

    friend auto operator<=>(const Node&, const Node&) = default;
};

/// Where `job_input` finds each of a launch's words.
namespace job_inputs {
inline constexpr std::size_t kState = 0;
inline constexpr std::size_t kWindow = 8;
inline constexpr std::size_t kMask = 40;
inline constexpr std::size_t kValue = 48;
/// W + K of a tail of one block.
inline constexpr std::size_t kTail = 56;
}  // namespace job_inputs

/// The words of digits: the window's, and one more that is always zero.
inline constexpr std::size_t kUnusedDigitWord = kMaxWindowBlocks * kBlockWords;

/// A message's `head` words: its midstate, then its first block.
inline constexpr std::size_t kHeadWords = 24;

struct Program {
    Shape shape;
    std::vector<Node> nodes;
    /// The nodes that each stage computes, in order.
    std::array<std::vector<NodeId>, kStages> steps;

    /// Values that later stages read, in order of first use: kernel arguments, a thread's registers, and a
    /// row of shared memory.
    std::vector<NodeId> job_values;
    std::vector<NodeId> x_values;
    std::vector<NodeId> row_values;

    /// With a looped tail: the state that enters the loop, and the state after one pass.
    std::vector<NodeId> loop_entry;
    std::vector<NodeId> loop_exit;
    /// Zero for a hit.
    NodeId miss = 0;

    const std::vector<NodeId>& stage(Stage which) const { return steps[static_cast<std::size_t>(which)]; }
};

Program build_program(const Shape& shape, const Tuning& tuning);

/// Machine instructions for each hash, by the pipe that runs them.
struct InstructionCount {
    std::size_t alu = 0;
    std::size_t fma = 0;
    std::size_t fp64 = 0;
};

InstructionCount count_instructions(const Program& program, std::size_t tail_blocks);

/// A row's size in words, padded for 128-bit loads.
std::size_t row_words(const Program& program);
/// The rows of a tile: as many as the tuning asks for and the shared memory of every GPU holds.
unsigned tile_rows(const Program& program, const Tuning& tuning);

}  // namespace noncegrid
