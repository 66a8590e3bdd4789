#include "engine/relay_queue.hpp"

#include <algorithm>

namespace noncegrid {

RelayQueue::RelayQueue(Lease lease, Target target)
    : lease_(std::move(lease)),
      target_(std::move(target)),
      by_message_(lease_.messages.size() > lease_.range.size()),
      unit_hashes_(by_message_ ? lease_.range.size() : lease_.messages.size()),
      units_(by_message_ ? lease_.messages.size() - 1 : lease_.range.last - lease_.range.first),
      most_covered_(lease_.range.size()) {}

std::optional<Task> RelayQueue::take(double hashes) {
    const auto first = units_.first_free();
    if (!first || most_covered_ == 0 || overflows_before(*first)) {
        return std::nullopt;
    }
    const Range units = units_.take(to_count(hashes / static_cast<double>(unit_hashes_)));
    if (!by_message_) {
        return Task{0, units, lease_.messages};
    }
    const auto messages = lease_.messages.begin() + static_cast<std::ptrdiff_t>(units.first);
    return Task{static_cast<std::size_t>(units.first),
                {0, most_covered_ - 1},
                {messages, messages + static_cast<std::ptrdiff_t>(units.size())}};
}

void RelayQueue::gather(const Task& task, Index covered, const std::vector<Hit>& hits) {
    if (covered == 0) {
        // The device is not ready. If nothing is covered yet, give the lease back: the controller may have a
        // worker that is.
        most_covered_ = units_.covered_count() == 0 ? 0 : most_covered_;
        return;
    }
    hits_.insert(hits_.end(), hits.begin(), hits.end());
    units_.cover(by_message_ ? units_of(task) : task.positions.head(covered));
    most_covered_ = by_message_ ? std::min(most_covered_, covered) : most_covered_;
}

ScanReport RelayQueue::report() const {
    // A task that was overdue may have been reported twice.
    std::vector<Hit> hits = hits_;
    std::sort(hits.begin(), hits.end());
    hits.erase(std::unique(hits.begin(), hits.end()), hits.end());
    const auto gap = units_.first_uncovered();
    const Index covered = !gap ? most_covered_ : by_message_ ? 0 : *gap;
    return make_report(lease_, covered, std::move(hits));
}

bool RelayQueue::finished() const {
    const auto gap = units_.first_uncovered();
    return !gap || most_covered_ == 0 || overflows_before(*gap);
}

Range RelayQueue::units_of(const Task& task) const {
    return by_message_ ? Range{task.cohort, task.cohort + task.messages.size() - 1} : task.positions;
}

bool RelayQueue::overflows_before(Index unit) const {
    return !by_message_ && hits_.size() >= lease_.max_hits && unit > units_.covered().back().value().last;
}

}  // namespace noncegrid
