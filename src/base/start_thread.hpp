// A container's limit on processes or memory can refuse a thread.
#pragma once

#include <system_error>
#include <thread>

#include "base/error.hpp"

namespace noncegrid {

/// Throws ResourceError if the system has no thread to give.
template <class Work>
std::jthread start_thread(Work work) {
    try {
        return std::jthread(std::move(work));
    } catch (const std::system_error& error) {
        throw ResourceError("can't start another thread: " + error.code().message());
    }
}

}  // namespace noncegrid
