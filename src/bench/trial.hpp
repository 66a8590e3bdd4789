// What the autotuner and the kernel experiments both do with a kernel: compile it, and collect its hits.
#pragma once

#include <functional>

#include "job/backend.hpp"

namespace noncegrid {

/// Calls `compile` once with each number below `count`, on up to `threads` threads. Rethrows a failure.
void compile_in_parallel(std::size_t count, unsigned threads,
                         const std::function<void(std::size_t)>& compile);

/// Every hit of the lease, however many scans that takes.
std::vector<Hit> scan_whole(Backend& backend, const std::shared_ptr<const Messages>& messages, Lease lease);

}  // namespace noncegrid
