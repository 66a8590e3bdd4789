// The queue for somebody else's lease, which a cluster's worker shares out among its own devices. It is cut
// along its indices, or along its messages if it has more of those. Hits are gathered, not judged.
#pragma once

#include "engine/ledger.hpp"
#include "engine/work_queue.hpp"

namespace noncegrid {

class RelayQueue : public WorkQueue {
public:
    RelayQueue(Lease lease, Target target);

    const Lease& lease() const { return lease_; }
    /// Enters a task's report. One that covers nothing says that its device is not ready.
    void gather(const Task& task, Index covered, const std::vector<Hit>& hits);
    /// The covered start of the lease, with its hits.
    ScanReport report() const;

    std::optional<Task> take(double hashes) override;
    void release(const Task& task) override { units_.release(units_of(task)); }
    bool finished() const override;
    bool all_leased() const override { return !units_.first_free(); }
    bool ends_with_range() const override { return true; }

    const Target& wanted() const override { return target_; }
    Index hashes() const override { return units_.covered_count() * unit_hashes_; }
    double expected_hashes() const override {
        return units_.uncovered_count() * static_cast<double>(unit_hashes_);
    }

    // It has no solutions, no progress to show, and nothing to save.
    void record(const Task& /*task*/, Index /*covered*/, std::vector<Solution> /*solutions*/) override {}
    std::vector<Solution> take_final() override { return {}; }
    std::vector<Solution> take_provisional() override { return {}; }
    std::optional<double> fraction_done() const override { return std::nullopt; }
    SavedState snapshot() const override { return {}; }
    void restore(SavedState /*state*/) override {}

private:
    Range units_of(const Task& task) const;
    /// Whether work from this unit on could not be reported, since those before have too many hits.
    bool overflows_before(Index unit) const;

    Lease lease_;
    Target target_;
    bool by_message_;
    /// A unit is one index on all messages, or one message on all indices.
    Index unit_hashes_;
    Ledger units_;
    /// No more than this many of the lease's indices can be reported.
    Index most_covered_;
    std::vector<Hit> hits_;
};

}  // namespace noncegrid
