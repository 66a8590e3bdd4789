// Runs a search. One Boost.Asio event loop owns the queue, the timers and the signals; workers and
// sources run on threads of their own, and post to it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stop_token>

#include "engine/worker_pool.hpp"

namespace noncegrid {

/// Any of these may be empty. They are called on the thread that calls `run`; what they throw ends the
/// search.
struct Observer {
    /// Solutions in the order of output.
    std::function<void(std::span<const Solution>)> on_solutions;
    /// Ten times a second.
    std::function<void(const Progress&)> on_progress;
    Notify notify;
    /// At the start, at least every 5 s, and at the end. A ResourceError in between is only a warning.
    std::function<void(const SavedState&)> save;
};

struct Workforce {
    std::vector<Recruit> recruits;
    std::vector<WorkerSource> sources;
};

struct ControllerOptions {
    /// Stop on SIGINT and SIGTERM, for as long as the controller lives.
    bool handle_signals = false;
    Timeouts timeouts;
};

class Controller {
public:
    Controller(Request request, Observer observer, ControllerOptions options = {});
    Controller(const Controller&) = delete;
    Controller& operator=(const Controller&) = delete;
    /// Waits for the threads, which can take as long as a kernel's compilation.
    ~Controller();

    /// Takes up earlier work, before `run`. Throws InputError if it does not fit the search.
    void resume(const SavedState& state);

    /// Call it once.
    Outcome run(Workforce workforce, const std::stop_token& stop = {});

    /// Whether SIGINT or SIGTERM has come: for an observer that blocks, and so holds up the search's end.
    bool signalled();

private:
    class Loop;
    std::unique_ptr<Loop> loop_;
};

}  // namespace noncegrid
