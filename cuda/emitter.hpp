// Writes a Program as CUDA, between the hand-written parts in cuda/kernels.
#pragma once

#include <string>

#include "codegen/program.hpp"

namespace noncegrid {

/// A whole source file, whose kernel is named `search`.
std::string emit_search_kernel(const Program& program, const Tuning& tuning);

/// The start of any kernel's source: grid/grid_math.hpp and kernels/operations.cuh.
std::string kernel_prelude();

}  // namespace noncegrid
