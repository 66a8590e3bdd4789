// What a compiled search kernel really asks of the integer ALU. The generator's own count holds only once
// additions are IMADs: until then the compiler chooses their pipe, and moves some work to the uniform one.
#pragma once

#include <optional>
#include <string_view>

#include "base/bytes.hpp"

namespace noncegrid {

/// The ALU instructions for one hash, from nvdisasm's listing of a kernel with one x for each thread and no
/// looped tail. That hash is the last long stretch without a branch or a label. Nothing if there is none.
std::optional<std::size_t> count_listed_alu_instructions(std::string_view listing);

/// The same for an image. Nothing if the CUDA Toolkit's nvdisasm is not on the PATH, or can't read it.
std::optional<std::size_t> count_compiled_alu_instructions(ByteView image);

}  // namespace noncegrid
