#include "codegen/program.hpp"

#include <algorithm>

#include "codegen/dataflow.hpp"

namespace noncegrid {
namespace {

/// Below the 48 KiB that every GPU gives a block.
constexpr std::size_t kTileBytes = 40 << 10;

std::array<Sum, kBlockWords> window_block(Dataflow& flow, const Shape& shape, std::size_t block) {
    std::array<Sum, kBlockWords> words;
    for (std::size_t i = 0; i < kBlockWords; ++i) {
        const std::size_t word = block * kBlockWords + i;
        const auto among = [&](std::uint32_t set) { return (set >> word & 1) != 0; };
        if (among(shape.zero_words)) {
            continue;
        }
        // Digits fill bytes that are zero, so adding them is the same as ORing them in, and can be regrouped.
        Sum sum = shape.many_messages && block == 0
                      ? flow.input(Op::head, Stage::x, job_inputs::kWindow + word)
                      : flow.input(Op::job_input, Stage::job, job_inputs::kWindow + word);
        sum = sum + (among(shape.x_words) ? flow.input(Op::x_digits, Stage::x, word) : Sum{});
        sum = sum + (among(shape.y_words) ? flow.input(Op::y_digits, Stage::y, word) : Sum{});
        words[i] = flow.share(sum);
    }
    return words;
}

template <class Hash>
void record_tail_loop(Dataflow& flow, Program& program, std::array<Sum, Hash::kStateWords>& state) {
    for (std::size_t i = 0; i < state.size(); ++i) {
        program.loop_entry.push_back(flow.total(state[i]));
        state[i] = flow.input(Op::loop_state, Stage::loop, i);
    }
    run_rounds<Hash>(flow, state,
                     [&](std::size_t t) { return flow.input(Op::loop_round_input, Stage::loop, t); });
    for (std::size_t i = 0; i < state.size(); ++i) {
        program.loop_exit.push_back(flow.total(state[i]));
        state[i] = flow.input(Op::loop_state, Stage::finish, i);
    }
}

template <class Hash>
void record_hash(Program& program, const Tuning& tuning) {
    const Shape& shape = program.shape;
    Dataflow flow(8 * sizeof(typename Hash::Word), tuning);
    const auto job_input = [&](std::size_t index) { return flow.input(Op::job_input, Stage::job, index); };

    std::array<Sum, Hash::kStateWords> state;
    for (std::size_t i = 0; i < state.size(); ++i) {
        state[i] =
            shape.many_messages ? flow.input(Op::head, Stage::x, i) : job_input(job_inputs::kState + i);
    }
    for (std::size_t block = 0; block < shape.window_blocks; ++block) {
        compress<Hash>(flow, state, window_block(flow, shape, block));
    }
    if (shape.tail == TailKind::one_block) {
        run_rounds<Hash>(flow, state, [&](std::size_t t) { return job_input(job_inputs::kTail + t); });
    } else if (shape.tail == TailKind::looped) {
        record_tail_loop<Hash>(flow, program, state);
    }
    if (shape.hash == HashKind::sha256d) {
        hash_again<Hash>(flow, state);
    }

    Sum miss;
    for (std::size_t i = 0; i < state.size(); ++i) {
        if (!tuning.hoist || (shape.tested_words >> i & 1) != 0) {
            const Sum wrong = flow.apply(Op::mismatch, state[i], job_input(job_inputs::kValue + i),
                                         job_input(job_inputs::kMask + i));
            miss = miss.terms.empty() ? wrong : flow.apply(Op::either, miss, wrong);
        }
    }
    program.miss = flow.total(miss);
    program.nodes = flow.release();
}

/// Keeps the nodes that the result needs, and finds the values that cross from one stage to another.
void schedule_stages(Program& program) {
    std::vector<NodeId> results = program.loop_entry;
    results.insert(results.end(), program.loop_exit.begin(), program.loop_exit.end());
    results.push_back(program.miss);

    std::vector<bool> needed(program.nodes.size());
    for (const NodeId result : results) {
        needed[result] = true;
    }
    for (std::size_t id = needed.size(); id-- > 0;) {
        for (const NodeId operand : program.nodes[id].operands) {
            needed[operand] = needed[operand] || needed[id];
        }
    }

    std::vector<bool> exported(program.nodes.size());
    const auto read_from = [&](NodeId id, Stage reader) {
        const Stage source = program.nodes[id].stage;
        if (source != reader && source != Stage::literal && source < Stage::xy && !exported[id]) {
            exported[id] = true;
            (source == Stage::job ? program.job_values
             : source == Stage::x ? program.x_values
                                  : program.row_values)
                .push_back(id);
        }
    };
    for (NodeId id = 0; id < needed.size(); ++id) {
        if (const Node& node = program.nodes[id]; needed[id]) {
            program.steps[static_cast<std::size_t>(node.stage)].push_back(id);
            for (const NodeId operand : node.operands) {
                read_from(operand, node.stage);
            }
        }
    }
    for (const NodeId result : results) {
        read_from(result, Stage::xy);
    }
}

void count_operation(InstructionCount& count, Op op, bool wide, std::size_t times) {
    switch (op) {
        case Op::add:
            // The compiler can move a 32-bit addition to the FMA pipe, but a carry needs the ALU.
            count.alu += wide ? times : 0;
            count.fma += wide ? 0 : times;
            break;
        case Op::add_by_imad:
            count.fma += times;
            break;
        case Op::rotate_add_by_dp4a:
            count.fma += 4 * times;
            break;
        case Op::rotate_by_fp64:
        case Op::shift_by_fp64:
            count.fp64 += times;
            break;
        default:
            count.alu += op > Op::add && op != Op::opaque ? (wide ? 2 : 1) * times : 0;
    }
}

}  // namespace

Program build_program(const Shape& shape, const Tuning& tuning) {
    Program program{.shape = shape};
    with_rounds(shape.hash, [&]<class Hash>(Hash) { record_hash<Hash>(program, tuning); });
    schedule_stages(program);
    return program;
}

InstructionCount count_instructions(const Program& program, std::size_t tail_blocks) {
    InstructionCount count;
    const bool wide = traits(program.shape.hash).word_bytes == 8;
    for (const Stage stage : {Stage::xy, Stage::loop, Stage::finish}) {
        for (const NodeId id : program.stage(stage)) {
            count_operation(count, program.nodes[id].op, wide, stage == Stage::loop ? tail_blocks : 1);
        }
    }
    if (program.stage(Stage::xy).empty()) {
        // One axis has no digits, so all the work is done for each value of the other.
        const Stage only = program.shape.y_words == 0 ? Stage::x : Stage::y;
        for (const NodeId id : program.stage(only)) {
            count_operation(count, program.nodes[id].op, wide, 1);
        }
    }
    return count;
}

std::size_t row_words(const Program& program) {
    const std::size_t per_load = 16 / traits(program.shape.hash).word_bytes;
    return std::max<std::size_t>(1, (program.row_values.size() + per_load - 1) / per_load) * per_load;
}

unsigned tile_rows(const Program& program, const Tuning& tuning) {
    const std::size_t row_bytes = row_words(program) * traits(program.shape.hash).word_bytes;
    return static_cast<unsigned>(std::min<std::size_t>(tuning.tile_rows, kTileBytes / row_bytes));
}

}  // namespace noncegrid
