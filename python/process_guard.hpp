// Keeps the module's calls safe across a fork, and at the exit of the process.
#pragma once

#include <stop_token>

namespace noncegrid::python {

/// Call it once, before any Busy is made.
void guard_fork_and_exit();

/// Each call holds one while its C++ code runs. A fork and the exit wait a little for all of them to go.
class Busy {
public:
    /// Throws ResourceError in a process that was forked while a call was busy: that call's threads may have
    /// held a lock of OpenSSL's, which nobody would ever release.
    Busy();
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;
    ~Busy();
};

/// A stop is requested when this process starts to exit.
std::stop_token exit_token();

}  // namespace noncegrid::python
