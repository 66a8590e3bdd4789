#include "python/process_guard.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "base/error.hpp"
#include "search/machine.hpp"

namespace noncegrid::python {
namespace {

/// Enough for a search to save its checkpoint.
constexpr Seconds kExitWait{3};
/// Enough for a verdict, or for a search that has just ended.
constexpr Seconds kForkWait{0.1};

/// Never destroyed, since threads may outlive the exit handlers. A forked child gets a new one.
struct ProcessState {
    /// After a fork, the parent's. It is never used; the pointer only keeps leak checkers quiet.
    const ProcessState* inherited = nullptr;
    bool forked_while_busy = false;
    std::atomic<unsigned> busy_calls = 0;
    std::stop_source exiting;
};

ProcessState* process = nullptr;

void wait_for_busy_calls(Seconds patience) {
    for (const auto end = Clock::now() + patience; process->busy_calls > 0 && Clock::now() < end;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

}  // namespace

void guard_fork_and_exit() {
    process = new ProcessState;
    // This registers the engine's handlers. Those that are registered later run first, both before a fork and
    // at the exit, so our calls end before the engine does.
    process_machine();
    pthread_atfork(
        [] { wait_for_busy_calls(kForkWait); }, nullptr,
        [] {
            process = new ProcessState{process, process->forked_while_busy || process->busy_calls > 0};
        });
    std::atexit([] {
        process->exiting.request_stop();
        wait_for_busy_calls(kExitWait);
    });
}

Busy::Busy() {
    if (process->forked_while_busy) {
        throw ResourceError(
            "this process was forked while a search was running, so noncegrid can't work in it; fork between "
            "searches, or use the 'spawn' start method of multiprocessing");
    }
    ++process->busy_calls;
}

Busy::~Busy() {
    --process->busy_calls;
}

std::stop_token exit_token() {
    return process->exiting.get_token();
}

}  // namespace noncegrid::python
