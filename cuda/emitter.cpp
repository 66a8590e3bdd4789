#include "cuda/emitter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "grid/geometry.hpp"

namespace noncegrid {
namespace {

constexpr std::string_view kGridMathSource =
#include "embedded/grid_math.hpp.inc"
    ;
constexpr std::string_view kOperationsSource =
#include "embedded/operations.cuh.inc"
    ;
constexpr std::string_view kArgumentsSource =
#include "embedded/search_arguments.hpp.inc"
    ;
constexpr std::string_view kSearchSource =
#include "embedded/search.cuh.inc"
    ;

/// The files are pasted into one, where `#pragma once` would only draw a warning.
std::string pasted(std::string_view header) {
    constexpr std::string_view pragma = "#pragma once";
    std::string text(header);
    return text.erase(text.find(pragma), pragma.size());
}

/// The call for an operation: {0} to {2} are its operands, and {3} its immediate.
std::string_view call_pattern(Op op) {
    switch (op) {
        case Op::head:
            return "head[{3}]";
        case Op::x_digits:
        case Op::y_digits:
            return "digits[{3}]";
        case Op::loop_state:
            return "state[{3}]";
        case Op::add:
            return "op::add({0}, {1})";
        case Op::add_by_imad:
            return "op::add_by_imad({0}, {1}, times)";
        case Op::parity:
            return "op::parity({0}, {1}, {2})";
        case Op::choose:
            return "op::choose({0}, {1}, {2})";
        case Op::majority:
            return "op::majority({0}, {1}, {2})";
        case Op::rotate:
            return "op::rotate({0}, {3})";
        case Op::rotate_by_fp64:
            return "op::rotate_by_fp64({0}, {3})";
        case Op::shift:
            return "op::shift({0}, {3})";
        case Op::shift_by_fp64:
            return "op::shift_by_fp64({0}, {3})";
        case Op::rotate_add:
            return "op::rotate_add({0}, {1}, {3})";
        case Op::rotate_add_by_dp4a:
            return "op::rotate_add_by_dp4a({0}, {1}, times)";
        case Op::mismatch:
            return "op::mismatch({0}, {1}, {2})";
        case Op::either:
            return "op::either({0}, {1})";
        case Op::opaque:
            return "op::opaque({0}, {1})";
        default:
            throw std::logic_error("the operation does not run on the device");
    }
}

class Emitter {
public:
    Emitter(const Program& program, const Tuning& tuning)
        : program_(program),
          tuning_(tuning),
          hash_(traits(program.shape.hash)),
          quad_words_(16 / hash_.word_bytes) {}

    std::string emit() {
        line("namespace noncegrid {");
        declarations();
        for_x();
        for_y();
        for_xy();
        line("}  // namespace noncegrid");
        return std::move(out_);
    }

private:
    void line(std::string_view text) { (out_ += text) += '\n'; }

    void declarations() {
        line(fmt::format("// {} {}", program_.shape.key(), tuning_.key()));
        line(hash_.word_bytes == 8 ? "using Word = op::u64;" : "using Word = op::u32;");
        line(fmt::format("struct alignas(16) Quad {{ Word words[{}]; }};", quad_words_));
        line("struct Tail { const Quad* round_inputs; unsigned blocks; };");
        const std::pair<std::string_view, std::size_t> constants[] = {
            {"kBlockX", tuning_.block.x},
            {"kBlockY", tuning_.block.y},
            {"kBlockZ", tuning_.block.z},
            {"kResidentBlocks", tuning_.resident_threads / thread_count(tuning_.block)},
            {"kPerThread", tuning_.candidates_per_thread},
            {"kTileRows", tile_rows(program_, tuning_)},
            {"kRowQuads", row_words(program_) / quad_words_},
            {"kJobValues", std::max<std::size_t>(program_.job_values.size(), 1)},
            {"kXValues", std::max<std::size_t>(program_.x_values.size(), 1)},
            {"kXWordMask", program_.shape.x_words},
            {"kYWordMask", program_.shape.y_words},
        };
        for (const auto& [name, value] : constants) {
            line(fmt::format("constexpr unsigned {} = {}U;", name, value));
        }
    }

