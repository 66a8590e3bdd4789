// The standard jobs that `bench` times.
#pragma once

#include <string>
#include <vector>

#include "engine/request.hpp"

namespace noncegrid {

struct BenchJob {
    std::string name;
    Request request;
};

/// A search of all of `range` that no solution slows down or ends: an easy target is replaced by a hard one.
BenchJob bench_job(std::string name, Job job, Range range);

/// The first is SHA-256 with a free length.
std::vector<BenchJob> standard_suite();

}  // namespace noncegrid
