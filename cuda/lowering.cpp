#include "cuda/lowering.hpp"

#include <algorithm>
#include <cassert>

#include "codegen/record.hpp"
#include "hashes/sha2.hpp"

namespace noncegrid {
namespace {

/// To rotate, the FP64 unit shifts two copies of a word. What is left of their 64 bits must fit a
/// double's 53.
constexpr unsigned kLeastFp64Rotation = 11;
/// Below the 48 KiB that every GPU gives a block.
constexpr std::size_t kSharedBytes = 46 << 10;
constexpr std::size_t kTileBytes = 40 << 10;

/// Moves operand `order[i]` of a `logic` to place i, and changes its truth table to give the same results.
void reorder(Node& logic, std::span<const std::size_t> order) {
    // The truth tables of the functions that return their first, second or third operand.
    constexpr std::array<WideWord, 3> of_place{0xf0, 0xcc, 0xaa};
    const std::array operands = logic.operands;
    std::array<WideWord, 3> columns{};
    for (std::size_t place = 0; place < order.size(); ++place) {
        logic.operands[place] = operands[order[place]];
        columns[order[place]] = of_place[place];
    }
    logic.immediate = compute(Op::logic, columns[0], columns[1], columns[2], logic.immediate) & 0xff;
}

class Lowering {
public:
    Lowering(const Program& program, const Tuning& tuning)
        : from_(program),
          tuning_(tuning),
          bits_(static_cast<unsigned>(8 * traits(program.graph().hash).word_bytes)),
          is_bitwise_(program.is_bitwise()) {}

    Graph run() {
        Graph graph = from_.graph();
        for (NodeId id = 0; id < graph.nodes.size(); ++id) {
            places_.push_back(id == 0 || from_.uses(id) > 0 ? lower_node(id) : 0);
        }
        graph.nodes = std::move(nodes_);
        for (NodeId& result : graph.results) {
            result = places_[result];
        }
        return graph;
    }

private:
    NodeId append(Node node) {
        if (node.op == Op::logic && node.stage == Stage::xy && !is_bitwise_) {
            reorder(node, nth_order(node.operands.size(), tuning_.logic_order));
        }
        nodes_.push_back(node);
        return static_cast<NodeId>(nodes_.size() - 1);
    }

    /// Whether a node is worth special instructions: it runs for each hash, and has 32 bits. None of them
    /// helps with 64 bits, where an addition carries and a rotation is two instructions.
    bool is_hot(NodeId node) const { return bits_ == 32 && nodes_[node].stage == Stage::xy; }

    NodeId lower_node(NodeId id) {
        Node node = from_[id];
        for (NodeId& operand : node.operands) {
            operand = operand == 0 ? 0 : places_[operand];
        }
        if (node.op == Op::sigma) {
            return lower_sigma(node);
        }
        if (node.op == Op::add && node.stage == Stage::xy && bits_ == 32) {
            return lower_add(node, from_[id]);
        }
        if (node.op == Op::logic && node.stage == Stage::xy && is_bitwise_) {
            align_with_last_logic(node);
        }
        return append(node);
    }

    NodeId lower_add(Node add, const Node& original) {
        // A rotation that only this addition reads merges with it into one LEA.HI.
        for (const std::size_t i : {0, 1}) {
            const Node term = nodes_[add.operands[i]];
            if (tuning_.fuse_rotate && term.op == Op::rotate && is_hot(term.operands[0]) &&
                from_.uses(original.operands[i]) == 1) {
                return append({Op::rotate_add,
                               Stage::xy,
                               {term.operands[0], add.operands[1 - i]},
                               term.immediate,
                               term.unit});
            }
        }
        // Only one operand of an IMAD may be a constant or a kernel argument, and the factor 1 is that one.
        // So both terms must be in registers, which literals and the job's values are not.
        const bool in_registers =
            std::min(nodes_[add.operands[0]].stage, nodes_[add.operands[1]].stage) > Stage::job;
        add.unit = tuning_.imad_adds && in_registers ? Unit::multiplier : Unit::integer;
        if (tuning_.swap_imad_terms) {
            std::swap(add.operands[0], add.operands[1]);
        }
        return append(add);
    }

