#include "grid/grid_backend.hpp"

#include <algorithm>
#include <cmath>
#include <list>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "grid/known_answer.hpp"

namespace noncegrid {

double launch_hashes(const Frame& frame, const LaunchPolicy& policy) {
    const double hashes = policy.launch_blocks / frame.cost();
    const double column = policy.row_multiple / 2.0 * frame.low().size;
    return !frame.x_is_low && hashes < column && 2 * hashes >= column ? column : hashes;
}

Range next_step(const Frame& frame, Range range, double hashes, const LaunchPolicy& policy) {
    const Index row = frame.low().size;
    const Index area = row * frame.high().size;
    const Index numeral = range.first + frame.numeral_offset;
    Index count = to_count(hashes);
    if (count >= row) {
        const Index rows = count / row;
        // Round down to the executor's multiple of rows, or if there are too few, to whole warps of 32.
        const Index multiple =
            rows >= policy.row_multiple ? policy.row_multiple : std::min(policy.row_multiple, 32U);
        count = (rows >= multiple ? rows - rows % multiple : rows) * row - numeral % row;
    }
    range.last = std::min(range.last, frame.segment.indices.last);
    return range.head(std::min(count, area - numeral % area));
}

/// The scan of one lease. It goes in steps. A step is a run of indices on all the lease's messages, and may
/// take several launches. Only whole steps count as covered, so wherever the scan stops, all the messages
/// have been searched up to the same index.
class GridBackend::Scan {
public:
    Scan(GridBackend& backend, const std::shared_ptr<const Messages>& messages, const Lease& lease,
         const std::stop_token& stop)
        : backend_(backend),
          executor_(*backend.executor_),
          messages_(messages),
          lease_(lease),
          stop_(stop),
          policy_(latest_policy()) {
        for (const MessageId message : lease.messages) {
            groups_[messages->prefixes[message].size()].push_back(message);
        }
        // One hash in 2^bits passes the filter, so a step of this size should fill half the room for hits.
        const auto room = static_cast<double>(std::min(policy_.hit_capacity, lease.max_hits));
        step_limit_ = room / 2 * std::exp2(lease.filter.bits());
    }

    Scan(const Scan&) = delete;
    Scan& operator=(const Scan&) = delete;

    /// After an exception, the next scan must not find this one's launches.
    ~Scan() {
        for (; !in_flight_.empty(); in_flight_.pop_front()) {
            try {
                std::stop_source at_once;
                at_once.request_stop();
                executor_.collect(at_once.get_token());
            } catch (const std::exception&) {
                // The first failure is the one to report.
            }
        }
    }

    ScanReport run() {
        for (bool going = true; going;) {
            going = scan_until_overflow();
            while (!in_flight_.empty()) {
                collect_oldest();
            }
            // Drop the hits of a step that was not finished. A scan that covers it will find them again.
            std::erase_if(report_.hits,
                          [&](const Hit& hit) { return hit.index - lease_.range.first >= report_.covered; });
            going = std::exchange(overflowed_, false) || going;
        }
        return make_report(lease_, report_.covered, std::move(report_.hits));
    }

private:
    struct InFlight {
        Launch launch;
        /// For the last launch of a step, how many of the lease's indices are covered once it is collected.
        /// For any other, 0.
        Index covers = 0;
    };

    LaunchPolicy latest_policy() const {
        return executor_.launch_policy(messages_->hash, lease_.filter.sieve != nullptr);
    }

    /// Submits steps, from the first index that is not covered. Returns true if a launch had more hits than
    /// room, so that the scan must go back and take shorter steps.
    bool scan_until_overflow() {
        Index submitted = report_.covered;
        while (submitted < lease_.range.size() && report_.hits.size() < lease_.max_hits &&
               !stop_.stop_requested()) {
            const Range step = choose_step({lease_.range.first + submitted, lease_.range.last});
            for (const auto& [size, group] : groups_) {
                if (!submit(group, step)) {
                    return overflowed_;
                }
            }
            submitted += step.size();
            in_flight_.back().covers = submitted;
        }
        return false;
    }

    Range choose_step(Range rest) {
        const MessageId first = lease_.messages[0];
        const auto frame = backend_.cache_->frame(messages_, first, rest.first, policy_.split);
        // Asked anew, since an executor may size launches by the time that the last ones took. A caller that
        // wants hits as they come gets them sooner from shorter launches.
        const double hashes =
            std::min(launch_hashes(*frame, latest_policy()) / (lease_.on_hits ? 4 : 1), step_limit_);
        return next_step(*frame, rest, hashes / static_cast<double>(lease_.messages.size()), policy_);
    }

