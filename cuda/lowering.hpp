// Gives each operation of a program the form that suits an NVIDIA GPU. No value changes, only the speed.
#pragma once

#include "codegen/program.hpp"
#include "cuda/tuning.hpp"

namespace noncegrid {

Program lower(const Program& program, const Tuning& tuning);

/// A search kernel before it is written out as source.
struct KernelPlan {
    KernelPlan(Shape shape, Tuning tuning);

    Shape shape;
    Tuning tuning;
    Program program;
    /// Whether the tuning asks for slices, and they apply.
    bool sliced;
    /// With slices: the values of x, the job and the literals that each hash reads. They lie in shared
    /// memory, and the round constants after them.
    std::vector<NodeId> pool;
    /// As many as the tuning asks for and the shared memory of every GPU holds.
    unsigned tile_rows;

    std::size_t pool_words() const {
        return sliced ? pool.size() + program.graph().round_constants.size() : 0;
    }
    std::size_t shared_bytes() const;
};

/// Machine instructions for each hash, by the unit that runs them.
struct InstructionCount {
    std::size_t alu = 0;
    std::size_t fma = 0;
    std::size_t fp64 = 0;
    std::size_t shuffles = 0;
};

InstructionCount count_instructions(const KernelPlan& plan, std::size_t tail_blocks);

}  // namespace noncegrid
