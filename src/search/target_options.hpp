// The options that say what makes a hash win.
#pragma once

#include <optional>

#include "hashes/hash_kind.hpp"
#include "job/target.hpp"
#include "search/arguments.hpp"

namespace noncegrid {

/// For verify.
OptionGroup target_options();
/// For a search, which also has --best.
OptionGroup search_target_options();

/// Nothing if no target was given. --best alone is a target that every hash meets.
std::optional<Target> read_target(const Arguments& arguments, HashKind hash);
/// The same for a printed hash of `size` bytes, which may be a part of a digest.
std::optional<Target> read_target(const Arguments& arguments, std::size_t size);
Target require_target(const Arguments& arguments, HashKind hash);

}  // namespace noncegrid
