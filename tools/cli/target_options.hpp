// The options that say what makes a hash win.
#pragma once

#include <optional>

#include "core/hash_kind.hpp"
#include "core/target.hpp"
#include "tools/cli/arguments.hpp"

namespace noncegrid::cli {

/// For verify.
OptionGroup target_options();
/// The same and --best.
OptionGroup search_target_options();

/// Nothing if no target was given. --best alone is a target that every hash meets.
std::optional<Target> read_target(const Arguments& arguments, HashKind hash);
Target require_target(const Arguments& arguments, HashKind hash);

}  // namespace noncegrid::cli
