// A sleep that ends early when its stop token is triggered.
#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "base/numbers.hpp"

namespace noncegrid {

/// Returns false if `stop` was requested.
inline bool sleep_unless_stopped(Seconds duration, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
    return !stop.stop_requested();
}

}  // namespace noncegrid
