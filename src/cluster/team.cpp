#include "cluster/team.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "base/numbers.hpp"
#include "base/start_thread.hpp"

namespace noncegrid::cluster {

/// Shorter pieces would even out the finish by less than they cost to start.
constexpr double kShortestPieceSeconds = 0.01;
constexpr double kFirstLeaseSeconds = 0.001;

/// One lease. It is cut along its indices, or along its messages if it has more of those.
class Team::Deal {
public:
    Deal(const std::shared_ptr<const Messages>& messages, const Lease& lease, double team_rate)
        : messages_(messages),
          lease_(lease),
          team_rate_(team_rate),
          by_message_(lease.messages.size() > lease.range.size()),
          units_(by_message_ ? lease.messages.size() : lease.range.size()),
          unit_blocks_(messages->cost() *
                       static_cast<double>(by_message_ ? lease.range.size() : lease.messages.size())),
          whole_(lease.range.size()) {}

    void work(Member& member, const std::stop_token& stop) {
        const double rate = member.rate();
        member.blocks /= 2;
        member.seconds /= 2;
        try {
            while (const auto piece = stop.stop_requested() ? std::nullopt : take(rate)) {
                const Clock::time_point start = Clock::now();
                const ScanReport report = member.backend->scan(messages_, *piece, stop);
                if (report.covered != 0) {
                    member.blocks += static_cast<double>(report.covered) *
                                     static_cast<double>(piece->messages.size()) * messages_->cost();
                    member.seconds += Seconds(Clock::now() - start).count();
                }
                hand_in(*piece, report);
            }
        } catch (...) {
            const std::scoped_lock lock(mutex_);
            failure_ = std::current_exception();
        }
        // A member that got no piece must not decay to 0/0.
        if (member.seconds < kFirstLeaseSeconds) {
            member.blocks *= 2;
            member.seconds *= 2;
        }
    }

    ScanReport finish() {
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        Index covered = std::min(whole_, dealt_);
        if (by_message_) {
            covered = dealt_ == units_ ? whole_ : 0;
        }
        return make_report(lease_, covered, std::move(hits_));
    }

private:
    std::optional<Lease> take(double rate) {
        const std::scoped_lock lock(mutex_);
        const bool pointless = by_message_ ? whole_ == 0 : dealt_ >= whole_ || hits_.size() > lease_.max_hits;
        if (dealt_ == units_ || pointless || failure_) {
            return std::nullopt;
        }
        const Index left = units_ - dealt_;
        const double share = static_cast<double>(left) * rate / team_rate_;
        const double wanted = std::max(share / 2, rate * kShortestPieceSeconds / unit_blocks_);
        const Index count = std::min(left, to_count(wanted));

        Lease piece = lease_;
        if (by_message_) {
            const auto first = lease_.messages.begin() + static_cast<std::ptrdiff_t>(dealt_);
            piece.messages.assign(first, first + static_cast<std::ptrdiff_t>(count));
            piece.range = lease_.range.head(whole_);
        } else {
            piece.range = Range{lease_.range.first + dealt_, lease_.range.last}.head(count);
        }
        dealt_ += count;
        return piece;
    }

    void hand_in(const Lease& piece, const ScanReport& report) {
        const std::scoped_lock lock(mutex_);
        hits_.insert(hits_.end(), report.hits.begin(), report.hits.end());
        if (report.covered < piece.range.size()) {
            whole_ = std::min(whole_, piece.range.first - lease_.range.first + report.covered);
        }
    }

    const std::shared_ptr<const Messages>& messages_;
    const Lease& lease_;
    double team_rate_;
    bool by_message_;
    Index units_;
    double unit_blocks_;

    std::mutex mutex_;
    Index dealt_ = 0;
    /// How many of the lease's indices come before the first that a piece left out.
    Index whole_;
    std::vector<Hit> hits_;
    std::exception_ptr failure_;
};

Team::Team(std::vector<std::shared_ptr<Backend>> backends) {
    for (auto& backend : backends) {
        const double first_lease = backend->info(HashKind::sha256).first_lease;
        members_.push_back({std::move(backend), first_lease, kFirstLeaseSeconds});
    }
}

BackendInfo Team::info(HashKind hash) const {
    BackendInfo info = members_[0].backend->info(hash);
    for (std::size_t i = 1; i < members_.size(); ++i) {
        info.first_lease += members_[i].backend->info(hash).first_lease;
    }
    if (members_.size() > 1) {
        info.engine = fmt::format("{} x {}", members_.size(), info.engine);
    }
    return info;
}

ScanReport Team::scan(const std::shared_ptr<const Messages>& messages, const Lease& lease,
                      const std::stop_token& stop) {
    if (members_.size() == 1) {
        return members_[0].backend->scan(messages, lease, stop);
    }
    double team_rate = 0;
    for (const Member& member : members_) {
        team_rate += member.rate();
    }
    Deal deal(messages, lease, team_rate);
    {
        std::vector<std::jthread> threads;
        threads.reserve(members_.size());
        for (Member& member : members_) {
            threads.push_back(start_thread([&deal, &member, &stop] { deal.work(member, stop); }));
        }
    }
    return deal.finish();
}

}  // namespace noncegrid::cluster
