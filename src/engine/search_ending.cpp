// How a search ends: it is answered, cancelled, out of time or out of workers.
#include <algorithm>

#include "engine/search_loop.hpp"

namespace noncegrid {
namespace {

/// How long a search that is cut short waits for its workers' last reports.
constexpr Seconds kLastReports{0.25};
/// Leases are sized to end by the time limit. They get this much longer before they are stopped.
constexpr Seconds kOvertime{0.005};

}  // namespace

void Search::Loop::cancel() {
    const auto lock = core_->lock();
    cancelled_ = state_.ending = true;
    for (const auto& epoch : state_.epochs) {
        core_->pool().stop_leases(*epoch);
    }
    state_.wake();
}

void Search::Loop::time_is_up() {
    const auto lock = core_->lock();
    state_.ending = true;
    state_.wake();
    after(deadline_, kOvertime, [this] {
        const auto held = core_->lock();
        for (const auto& epoch : state_.epochs) {
            core_->pool().stop_leases(*epoch);
        }
    });
}

bool Search::Loop::is_answered() const {
    return !state_.endless && state_.epochs.back()->queue->finished();
}

bool Search::Loop::is_over() {
    if (core_->is_closed()) {
        failure_ = "the engine has been shut down";
        return true;
    }
    if (is_answered()) {
        state_.ending = true;
        // Under `at_once` a solution arrives before its lease's report, so wait for that to count its hashes.
        if (state_.epochs.back()->request.goal.order != Goal::Order::at_once) {
            return true;
        }
    }
    if (state_.ending) {
        if (!std::exchange(awaits_last_reports_, true)) {
            after(last_reports_, kLastReports, [this] { conclude(); });
        }
        return std::all_of(state_.epochs.begin(), state_.epochs.end(),
                           [](const auto& epoch) { return epoch->leases == 0; });
    }
    if (state_.awaited == 0 && !core_->pool().has_workers(state_)) {
        failure_ = state_.devices.empty() && !state_.last_failure.empty()
                       ? state_.last_failure
                       : "no device is left; " + state_.last_failure;
        return true;
    }
    return false;
}

void Search::Loop::conclude() {
    events_.stop();
    auto lock = core_->lock();
    Outcome outcome{
        .progress = progress(), .failure = failure_, .coverage_in_doubt = state_.coverage_in_doubt};
    state_.ending = true;
    core_->remove_search(state_);
    const bool cancelled = cancelled_;
    lock.unlock();

    for (const auto& [severity, text] : std::exchange(state_.notices, {})) {
        notify(severity, text);
    }
    // Saved first, since showing provisional solutions changes what the queue takes for final.
    if (const auto failure = try_to_save(); failure && outcome.failure.empty()) {
        outcome.failure = *failure + "; the last good checkpoint is kept";
    }
    const bool answered = is_answered();
    for (const auto& epoch : state_.epochs) {
        const bool unordered = epoch->request.goal.order == Goal::Order::at_once;
        for (News news{epoch}; !news.ended;) {
            news.solutions =
                epoch->closed && !unordered ? std::vector<Solution>() : epoch->queue->take_provisional();
            news.ended = news.solutions.empty();
            outcome.provisional = outcome.provisional || (!news.ended && !unordered);
            tell(news);
        }
    }
    outcome.progress.solutions = solutions_;
    if (!outcome.failure.empty()) {
        outcome.status = Status::failed;
    } else if (!answered) {
        outcome.status = cancelled ? Status::interrupted : Status::time_limit;
    } else {
        outcome.status = solutions_ > 0 ? Status::found : Status::exhausted;
    }
    outcome_ = std::move(outcome);
}

void Search::Loop::leave_engine() {
    const auto lock = core_->lock();
    state_.ending = true;
    core_->remove_search(state_);
}

}  // namespace noncegrid
