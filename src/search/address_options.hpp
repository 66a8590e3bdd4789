// The options that say which Ethereum address wins: any target, and --case-sensitive and --hook-flags.
#pragma once

#include <optional>

#include "job/target.hpp"
#include "search/arguments.hpp"

namespace noncegrid {

/// Adds those two options to a group of the usual targets.
OptionGroup address_targets(OptionGroup group);

/// Nothing if no target was given.
std::optional<Target> read_address_target(const Arguments& arguments);

}  // namespace noncegrid
