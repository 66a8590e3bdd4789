// Runs a launch on a tuned SHA kernel: it cuts the rectangle into tiles, writes the digits and gathers the
// hits.
#pragma once

#include <stop_token>

#include "cpu/sha/kept_states.hpp"
#include "cpu/sha/kernel.hpp"

namespace noncegrid {

/// The only chain that they know is double SHA-256.
bool sha_kernel_follows_links(const Frame& frame);

/// A number for all that steers the kernel through its code.
std::uint64_t sha_code_path(const ShaKernel& kernel, const Launch& launch);

/// Takes a tile of the axis across the lanes at a time, against all of the other axis. `stop` cuts it short.
std::vector<GridHit> sweep_sha(ShaKernel& kernel, KeptStates& kept, const Launch& launch,
                               std::uint64_t code_path, const std::stop_token& stop);

}  // namespace noncegrid
