// What the workers and the waiting thread share of one search. The engine's mutex guards all of it.
#pragma once

#include <exception>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/progress.hpp"
#include "engine/relay_queue.hpp"
#include "engine/work_queue.hpp"
#include "engine/worker_source.hpp"

namespace noncegrid {

using WorkerId = std::size_t;

/// One request's part of a search. Each lease points to its epoch, so a report that comes after a `replace`
/// is entered where it belongs.
struct Epoch {
    Request request;
    std::unique_ptr<WorkQueue> queue;
    /// The queue again, if the request is somebody else's lease.
    RelayQueue* relay = nullptr;
    /// Replaced or finished: nothing more is leased.
    bool closed = false;
    /// The leases that are out, and their hashes.
    std::size_t leases = 0;
    double leased_hashes = 0;
    /// Totals are kept for each request, because a search that is repeated brings the same witnesses again,
    /// and with them the same bad luck.
    std::map<WorkerId, WorkerAudit> audits;
    std::optional<Attempt> nearest;
};

inline std::shared_ptr<Epoch> make_epoch(Request request, bool keep_history) {
    auto queue = make_work_queue(request, keep_history);
    return std::make_shared<Epoch>(Epoch{std::move(request), std::move(queue)});
}

/// A worker's membership of a search.
struct Member {
    WorkerSpec spec;
    /// The seconds that the worker has given this search. It turns to the search that has had least.
    double served = 0;
    /// A helper that would cost more than it gives.
    bool parked = false;
    /// It failed, and this search does not try it again.
    bool dropped = false;
};

struct SearchState {
    /// Oldest first.
    std::list<std::shared_ptr<Epoch>> epochs;
    /// A work source gives it request after request.
    bool endless = false;
    bool retries_workers = false;
    /// Nothing more is leased.
    bool ending = false;
    /// If its first worker has to be opened, the clock starts with the first lease: that is no part of a
    /// rate.
    std::optional<Clock::time_point> started;
    std::optional<Seconds> time_limit;

    std::map<WorkerId, Member> members;
    /// The workers and sources that may yet join.
    std::size_t awaited = 0;
    /// Of the members that are not parked. They are worked out again when `rates_are_stale`.
    double main_rate = 0;
    double helper_rate = 0;
    std::size_t working_members = 0;
    bool rates_are_stale = true;

    std::map<std::string, DeviceProgress> devices;
    Proof proof;
    bool coverage_in_doubt = false;
    /// Why the last worker to go went.
    std::string last_failure;
    /// Ends the search, and is thrown to its caller.
    std::exception_ptr error;

    std::vector<std::pair<Severity, std::string>> notices;
    /// Has the waiting thread look at all this.
    std::function<void()> wake;

    void notify(Severity severity, std::string text) {
        notices.emplace_back(severity, std::move(text));
        wake();
    }
};

}  // namespace noncegrid
