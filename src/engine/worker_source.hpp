// How a search names its workers. A worker is one back end with a thread of its own. Workers may come and go
// while the search runs.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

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

/// How long after its start a search takes on a worker or a source. An easy search ends before then, and so
/// never pays for starting more threads or a GPU.
struct JoinDelay {
    /// If it has to be started first.
    Seconds cold{0};
    /// If an earlier search has started it.
    Seconds warm{0};
};

struct WorkerSpec {
    /// Called on the worker's own thread, and again if the worker is tried again after a failure. It must own
    /// all that it uses, since a thread that hangs is left behind.
    std::function<std::shared_ptr<Backend>()> open;
    /// The engine keeps a named worker, for every search that gives the same name. One without a name ends
    /// with its search.
    std::string name;
    /// A helper is given work only while that raises the total rate: a CPU thread beside a GPU.
    bool is_helper = false;
    JoinDelay delay;
    /// If set, called with the reason when the worker is retired for a false hit, a failed audit, an error or
    /// a hang. It must not call the engine.
    std::function<void(const std::string& reason)> on_retired;
};

/// A worker for one search, on a back end that is open already.
inline WorkerSpec worker_on(std::shared_ptr<Backend> backend) {
    return {[opened = std::move(backend)] { return opened; }};
}

/// How a source hands workers and messages to the engine. Safe to call from any thread, also after the search
/// has ended.
struct SourceOutlet {
    std::function<void(WorkerSpec)> add_worker;
    Notify notify;
};

/// Finds workers on a thread of its own, so that starting CUDA or waiting on a network never holds up the
/// others. The search fails only once no worker is left and every source has returned.
struct WorkerSource {
    /// May run until `stop`. A ResourceError that it throws is shown as a warning, or ends the search if no
    /// worker is left. It must own all that it uses.
    std::function<void(const SourceOutlet&, const std::stop_token& stop)> run;
    JoinDelay delay;
    /// A named source runs once, and later searches that give the name get the same workers, which must have
    /// names too. One without a name is stopped when its search ends.
    std::string name;
};

struct Workforce {
    std::vector<WorkerSpec> workers;
    std::vector<WorkerSource> sources;
};

struct Timeouts {
    /// A lease goes to others too once it has taken this long, and four times its predicted time.
    Seconds overdue{2};
    /// A worker is retired once a scan has taken this long, and four times its predicted time.
    Seconds hung{30};
    /// Or once it has been opening, or answering "not ready", for this long.
    Seconds unready{120};
    /// A named worker that was retired is not tried again for this long. Each further failure doubles that.
    Seconds first_pause{1};
};

}  // namespace noncegrid
