// Writes a program as CUDA source, and joins it with the hand-written parts in cuda/kernels.
#pragma once

#include <string>

#include "cuda/lowering.hpp"

namespace noncegrid {

/// A whole source file, whose kernel is named `search`, for sm_`architecture` or later.
std::string emit_search_kernel(const KernelPlan& plan, int architecture);

/// The start of any kernel's source: grid/grid_math.hpp and kernels/words.cuh.
std::string kernel_prelude();

/// A device function `name(state, block, results, multipliers)`, for the batch kernels. The program must be
/// lowered and have all its work in stage xy. The source before the function must define `Word`.
std::string emit_function(const std::string& name, const Program& program);

}  // namespace noncegrid