    /// Returns false if the step can't go on: a launch overflowed, a kernel is still being compiled, or the
    /// scan was stopped.
    bool submit(const std::vector<MessageId>& group, Range step) {
        for (bool done = false; !done;) {
            Launch launch = first_launch(messages_, group, step, policy_.split, *backend_.cache_);
            launch.set_filter(lease_.filter);
            launch.expected_hashes = std::min(
                lease_.expected_hashes, static_cast<double>(launch.frame->segment.indices.last - step.first) *
                                            static_cast<double>(lease_.messages.size()));
            done = launch.indices.last == step.last;
            step.first = launch.indices.last + 1;

            const auto kernel = executor_.prepare(launch);
            const bool unproven = kernel && !backend_.proven_.contains(*kernel);
            // A new kernel is tested first, and the test needs the executor idle.
            while (in_flight_.size() >= (unproven ? 1 : policy_.depth)) {
                collect_oldest();
            }
            if (!kernel || overflowed_ || stop_.stop_requested()) {
                return false;
            }
            if (unproven && !prove(*kernel, launch)) {
                return false;
            }
            in_flight_.push_back({std::move(launch)});
            try {
                executor_.submit(in_flight_.back().launch, *kernel);
            } catch (...) {
                in_flight_.pop_back();
                throw;
            }
        }
        return true;
    }

    /// Returns false if the kernel has failed, and the executor has another to try.
    bool prove(std::uint64_t kernel, const Launch& launch) {
        try {
            require_known_answer(executor_, kernel, launch, *messages_);
        } catch (const ResourceError& cause) {
            if (!executor_.replace(kernel, launch, cause)) {
                throw;
            }
            return false;
        }
        backend_.proven_.insert(kernel);
        return true;
    }

    void collect_oldest() {
        // It leaves the list first, since a launch whose collection throws is over too.
        std::list<InFlight> taken;
        taken.splice(taken.end(), in_flight_, in_flight_.begin());
        const InFlight& oldest = taken.front();
        const auto hits = executor_.collect(stop_);
        std::vector<Hit> found;
        for (const GridHit& grid_hit : hits ? std::span(*hits) : std::span<const GridHit>()) {
            if (const Hit hit = oldest.launch.locate(grid_hit); oldest.launch.indices.contains(hit.index)) {
                found.push_back(hit);
            }
        }
        // A launch that a stop may have cut short covers nothing, but a pool may still take its hits.
        if (lease_.on_hits && !found.empty()) {
            lease_.on_hits(found);
        }
        if (overflowed_ || stop_.stop_requested()) {
            return;
        }
        if (!hits) {
            return shrink_steps(oldest.launch);
        }
        report_.hits.insert(report_.hits.end(), found.begin(), found.end());
        report_.covered = std::max(report_.covered, oldest.covers);
    }

    void shrink_steps(const Launch& overflowing) {
        if (overflowing.indices.size() == 1) {
            throw ResourceError("it reports more hits than it has hashes");
        }
        overflowed_ = true;
        step_limit_ = static_cast<double>(overflowing.indices.size() * lease_.messages.size()) / 4;
    }

    GridBackend& backend_;
    Executor& executor_;
    const std::shared_ptr<const Messages>& messages_;
    const Lease& lease_;
    const std::stop_token& stop_;
    LaunchPolicy policy_;
    /// Messages by the length of their prefix: each group has one frame.
    std::map<std::size_t, std::vector<MessageId>> groups_;
    /// The most hashes that a step may have, so that its hits are likely to fit.
    double step_limit_ = 0;
    std::list<InFlight> in_flight_;
    bool overflowed_ = false;
    ScanReport report_;
};

GridBackend::GridBackend(std::unique_ptr<Executor> executor, std::shared_ptr<FrameCache> cache)
    : executor_(std::move(executor)), cache_(std::move(cache)) {}

ScanReport GridBackend::scan(const std::shared_ptr<const Messages>& messages, const Lease& lease,
                             const std::stop_token& stop) {
    return Scan(*this, messages, lease, stop).run();
}

}  // namespace noncegrid