    NodeId lower_sigma(const Node& sigma) {
        const NodeId value = sigma.operands[0];
        const SigmaUse use = sigma.immediate_as<SigmaUse>();
        const Sigma shifts = use.shifts();
        if (is_hot(value) && tuning_.fuse_rotate && !shifts.third_is_shift) {
            return nested_sigma(value, shifts,
                                hex_value(tuning_.round_styles[use.round % tuning_.round_styles.size()]));
        }
        // Of the shifts that the tuning moves to the FP64 unit, σ1 takes the first three and σ0 the rest.
        const unsigned wanted = is_hot(value) && shifts.third_is_shift ? tuning_.fp64_schedule_shifts : 0;
        unsigned left = shifts == Sha256::kOfNewWord ? wanted : wanted - std::min(wanted, 3U);
        const auto moved = [&](unsigned bits, bool is_shift) {
            const bool by_fp64 = left > 0 && (is_shift || bits >= kLeastFp64Rotation);
            left -= by_fp64 ? 1 : 0;
            return append({is_shift ? Op::shift : Op::rotate,
                           sigma.stage,
                           {value},
                           bits,
                           by_fp64 ? Unit::fp64 : Unit::integer});
        };
        return append({Op::logic,
                       sigma.stage,
                       {moved(shifts.first, false), moved(shifts.second, false),
                        moved(shifts.third, shifts.third_is_shift)},
                       kTruthTable<decltype(kParity)>});
    }

    /// Takes one rotation out of Σ, so that it can merge with the addition that follows. SHA-256's Σ1,
    /// rotr(v, 6) ^ rotr(v, 11) ^ rotr(v, 25), becomes rotr(v ^ rotr(v, 5) ^ rotr(v, 19), 6).
    NodeId nested_sigma(NodeId value, Sigma shifts, unsigned style) {
        using namespace round_style;
        const bool of_e = shifts == Sha256::kOfE;
        const bool by_dp4a = of_e && (style & kDp4aEndsSigma1) != 0;
        const unsigned by_fp64 = (style & (of_e ? kFp64InSigma1 : kFp64InSigma0)) != 0 ? 2
                                 : !of_e && (style & kHalfFp64InSigma0) != 0           ? 1
                                                                                       : 0;
        // With the largest rotation outside, the inner ones are large enough for FP64, and Σ1's outer one is
        // the rotate left by 7 that dp4a can do.
        const unsigned outer = by_dp4a || by_fp64 > 0 ? shifts.third : shifts.first;
        std::array<NodeId, 3> operands{value};
        std::size_t count = 0;
        for (const unsigned bits : {shifts.first, shifts.second, shifts.third}) {
            if (bits != outer) {
                const Unit unit = count < by_fp64 ? Unit::fp64 : Unit::integer;
                operands[++count] =
                    append({Op::rotate, Stage::xy, {value}, (bits + bits_ - outer) % bits_, unit});
            }
        }
        const NodeId inner = append({Op::logic, Stage::xy, operands, kTruthTable<decltype(kParity)>});
        return append({Op::rotate, Stage::xy, {inner}, outer, by_dp4a ? Unit::multiplier : Unit::integer});
    }

    /// Reorders the operands, so that any that the last `logic` also read stands in the same place. The GPU
    /// then takes it from a small cache, instead of reading the register again.
    void align_with_last_logic(Node& node) {
        for (std::size_t place = 0; place < node.operands.size(); ++place) {
            const auto found = std::find(node.operands.begin(), node.operands.end(), last_logic_[place]);
            if (found != node.operands.end()) {
                std::array<std::size_t, 3> order{0, 1, 2};
                std::swap(order[place], order[found - node.operands.begin()]);
                reorder(node, order);
            }
        }
        last_logic_ = node.operands;
    }