    /// Word `index` of an array of quads. Each quad is loaded, as 128 bits, where it is first needed.
    std::string from_quads(std::string_view array, std::size_t index) {
        const std::string quad = fmt::format("{}_{}", array, index / quad_words_);
        if (loaded_.insert(quad).second) {
            line(fmt::format("    const Quad {} = {}[{}];", quad, array, index / quad_words_));
        }
        return fmt::format("{}.words[{}]", quad, index % quad_words_);
    }

    std::string operand(NodeId id, Stage reader) {
        const Node& node = program_.nodes[id];
        const auto place = [&](const std::vector<NodeId>& values) {
            return std::find(values.begin(), values.end(), id) - values.begin();
        };
        if (node.stage == Stage::literal) {
            return fmt::format("Word({:#x}ULL)", node.immediate);
        }
        if (node.stage == Stage::job) {
            return fmt::format("job[{}]", place(program_.job_values));
        }
        if (node.stage == reader || node.stage >= Stage::xy) {
            return fmt::format("v{}", id);
        }
        return node.stage == Stage::x ? fmt::format("held[{}]", place(program_.x_values))
                                      : from_quads("row", place(program_.row_values));
    }

    void stage(Stage which) {
        for (const NodeId id : program_.stage(which)) {
            const Node& node = program_.nodes[id];
            const std::array inputs{operand(node.operands[0], which), operand(node.operands[1], which),
                                    operand(node.operands[2], which)};
            const std::string value = node.op == Op::loop_round_input
                                          ? from_quads("inputs", node.immediate)
                                          : fmt::format(fmt::runtime(call_pattern(node.op)), inputs[0],
                                                        inputs[1], inputs[2], node.immediate);
            line(fmt::format("    const Word v{} = {};", id, value));
        }
    }

    void assign(std::string_view array, const std::vector<NodeId>& values, Stage reader) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            const std::string value = operand(values[i], reader);
            line(fmt::format("    {}[{}] = {};", array, i, value));
        }
    }

    void for_x() {
        line(
            "NONCEGRID_DEVICE void for_x(const Word* job, const Word* head, const Word* digits, Word* held) "
            "{");
        stage(Stage::x);
        assign("held", program_.x_values, Stage::x);
        line("}");
    }

    void for_y() {
        line("NONCEGRID_DEVICE void for_y(const Word* job, const Word* digits, Quad* row) {");
        stage(Stage::y);
        for (std::size_t first = 0; first < program_.row_values.size(); first += quad_words_) {
            std::string words;
            for (std::size_t i = first; i < std::min(first + quad_words_, program_.row_values.size()); ++i) {
                words += operand(program_.row_values[i], Stage::y) + ", ";
            }
            line(fmt::format("    row[{}] = Quad{{{{{}}}}};", first / quad_words_, words));
        }
        line("}");
    }

    void for_xy() {
        line(
            "NONCEGRID_DEVICE Word for_xy(const Word* job, const Word* held, const Quad* row, Tail tail, "
            "op::Multipliers times) {");
        stage(Stage::xy);
        if (program_.shape.tail == TailKind::looped) {
            line("    Word state[8];");
            assign("state", program_.loop_entry, Stage::xy);
            line("#pragma unroll 1");
            line("    for (unsigned block = 0; block < tail.blocks; ++block) {");
            line(fmt::format("    const Quad* inputs = tail.round_inputs + block * {};",
                             hash_.rounds / quad_words_));
            stage(Stage::loop);
            assign("state", program_.loop_exit, Stage::loop);
            line("    }");
            stage(Stage::finish);
        }
        const std::string miss = operand(program_.miss, Stage::finish);
        line(fmt::format("    return {};\n}}", miss));
    }

    const Program& program_;
    const Tuning& tuning_;
    HashTraits hash_;
    std::size_t quad_words_;
    std::string out_;
    std::set<std::string> loaded_;
};

}  // namespace

std::string kernel_prelude() {
    return pasted(kGridMathSource) + pasted(kOperationsSource);
}

std::string emit_search_kernel(const Program& program, const Tuning& tuning) {
    return kernel_prelude() + pasted(kArgumentsSource) + Emitter(program, tuning).emit() +
           std::string(kSearchSource);
}

}  // namespace noncegrid
