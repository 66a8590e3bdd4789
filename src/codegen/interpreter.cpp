#include "codegen/interpreter.hpp"

namespace noncegrid {
namespace {

template <class Word>
std::vector<WideWord> run_job_stage(const Program& program, const Launch& launch) {
    const auto input = [&](std::size_t index) -> WideWord {
        if (index >= job_inputs::kTail) {
            return std::get<std::vector<Word>>(launch.frame->tail_inputs)[index - job_inputs::kTail];
        }
        if (index >= job_inputs::kMask) {
            return index >= job_inputs::kValue ? launch.value[index - job_inputs::kValue]
                                               : launch.mask[index - job_inputs::kMask];
        }
        return index >= kHeadWords ? launch.second_block[index - kHeadWords]
                                   : head_word(launch.heads[0], index);
    };
    Interpreter<Word, 1> machine(program);
    machine.run(Stage::job, [&](Op /*source*/, std::size_t index, auto& lanes) {
        lanes[0] = static_cast<Word>(input(index));
    });
    std::vector<WideWord> values;
    values.reserve(program.job_values.size());
    for (const NodeId id : program.job_values) {
        values.push_back(machine[id][0]);
    }
    return values;
}

}  // namespace

std::vector<WideWord> compute_job_values(const Program& program, const Launch& launch) {
    return traits(program.shape.hash).word_bytes == 8 ? run_job_stage<std::uint64_t>(program, launch)
                                                      : run_job_stage<std::uint32_t>(program, launch);
}

}  // namespace noncegrid
