// What is left to do, and which solutions are final. Pure state over a ledger: no clock, no threads and no
// I/O.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/request.hpp"
#include "verify/verifier.hpp"

namespace noncegrid {

/// Work that has been leased.
struct Task {
    std::size_t cohort = 0;
    Range positions;
    std::vector<MessageId> messages;
};

class WorkQueue {
public:
    virtual ~WorkQueue() = default;

    /// About `hashes` of work; nothing if none is useful until more reports are in.
    virtual std::optional<Task> take(double hashes) = 0;
    /// Frees what is not covered of the task. Call it once for each task.
    virtual void release(const Task& task) = 0;
    /// Enters the first `covered` positions of a task, with their solutions in index order. Repeats count
    /// once.
    virtual void record(const Task& task, Index covered, std::vector<Solution> solutions) = 0;
    /// Enters solutions of a task that is still being scanned. `record` may repeat them.
    virtual void record_early(const std::vector<Solution>& /*solutions*/) {}

    /// The next solutions that have become final, in the order of output. Ask until there are none.
    virtual std::vector<Solution> take_final() = 0;
    /// The same for a search that is cut short: solutions below which a lower one may yet exist.
    virtual std::vector<Solution> take_provisional() = 0;
    /// True once `take_final` has nothing more to give.
    virtual bool finished() const = 0;

    /// Whether all that is not covered has been leased.
    virtual bool all_leased() const = 0;
    /// Whether the search is likely to run to the end of its range, so that long leases waste nothing.
    virtual bool ends_with_range() const = 0;

    /// Every hash that still matters meets this target.
    virtual const Target& wanted() const = 0;
    virtual Index hashes() const = 0;
    /// The hashes that the search is expected to need yet.
    virtual double expected_hashes() const = 0;
    /// The share that is done, where the end of the search is known.
    virtual std::optional<double> fraction_done() const = 0;

    /// Fills all but `nearest`. A queue for one message needs `keep_history` for it.
    virtual SavedState snapshot() const = 0;
    /// Its solutions must be true ones. Throws std::out_of_range if the state does not fit the search.
    virtual void restore(SavedState state) = 0;
};

std::unique_ptr<WorkQueue> make_ordered_queue(const Request& request, bool keep_history);
std::unique_ptr<WorkQueue> make_list_queue(const Request& request);
double list_expected_hashes(const Shard& shard, const Target& target, std::size_t unsolved);

inline std::unique_ptr<WorkQueue> make_work_queue(const Request& request, bool keep_history) {
    return request.job->messages.prefixes.size() == 1 ? make_ordered_queue(request, keep_history)
                                                      : make_list_queue(request);
}

/// A new queue's expected_hashes, without the cost of making one for a long list.
inline double initial_expected_hashes(const Request& request) {
    const std::size_t messages = request.job->messages.prefixes.size();
    return messages == 1 ? make_ordered_queue(request, false)->expected_hashes()
                         : list_expected_hashes(request.shard, request.job->target, messages);
}

}  // namespace noncegrid
