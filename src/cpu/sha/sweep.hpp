// Runs a launch on a tuned SHA kernel: it cuts the rectangle into tiles, writes the digits and gathers the
// hits.
#pragma once

#include <stop_token>

#include "cpu/sha/kept_states.hpp"
#include "cpu/sha/kernel.hpp"

namespace noncegrid {

/// Whether the tuned kernels can compute the frame's links. They can if it has none, or is double SHA-256.
bool sha_kernel_follows_links(const Frame& frame);

/// A number that differs between launches that take different paths through the kernel's code. Its lowest bit
/// says whether x goes across the lanes.
std::uint64_t sha_code_path(const ShaKernel& kernel, const Launch& launch);

/// Loads a tile of the axis across the lanes, sweeps it with each value of the other axis, and goes on to the
/// next tile. `code_path` is from `sha_code_path`. `stop` cuts it short.
std::vector<GridHit> sweep_sha(ShaKernel& kernel, KeptStates& kept, const Launch& launch,
                               std::uint64_t code_path, const std::stop_token& stop);

}  // namespace noncegrid
