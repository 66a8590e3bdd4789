// Draws the bytes of a message for `plan`.
#pragma once

#include <string>

#include "grid/frame.hpp"

namespace noncegrid::cli {

/// The window's blocks, a word to a column, with a letter for each byte's role, and then a legend.
std::string draw_layout(const Messages& messages, const Frame& frame);

}  // namespace noncegrid::cli
