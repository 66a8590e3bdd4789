// Writes programs as CUDA, to stand between the hand-written parts in cuda/kernels.
#pragma once

#include <string>

#include "cuda/lowering.hpp"

namespace noncegrid {

/// A whole source file, whose kernel is named `search`.
std::string emit_search_kernel(const KernelPlan& plan);

/// The start of any kernel's source: grid/grid_math.hpp and kernels/operations.cuh.
std::string kernel_prelude();

/// A lowered program of one stage, as the function name(state, block, results, multipliers) over `Word`.
std::string emit_function(const std::string& name, const Program& program);

}  // namespace noncegrid
