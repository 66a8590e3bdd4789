#include "codegen/dataflow.hpp"

#include <algorithm>

#include "codegen/interpreter.hpp"

namespace noncegrid {
namespace {

/// A denormal double holds 53 bits, so two copies of a word must lose at least 11 of their 64.
constexpr unsigned kLeastFp64Rotation = 11;

Stage join(Stage a, Stage b) {
    const bool crossed = (a == Stage::x && b == Stage::y) || (a == Stage::y && b == Stage::x);
    return crossed ? Stage::xy : std::max(a, b);
}

Sum just(NodeId node) {
    return {{{node}}};
}

}  // namespace

Dataflow::Dataflow(unsigned word_bits, Tuning tuning) : word_bits_(word_bits), tuning_(std::move(tuning)) {
    if (word_bits != 32) {
        tuning_.fuse_rotate = tuning_.imad_adds = false;
        tuning_.fp64_schedule_shifts = 0;
    }
    literal(0);
}

NodeId Dataflow::intern(const Node& node) {
    const auto [entry, is_new] = known_.try_emplace(node, static_cast<NodeId>(nodes_.size()));
    if (is_new) {
        nodes_.push_back(node);
    }
    return entry->second;
}

NodeId Dataflow::make(Op op, std::array<NodeId, 3> operands, WideWord immediate) {
    Stage stage = Stage::literal;
    for (const NodeId operand : operands) {
        stage = join(stage, nodes_[operand].stage);
    }
    if (stage == Stage::literal) {
        const auto fold = [&]<class Word>(Word) -> WideWord {
            const auto word = [&](std::size_t i) { return static_cast<Word>(nodes_[operands[i]].immediate); };
            return compute(op, word(0), word(1), word(2), static_cast<unsigned>(immediate));
        };
        return total(literal(word_bits_ == 32 ? fold(std::uint32_t{}) : fold(std::uint64_t{})));
    }
    return intern(
        {op, stage == Stage::y && !tuning_.share_schedule ? Stage::xy : stage, operands, immediate});
}

Sum Dataflow::literal(WideWord word) {
    return just(intern({Op::literal, Stage::literal, {}, word}));
}

Sum Dataflow::input(Op source, Stage stage, std::size_t index) {
    const NodeId node = intern({source, stage, {}, index});
    if (tuning_.hoist || stage >= Stage::xy) {
        return just(node);
    }
    const NodeId zero = intern({Op::y_digits, Stage::y, {}, kUnusedDigitWord});
    return just(intern({Op::opaque, Stage::xy, {node, zero}, 0}));
}

Sum Dataflow::apply(Op op, const Sum& a, const Sum& b, const Sum& c) {
    return just(make(op, {total(a), total(b), total(c)}));
}

Dataflow::Regrouped Dataflow::regroup(const Sum& value, Op combine) {
    Regrouped groups;
    std::array<NodeId, kStages> by_stage{};
    const auto group = [&](Stage stage) -> NodeId& { return by_stage[static_cast<std::size_t>(stage)]; };
    const auto merge = [&](NodeId& into, NodeId node) {
        into = into == 0 || node == 0 ? into + node : make(combine, {into, node});
    };
    for (const Sum::Term& term : value.terms) {
        if (is_inner(term.node)) {
            groups.inner.push_back(term);
        } else {
            merge(group(nodes_[term.node].stage), term.node);
        }
    }
    // Constants ride along with y, whose values cost shared memory; those of x would cost registers.
    merge(group(Stage::job), group(Stage::literal));
    const bool with_y = group(Stage::y) != 0 && tuning_.share_schedule;
    merge(group(with_y ? Stage::y : Stage::x), group(Stage::job));
    for (const Stage stage : {Stage::x, Stage::y}) {
        if (group(stage) != 0) {
            groups.hoisted.push_back(group(stage));
        }
    }
    return groups;
}

NodeId Dataflow::total(const Sum& value) {
    if (value.terms.size() == 1 && value.terms[0].op == Op::add) {
        return value.terms[0].node;
    }
    auto [hoisted, terms] = regroup(value, Op::add);
    std::stable_partition(terms.begin(), terms.end(),
                          [](const Sum::Term& term) { return term.op == Op::add; });
    for (std::size_t i = 0; i < hoisted.size(); ++i) {
        terms.insert(terms.begin() + static_cast<std::ptrdiff_t>(i), {hoisted[i]});
    }
    NodeId sum = 0;
    for (const Sum::Term& term : terms) {
        if (term.op != Op::add) {
            sum = make(term.op, {term.node, sum}, term.rotation);
        } else if (sum == 0) {
            sum = term.node;
        } else {
            // IMAD takes one operand that is not a register, and the 1 is that operand.
            const bool in_registers = nodes_[sum].stage > Stage::job;
            sum = make(tuning_.imad_adds && in_registers ? Op::add_by_imad : Op::add, {term.node, sum});
        }
    }
    return sum;
}

Sum Dataflow::share(const Sum& value) {
    const Regrouped groups = regroup(value, Op::add);
    if (!groups.inner.empty()) {
        return just(total(value));
    }
    // x + y stays open: a later sum can then add to each part where that part is computed.
    Sum open;
    for (const NodeId node : groups.hoisted) {
        open.terms.push_back({node});
    }
    return open;
}

Sum Dataflow::parity(const Sum& a, const Sum& b, const Sum& c, const Sum& d) {
    auto [operands, inner] = regroup({{{total(a)}, {total(b)}, {total(c)}, {total(d)}}}, Op::parity);
    for (const Sum::Term& term : inner) {
        operands.push_back(term.node);
    }
    NodeId result = operands.empty() ? 0 : operands[0];
    for (std::size_t i = 1; i < operands.size(); i += 2) {
        result = make(Op::parity, {result, operands[i], i + 1 < operands.size() ? operands[i + 1] : 0});
    }
    return just(result);
}

Sum Dataflow::rotate_left(const Sum& value, unsigned bits) {
    return just(make(Op::rotate, {total(value)}, word_bits_ - bits));
}

Sum Dataflow::rotate_left_to_add(const Sum& value, unsigned bits) {
    const NodeId node = total(value);
    return tuning_.fuse_rotate && is_inner(node) ? Sum{{{node, Op::rotate_add, word_bits_ - bits}}}
                                                 : rotate_left(value, bits);
}

/// The u for which Σ(value) = rotr(u, outer), where `outer` is one of Σ's own rotations.
NodeId Dataflow::fused_sigma_input(NodeId value, Sigma shifts, unsigned outer, unsigned fp64_rotations) {
    std::array<NodeId, 3> operands{value};
    std::size_t count = 0;
    for (const unsigned bits : {shifts.first, shifts.second, shifts.third}) {
        if (bits != outer) {
            const Op op = count < fp64_rotations ? Op::rotate_by_fp64 : Op::rotate;
            operands[++count] = make(op, {value}, (bits + word_bits_ - outer) % word_bits_);
        }
    }
    return make(Op::parity, operands);
}

Sum Dataflow::sigma(const Sum& value, Sigma shifts) {
    using namespace round_style;
    const NodeId node = total(value);
    if (is_inner(node) && tuning_.fuse_rotate && !shifts.third_is_shift) {
        const unsigned style = hex_value(tuning_.round_styles[round_ % tuning_.round_styles.size()]);
        const bool of_e = shifts == Sha256::kOfE;
        const bool by_dp4a = of_e && (style & kDp4aEndsSigma1) != 0;
        const unsigned by_fp64 = (style & (of_e ? kFp64InSigma1 : kFp64InSigma0)) != 0 ? 2
                                 : !of_e && (style & kHalfFp64InSigma0) != 0           ? 1
                                                                                       : 0;
        const unsigned outer = by_dp4a || by_fp64 > 0 ? shifts.third : shifts.first;
        return {{{fused_sigma_input(node, shifts, outer, by_fp64),
                  by_dp4a ? Op::rotate_add_by_dp4a : Op::rotate_add, outer}}};
    }
    // σ1 takes the first three of the FP64 shifts, and σ0 the others.
    const unsigned wanted = is_inner(node) && shifts.third_is_shift ? tuning_.fp64_schedule_shifts : 0;
    unsigned left = shifts == Sha256::kOfNewWord ? wanted : wanted - std::min(wanted, 3U);
    const auto moved = [&](unsigned bits, bool is_shift) {
        const bool by_fp64 = left > 0 && (is_shift || bits >= kLeastFp64Rotation);
        left -= by_fp64 ? 1 : 0;
        const Op on_alu = is_shift ? Op::shift : Op::rotate;
        return make(!by_fp64 ? on_alu : is_shift ? Op::shift_by_fp64 : Op::rotate_by_fp64, {node}, bits);
    };
    return just(make(Op::parity, {moved(shifts.first, false), moved(shifts.second, false),
                                  moved(shifts.third, shifts.third_is_shift)}));
}

}  // namespace noncegrid
