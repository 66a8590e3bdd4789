// The routines' instructions for the SHA extensions. They keep to registers 0 to 15.
#pragma once

#include "cpu/woven/writer/assembly.hpp"

namespace noncegrid::woven {

/// The layout of Work::inputs.
enum class Inputs { paired, common };

/// The rounds of a block from `first_pair` on, for the first `groups` groups of a call.
Lines sha_rounds(std::size_t first_pair, Inputs inputs, std::size_t groups = 1);

}  // namespace noncegrid::woven
