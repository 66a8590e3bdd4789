// The yardstick for a search's speed: what a few lines around OpenSSL would reach on this machine.
#pragma once

#include "base/numbers.hpp"
#include "bench/results.hpp"
#include "engine/request.hpp"

namespace noncegrid {

/// Hashes whole messages of the request's size for about `time`, on each of `threads` threads.
PlainLoop time_plain_loop(const Request& request, unsigned threads, Seconds time);

}  // namespace noncegrid
