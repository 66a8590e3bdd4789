// What is left to do, and which solutions are final. Pure state over a ledger: no clock, no threads and no
// I/O.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "control/request.hpp"
#include "verify/verifier.hpp"

namespace noncegrid {

/// Work that has been leased.
struct Task {
    std::size_t cohort = 0;
    Range positions;
    std::vector<MessageId> messages;
};

class Agenda {
public:
    virtual ~Agenda() = default;

    /// About `hashes` of work; nothing if none is useful until more reports are in.
    virtual std::optional<Task> take(double hashes) = 0;
    /// Frees what is not covered of the task. Call it once for each task.
    virtual void release(const Task& task) = 0;
    /// Enters the first `covered` positions of a task, with their solutions in index order. Repeats count
    /// once.
    virtual void record(const Task& task, Index covered, std::vector<Solution> solutions) = 0;

    /// The solutions that have become final, in the order of output.
    virtual std::vector<Solution> take_final() = 0;
    /// For a search that is cut short: solutions below which a lower one may yet exist.
    virtual std::vector<Solution> take_provisional() = 0;
    /// True once `take_final` has nothing more to give.
    virtual bool finished() const = 0;

    /// Every hash that still matters meets this target.
    virtual const Target& wanted() const = 0;
    virtual Index hashes() const = 0;
    /// The hashes that the search is expected to need yet.
    virtual double outlook() const = 0;
    /// The share that is done, where the end of the search is known.
    virtual std::optional<double> fraction_done() const = 0;

    /// Fills all but `nearest`. An agenda for one message needs `keep_history` for it.
    virtual SavedState snapshot() const = 0;
    /// Throws std::out_of_range if the state does not fit the search.
    virtual void restore(const SavedState& state, std::vector<Solution> solutions) = 0;
};

std::unique_ptr<Agenda> make_ordered_agenda(const Request& request, bool keep_history);
std::unique_ptr<Agenda> make_list_agenda(const Request& request);
double list_outlook(const Shard& shard, const Target& target, std::size_t unsolved);

inline std::unique_ptr<Agenda> make_agenda(const Request& request, bool keep_history) {
    return request.job->messages.prefixes.size() == 1 ? make_ordered_agenda(request, keep_history)
                                                      : make_list_agenda(request);
}

/// A new agenda's outlook, without the cost of making one for a long list.
inline double initial_outlook(const Request& request) {
    const std::size_t messages = request.job->messages.prefixes.size();
    return messages == 1 ? make_ordered_agenda(request, false)->outlook()
                         : list_outlook(request.shard, request.job->target, messages);
}

}  // namespace noncegrid
