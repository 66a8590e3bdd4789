// Runs a launch on the lane kernel, the general code that serves any hash, with one y in each lane of a
// vector.
#pragma once

#include <stop_token>

#include "cpu/kernels/lane_kernel.hpp"
#include "grid/launch.hpp"

namespace noncegrid {

/// A number that differs between launches that take different paths through the kernel's code.
std::uint64_t lane_code_path(const Launch& launch);

/// Prepares a tile, which is a run of y values, hashes it with each x in turn, and goes on to the next tile.
/// `stop` cuts it short.
std::vector<GridHit> sweep_lanes(const LaneKernel& kernel, const Launch& launch, const std::stop_token& stop);

}  // namespace noncegrid
