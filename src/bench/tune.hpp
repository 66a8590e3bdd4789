// The autotuner: finds the fastest switches for one job's shape on one GPU.
#pragma once

#include <functional>

#include "bench/timing.hpp"

namespace noncegrid {

/// Variations of `base` in its instruction choices. None uses FP64 on a GPU where that is slow.
std::vector<Tuning> instruction_candidates(const Shape& shape, const GpuModel& gpu, const Tuning& base);
/// Variations of `base` in its block size and tile height.
std::vector<Tuning> geometry_candidates(const Tuning& base);

/// Times the built-in candidates, or `extra` beside the default if there are any, and caches the winner for
/// this model of GPU. `report` hears of each candidate. A candidate with wrong hits is an error.
Tuning tune(const BenchJob& job, const Hardware& hardware, const std::vector<Tuning>& extra,
            const std::function<void(const BenchResult&)>& report, const Notify& notify);

}  // namespace noncegrid
