// Runs a launch on the lane kernel that serves any hash.
#pragma once

#include <stop_token>

#include "cpu/kernels/lane_kernel.hpp"
#include "grid/launch.hpp"

namespace noncegrid {

/// A number for all that steers the kernel through its code.
std::uint64_t lane_code_path(const Launch& launch);

/// Takes a tile of y at a time, against each x in turn. `stop` cuts it short.
std::vector<GridHit> sweep_lanes(const LaneKernel& kernel, const Launch& launch, const std::stop_token& stop);

}  // namespace noncegrid
