// The autotuner: finds the fastest switches for one job's shape on one GPU.
#pragma once

#include <functional>

#include "bench/timing.hpp"

namespace noncegrid {

struct TuneRequest {
    /// If there are any, these are timed beside the default, and no others.
    std::vector<Tuning> candidates;
    /// Otherwise, how long to look for better ones.
    Seconds time;
};

/// Caches the winner for this model of GPU, and returns it. `report` hears of each candidate. A candidate
/// with wrong hits is an error.
Tuning tune(const BenchJob& job, const Hardware& hardware, const TuneRequest& request,
            const std::function<void(const BenchResult&)>& report, const Notify& notify);

}  // namespace noncegrid
