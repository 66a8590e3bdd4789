// How likely a search is to find something.
#pragma once

#include "base/notice.hpp"
#include "engine/request.hpp"

namespace noncegrid {

/// The chance that so many hashes hold one that meets the target.
double chance_within(double hashes, const Target& target);

/// Whether the job's target holds so much of a digest that whoever gave it must know of a preimage. The odds
/// for a random hash then say nothing.
bool seeks_known_preimage(const Job& job);

void warn_if_range_is_hopeless(const Request& request, const Notify& notify);

}  // namespace noncegrid
