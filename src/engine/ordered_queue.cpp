// The queue for one message.
#include <map>

#include "engine/ledger.hpp"
#include "engine/work_queue.hpp"

namespace noncegrid {
namespace {

/// Beyond these, only gaps are leased, so that a slow worker can't make ordered output pile up in memory.
constexpr std::size_t kMostWaitingSolutions = 1 << 14;
constexpr std::size_t kMostCoveredRanges = 1 << 14;

class OrderedQueue : public WorkQueue {
public:
    OrderedQueue(const Request& request, bool keep_history)
        : shard_(request.shard),
          goal_(request.goal),
          keep_history_(keep_history),
          ledger_(shard_.last_position()),
          wanted_(request.job->target) {}

    std::optional<Task> take(double hashes) override {
        const auto first = ledger_.first_free();
        if (!first || enough_below(*first) || too_far_ahead(*first)) {
            return std::nullopt;
        }
        return Task{0, ledger_.take(std::min(to_count(hashes), shard_.run_from(*first))), {0}};
    }

    void release(const Task& task) override { ledger_.release(task.positions); }

    void record(const Task& task, Index covered, std::vector<Solution> solutions) override {
        std::optional<Digest> to_beat = record_;
        for (Solution& solution : solutions) {
            const Index position = shard_.position_of(solution.index()).value();
            if (beats(solution, to_beat) && !ledger_.covered().contains(position)) {
                waiting_.emplace(position, std::move(solution));
            }
        }
        ledger_.cover(task.positions.head(covered));
    }

    std::vector<Solution> take_final() override {
        return take_below(goal_.order == Goal::Order::any ? std::nullopt : ledger_.first_uncovered());
    }

    std::vector<Solution> take_provisional() override { return take_below(std::nullopt); }

    bool finished() const override {
        return shown_ == goal_.solutions || (!ledger_.first_uncovered() && waiting_.empty());
    }

    const Target& wanted() const override { return wanted_; }
    Index hashes() const override { return ledger_.covered_count(); }

    double expected_hashes() const override {
        const double left = ledger_.uncovered_count();
        return goal_.solutions
                   ? std::min(left, static_cast<double>(*goal_.solutions - shown_) / wanted_.probability())
                   : left;
    }

    std::optional<double> fraction_done() const override {
        const auto done = static_cast<double>(hashes());
        const double whole = done + ledger_.uncovered_count();
        return goal_.solutions || whole >= 0x1p64 || whole == 0 ? std::nullopt : std::optional(done / whole);
    }

    SavedState snapshot() const override {
        SavedState state{{ledger_.covered().ranges()}, history_, hashes()};
        for (const auto& [position, solution] : waiting_) {
            state.solutions.push_back(solution.hit());
        }
        return state;
    }

    void restore(const SavedState& state, std::vector<Solution> solutions) override {
        for (const Range range : state.covered.at(0)) {
            ledger_.cover(range);
        }
        for (Solution& solution : solutions) {
            const auto position = shard_.position_of(solution.index());
            if (!position || !ledger_.covered().contains(*position)) {
                throw std::out_of_range("a solution lies outside the covered ranges");
            }
            waiting_.emplace(*position, std::move(solution));
        }
    }

private:
    /// In a search for records: whether the solution is one, after `to_beat`, which it then replaces.
    bool beats(const Solution& solution, std::optional<Digest>& to_beat) const {
        if (goal_.order != Goal::Order::records) {
            return true;
        }
        const bool lower = !to_beat || solution.hash() < *to_beat;
        to_beat = lower ? solution.hash() : to_beat;
        return lower;
    }

    std::vector<Solution> take_below(std::optional<Index> end) {
        std::vector<Solution> ready;
        while (!waiting_.empty() && shown_ != goal_.solutions && (!end || waiting_.begin()->first < *end)) {
            Solution solution = std::move(waiting_.extract(waiting_.begin()).mapped());
            if (beats(solution, record_)) {
                ++shown_;
                if (keep_history_) {
                    history_.push_back(solution.hit());
                }
                ready.push_back(std::move(solution));
            }
        }
        if (record_ && !ready.empty()) {
            wanted_ = Target::leading_zeros(record_->size(), record_->leading_zero_bits());
        }
        return ready;
    }

    bool enough_below(Index position) const {
        if (!goal_.solutions || waiting_.size() < *goal_.solutions - shown_) {
            return false;
        }
        const auto below = std::distance(waiting_.begin(), waiting_.lower_bound(position));
        return static_cast<std::uint64_t>(below) >= *goal_.solutions - shown_;
    }

    bool too_far_ahead(Index position) const {
        const bool crowded =
            waiting_.size() > kMostWaitingSolutions || ledger_.covered().range_count() > kMostCoveredRanges;
        return crowded && position > ledger_.covered().back().value().last;
    }

    Shard shard_;
    Goal goal_;
    bool keep_history_;
    Ledger ledger_;
    Target wanted_;
    /// By position.
    std::map<Index, Solution> waiting_;
    std::uint64_t shown_ = 0;
    std::vector<Hit> history_;
    std::optional<Digest> record_;
};

}  // namespace

std::unique_ptr<WorkQueue> make_ordered_queue(const Request& request, bool keep_history) {
    return std::make_unique<OrderedQueue>(request, keep_history);
}

}  // namespace noncegrid