    const Program& from_;
    const Tuning& tuning_;
    unsigned bits_;
    bool is_bitwise_;
    std::vector<Node> nodes_;
    /// Where each node of `from_` went.
    std::vector<NodeId> places_;
    std::array<NodeId, 3> last_logic_{};
};

/// See KernelPlan::pool.
std::vector<NodeId> pool_of(const Program& program) {
    std::vector<NodeId> pool;
    const auto read = [&](NodeId id) {
        const Stage stage = program[id].stage;
        if (id != 0 && (stage <= Stage::job || stage == Stage::x) &&
            std::find(pool.begin(), pool.end(), id) == pool.end()) {
            pool.push_back(id);
        }
    };
    for (const NodeId id : program.steps(Stage::xy)) {
        std::for_each(program[id].operands.begin(), program[id].operands.end(), read);
    }
    read(program.graph().results[0]);
    return pool;
}

void count_node(InstructionCount& count, const Node& node, bool wide, bool sliced, std::size_t times) {
    if (node.op < Op::add || node.op > Op::rotate_add) {
        return;
    }
    if (node.unit == Unit::fp64) {
        count.fp64 += times;
    } else if (node.op == Op::rotate_add && node.unit == Unit::multiplier) {
        count.fma += 4 * times;
    } else if (node.op == Op::add) {
        // The compiler can move a 32-bit addition to the FMA pipe, but a carry needs the ALU.
        (wide ? count.alu : count.fma) += times;
    } else if (node.op == Op::rotate && sliced) {
        count.shuffles += (node.immediate == 1 || node.immediate == 63 ? 1 : 2) * times;
    } else {
        count.alu += (wide ? 2 : 1) * times;
    }
}

}  // namespace

Program lower(const Program& program, const Tuning& tuning) {
    return Program(Lowering(program, tuning).run());
}

KernelPlan::KernelPlan(Shape given_shape, Tuning given_tuning)
    : shape(std::move(given_shape)),
      tuning(std::move(given_tuning)),
      program(lower(record_search(shape, {tuning.hoist, tuning.share_schedule, tuning.sum_order}), tuning)),
      sliced(tuning.sliced_rounds > 0 && tuning.hoist && program.is_bitwise() &&
             traits(shape.hash).word_bytes == 8 && tuning.block.x == kWarp &&
             tuning.candidates_per_thread == 1),
      pool(sliced ? pool_of(program) : std::vector<NodeId>()),
      tile_rows(0) {
    // `tile_rows` is still 0, so shared_bytes() counts only the pool.
    const std::size_t room = std::min(kTileBytes, kSharedBytes - shared_bytes());
    tile_rows = static_cast<unsigned>(std::min<std::size_t>(
        tuning.tile_rows, room / (program.row_words(Stage::y) * traits(shape.hash).word_bytes)));
    assert(tile_rows > 0 && shared_bytes() <= kSharedBytes);
}

std::size_t KernelPlan::shared_bytes() const {
    return (pool_words() * kWarp + tile_rows * program.row_words(Stage::y)) * traits(shape.hash).word_bytes;
}

InstructionCount count_instructions(const KernelPlan& plan, std::size_t tail_blocks) {
    // If one axis has no digits, all the work is done for each value of the other.
    const Stage stage = !plan.program.steps(Stage::xy).empty() ? Stage::xy
                        : plan.shape.y_words == 0              ? Stage::x
                                                               : Stage::y;
    InstructionCount count;
    // How often a node runs: once outside any loop, and then an entry for each open loop.
    std::vector<std::size_t> times{1};
    for (const NodeId id : plan.program.steps(stage)) {
        const Node& node = plan.program[id];
        if (const auto [first, end] = node.immediate_as<Passes>();
            node.op == Op::round_loop || node.op == Op::tail_loop) {
            times.push_back(times.back() * (node.op == Op::tail_loop ? tail_blocks : end - first));
        } else if (node.op == Op::loop_end) {
            times.pop_back();
        }
        count_node(count, node, traits(plan.shape.hash).word_bytes == 8, plan.sliced && stage == Stage::xy,
                   times.back());
    }
    return count;
}

}  // namespace noncegrid
