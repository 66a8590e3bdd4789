// A hash as a graph of operations on words. Each node is tagged with what it depends on.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

#include "hashes/hash_kind.hpp"
#include "hashes/operations.hpp"

namespace noncegrid {

/// What a value depends on, and so how often it is computed: never, for each launch, for each constant block
/// after the window, for each x, for each y, or for each hash.
enum class Stage : std::uint8_t { literal, job, tail_block, x, y, xy };
inline constexpr std::size_t kStages = 6;

/// The comments call a node's operands a, b and c, and its immediate n.
enum class Op : std::uint8_t {
    literal,

    // Inputs: word n of…
    midstate,
    window,
    tail,
    /// The links' blocks, one after another.
    link,
    filter_mask,
    filter_value,
    /// What an axis's digits add to the window. One more word after the window is always zero.
    x_digits,
    y_digits,

    add,
    /// Any bitwise function of a, b and c; n is its truth table.
    logic,
    /// The filter: (a ^ b) & c, and a | b. They are not `logic`, since CUDA 13.0 crashes on a comparison of
    /// that.
    mismatch,
    either,
    /// To the right, by n.
    rotate,
    shift,
    /// n holds a SigmaUse.
    sigma,
    /// rotr(a, n) + b
    rotate_add,
    /// a + b, where b is a zero that only the generator knows of: the compiler can't hoist what follows.
    opaque,
    copy,

    // A loop is its variables, its start, its body, its assignments and its end. Operands that carry no value
    // tie these together, so that all are kept if one is needed.
    /// It starts as a.
    variable,
    /// A pass for each of the graph's round constants in a run; n holds a Passes.
    round_loop,
    /// A pass for each block of the tail.
    tail_loop,
    /// That of the present pass of loop a.
    round_constant,
    /// Variable a becomes b.
    assign,
    /// Of loop b.
    loop_end,
};

constexpr bool is_input(Op op) {
    return op > Op::literal && op < Op::add;
}

struct SigmaUse {
    std::uint8_t first;
    std::uint8_t second;
    std::uint8_t third;
    std::uint8_t third_is_shift;
    std::uint32_t round;

    Sigma shifts() const { return {first, second, third, third_is_shift != 0}; }
};

struct Passes {
    std::uint32_t first;
    std::uint32_t end;
};

/// Which of a processor's units a back end wants an operation on. It never changes the value.
enum class Unit : std::uint8_t { integer, multiplier, fp64 };

using NodeId = std::uint32_t;

struct Node {
    Op op;
    Stage stage;
    /// Node 0 is the literal 0, and fills the places that an operation doesn't use.
    std::array<NodeId, 3> operands;
    WideWord immediate;
    Unit unit = Unit::integer;

    template <class Meaning>
    Meaning immediate_as() const {
        return std::bit_cast<Meaning>(immediate);
    }

    friend auto operator<=>(const Node&, const Node&) = default;
};

struct Graph {
    HashKind hash;
    /// Each comes after its operands.
    std::vector<Node> nodes;
    std::vector<NodeId> results;
    std::vector<WideWord> round_constants;
};

/// The value of an operation from `add` to `copy`.
template <class Word>
[[gnu::always_inline]] inline Word compute(Op op, Word a, Word b, Word c, WideWord immediate) {
    const auto bits = static_cast<unsigned>(immediate);
    const auto entry = [&](unsigned row) { return Word{0} - (bits >> row & 1); };
    const auto by_c = [&](unsigned row) { return kChoose(c, entry(row + 1), entry(row)); };
    switch (op) {
        case Op::add:
            return a + b;
        case Op::logic:
            return kChoose(a, kChoose(b, by_c(6), by_c(4)), kChoose(b, by_c(2), by_c(0)));
        case Op::mismatch:
            return (a ^ b) & c;
        case Op::either:
            return a | b;
        case Op::rotate:
            return a >> bits | a << (8 * sizeof(Word) - bits);
        case Op::shift:
            return a >> bits;
        case Op::sigma:
            return PlainOps<Word>::sigma(a, std::bit_cast<SigmaUse>(immediate).shifts());
        case Op::rotate_add:
            return (a >> bits | a << (8 * sizeof(Word) - bits)) + b;
        default:
            return a;
    }
}

}  // namespace noncegrid
