// What each operation of a Program means, and the running of its stages on the host.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "codegen/program.hpp"

namespace noncegrid {

template <class Word>
[[gnu::always_inline]] inline Word compute(Op op, Word a, Word b, Word c, unsigned bits) {
    switch (op) {
        case Op::add:
        case Op::add_by_imad:
            return a + b;
        case Op::parity:
            return a ^ b ^ c;
        case Op::choose:
            return (a & b) | (~a & c);
        case Op::majority:
            return (a & b) | (a & c) | (b & c);
        case Op::rotate:
        case Op::rotate_by_fp64:
            return a >> bits | a << (8 * sizeof(Word) - bits);
        case Op::shift:
        case Op::shift_by_fp64:
            return a >> bits;
        case Op::rotate_add:
        case Op::rotate_add_by_dp4a:
            return (a >> bits | a << (8 * sizeof(Word) - bits)) + b;
        case Op::mismatch:
            return (a ^ b) & c;
        case Op::either:
            return a | b;
        default:
            return a;
    }
}

/// Runs a program on `Lanes` independent sets of values at once.
template <class Word, std::size_t Lanes>
class Interpreter {
public:
    using Lane = std::array<Word, Lanes>;

    explicit Interpreter(const Program& program) : program_(program), values_(program.nodes.size()) {
        for (const NodeId id : program.stage(Stage::literal)) {
            values_[id].fill(static_cast<Word>(program.nodes[id].immediate));
        }
    }

    Lane& operator[](NodeId id) { return values_[id]; }

    /// `load(source, index, lanes)` fills in each input of the stage.
    template <class Load>
    void run(Stage stage, Load&& load) {
        for (const NodeId id : program_.stage(stage)) {
            if (const Node& node = program_.nodes[id]; node.op < Op::add) {
                load(node.op, static_cast<std::size_t>(node.immediate), values_[id]);
            } else {
                dispatch(node, values_[id], std::make_index_sequence<kArithmeticOps>());
            }
        }
    }

private:
    static constexpr auto kFirstArithmeticOp = static_cast<std::size_t>(Op::add);
    static constexpr std::size_t kArithmeticOps =
        static_cast<std::size_t>(Op::opaque) - kFirstArithmeticOp + 1;

    /// Each operation gets a loop of its own, which the compiler vectorises.
    template <std::size_t... Nth>
    void dispatch(const Node& node, Lane& result, std::index_sequence<Nth...> /*ops*/) {
        static constexpr std::array loops{&each_lane<static_cast<Op>(kFirstArithmeticOp + Nth)>...};
        loops[static_cast<std::size_t>(node.op) - kFirstArithmeticOp](
            result.data(), values_[node.operands[0]].data(), values_[node.operands[1]].data(),
            values_[node.operands[2]].data(), static_cast<unsigned>(node.immediate));
    }

    template <Op Which>
    __attribute__((no_sanitize("address", "undefined", "thread"))) static void each_lane(
        Word* __restrict result, const Word* a, const Word* b, const Word* c, unsigned bits) {
        for (std::size_t lane = 0; lane < Lanes; ++lane) {
            result[lane] = compute(Which, a[lane], b[lane], c[lane], bits);
        }
    }

    const Program& program_;
    std::vector<Lane> values_;
};

/// The host's part of a launch: the kernel's arguments, one for each of `program.job_values`.
std::vector<WideWord> compute_job_values(const Program& program, const Launch& launch);

/// Word `index` of a message's entry in the table of heads.
inline WideWord head_word(const Head& head, std::size_t index) {
    return index < job_inputs::kWindow ? head.state[index] : head.block[index - job_inputs::kWindow];
}

}  // namespace noncegrid
