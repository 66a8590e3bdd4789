// How workers reach the controller. They may come and go while it runs.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "base/numbers.hpp"
#include "job/backend.hpp"

namespace noncegrid {

/// Thrown by a back end's scan when its worker has gone, through no fault in its results. Its lease goes to
/// others.
class WorkerLeft : public ResourceError {
public:
    using ResourceError::ResourceError;
};

struct Recruit {
    /// The controller calls `scan` from a thread of this worker's own, and drops the pointer when it retires
    /// it.
    std::shared_ptr<Backend> backend;
    /// A helper is given work only while that raises the total rate: a CPU thread beside a GPU.
    bool is_helper = false;
    /// If set, called with the reason when the worker is retired for a false hit, a failed audit, an error or
    /// a hang.
    std::function<void(const std::string& reason)> on_retired;
};

/// A source's line to the controller. Safe to call from any thread, also after the search has ended.
struct Roster {
    std::function<void(Recruit)> enlist;
    Notify notify;
};

/// Finds workers on a thread of its own, so that starting CUDA or waiting on a network never holds up the
/// others. The search fails only once no worker is left and every source has returned.
struct WorkerSource {
    /// May run until `stop`. An Error that it throws is shown as a warning, or ends the search if no worker
    /// is left.
    std::function<void(const Roster&, const std::stop_token& stop)> run;
    /// It starts this long into the search.
    Seconds delay{0};
};

}  // namespace noncegrid
