#include "mining/failover_feed.hpp"

#include <fmt/ranges.h>

#include <deque>
#include <utility>

#include "base/error.hpp"

namespace noncegrid::mining {
namespace {

/// The pauses between tries double from the shortest to the longest.
constexpr Seconds kShortestPause{0.5};
constexpr Seconds kLongestPause{30};
/// While another server is mined for, a better one is tried at least this often.
constexpr Seconds kLongestRound{14};
/// After a connection that served for this long, or had a find accepted, the pauses start from the shortest.
constexpr Seconds kSteadyConnection{30};
/// Servers are dialled in turn, each when those before it have failed. After this long without work all are
/// dialled, so that one which hangs holds up no other.
constexpr Seconds kPatienceAtStart{3};
constexpr Seconds kPatienceAfterLoss{0.5};
/// A server that was left for a better one stays connected for this long, to take its last shares.
constexpr Seconds kFarewell{2};
/// A server that gives work but does not take what is found may not displace a working one for a while. That
/// hold-off doubles from the shortest to the longest. The first is brief, since a fast miner fills even a
/// moment's fault with rejections.
constexpr Seconds kShortestHoldOff = kLongestRound;
constexpr Seconds kLongestHoldOff{30 * 60};
/// A trouble that has come more often than this in a row is only in the debug log.
constexpr unsigned kMostRepeatsShown = 5;

Clock::time_point time_after(Clock::time_point start, Seconds delay) {
    return start + std::chrono::duration_cast<Clock::duration>(delay);
}

class FailoverFeed : public Feed {
public:
    FailoverFeed(const std::vector<Server>& servers, const ServerFeedMaker& make_feed, EventLoop& loop,
                 FeedEvents events)
        : loop_(loop), events_(std::move(events)) {
        for (const Server& server : servers) {
            Slot& slot = slots_.emplace_back();
            slot.server = server;
            ServerEvents its_events;
            its_events.on_work = std::bind_front(&FailoverFeed::take_work, this, std::ref(slot));
            its_events.on_result = std::bind_front(&FailoverFeed::take_result, this, std::ref(slot));
            its_events.on_trouble = std::bind_front(&FailoverFeed::take_trouble, this, std::ref(slot));
            its_events.notify = events_.notify;
            slot.feed = make_feed(server, loop, std::move(its_events));
        }
        dial_all_after(kPatienceAtStart);
        reconsider();
    }

    bool awaits_result() const override {
        return std::any_of(slots_.begin(), slots_.end(),
                           [](const Slot& slot) { return slot.feed->awaits_result(); });
    }

    std::string server() const override { return active_ != nullptr ? active_->server.address : ""; }
    std::uint64_t troubles() const override { return troubles_; }

private:
    enum class State { idle, connecting, serving, pausing };

    struct Slot {
        Server server;
        std::unique_ptr<ServerFeed> feed;
        State state = State::idle;
        /// The latest, while it is serving.
        std::optional<Work> work;
        /// When it began to connect, or to serve.
        Clock::time_point since;
        /// The end of a pause, or of a farewell.
        Pending timer;
        Seconds pause{0};
        /// A pause may be cut short, but not to before this.
        Clock::time_point earliest_try;
        std::optional<Trouble> trouble;
        unsigned repeats = 0;
        bool is_known_to_be_there = false;
        /// What it has answered on this connection.
        bool has_accepted = false;
        bool has_rejected = false;
        /// The length of its last hold-off.
        Seconds hold_off{0};
        /// Set during a hold-off.
        Pending hold_off_timer;
    };

    void take_work(Slot& slot, std::optional<Work> work) {
        slot.work = std::move(work);
        if (&slot == active_) {
            events_.on_work(slot.work);
        } else if (std::exchange(slot.state, State::serving) != State::serving) {
            slot.since = Clock::now();
            has_worked_ = true;
            reconsider();
        }
    }

    void take_result(Slot& slot, Result result) {
        slot.has_rejected |= result.answer == Result::Answer::rejected;
        if (result.answer == Result::Answer::accepted) {
            slot.has_accepted = true;
            forgive(slot);
            if (slot.hold_off_timer) {
                end_hold_off_after(slot, Seconds(0));
            }
            slot.hold_off = Seconds(0);
        }
        result.server = slot.server.address;
        events_.on_result(result);
    }

    static void forgive(Slot& slot) {
        slot.pause = Seconds(0);
        slot.repeats = 0;
    }

    void end_hold_off_after(Slot& slot, Seconds delay) {
        slot.hold_off_timer = after(loop_, delay, [this, &slot] {
            slot.hold_off_timer = nullptr;
            reconsider();
        });
    }

    /// Whether the connection wasted what was found for it. Any outage may leave the last shares unanswered,
    /// so that counts only if none was accepted before them.
    static bool has_wasted_finds(const Slot& slot, const Trouble& trouble) {
        return trouble.kind == Trouble::Kind::rejection ||
               (slot.state == State::serving && !slot.has_accepted &&
                (slot.has_rejected || slot.feed->awaits_result()));
    }

    void take_trouble(Slot& slot, const Trouble& trouble) {
        const bool was_active = &slot == active_;
        if (trouble.kind == Trouble::Kind::unknown_request) {
            events_.notify(Severity::info, slot.server.name() + ": " + trouble.why);
            hang_up(slot);
            dial(slot);
        } else {
            pause(slot, trouble);
        }
        if (was_active) {
            end_farewells();
            dial_all_after(kPatienceAfterLoss);
        }
        // Two servers that both reject everything would wake each other for ever.
        if (was_active && trouble.kind != Trouble::Kind::rejection) {
            cut_pauses_short(slot);
        }
        reconsider();
    }

    void pause(Slot& slot, const Trouble& trouble) {
        const auto now = Clock::now();
        const bool has_served = slot.state == State::serving;
        const bool is_held_off = has_wasted_finds(slot, trouble);
        if (is_held_off) {
            slot.hold_off = std::clamp(2 * slot.hold_off, kShortestHoldOff, kLongestHoldOff);
            end_hold_off_after(slot, slot.hold_off);
        } else if (has_served && now - slot.since > kSteadyConnection) {
            forgive(slot);
        }
        slot.repeats = slot.trouble && slot.trouble->why == trouble.why ? slot.repeats + 1 : 1;
        slot.trouble = trouble;
        ++troubles_;
        slot.is_known_to_be_there |= trouble.kind == Trouble::Kind::passing;
        hang_up(slot);
        require_hope();

        const Seconds rest_of_round = kLongestRound - (has_served ? Seconds(0) : now - slot.since);
        slot.pause = std::clamp(2 * slot.pause, kShortestPause,
                                slots_.size() == 1 ? kLongestPause : std::max(kShortestPause, rest_of_round));
        const Seconds wait = std::max(slot.pause, trouble.wait);
        slot.earliest_try = time_after(now, std::max(kShortestPause, trouble.wait));
        slot.state = State::pausing;
        slot.timer = after(loop_, wait, [&slot] { dial(slot); });
        const Severity severity = slot.repeats > kMostRepeatsShown ? Severity::debug : Severity::warning;
        events_.notify(severity,
                       fmt::format("{}: {}; trying again in {}{}", slot.server.name(), trouble.why,
                                   format_duration(wait),
                                   slot.repeats == kMostRepeatsShown ? ", and from then on quietly" : ""));
        if (is_held_off && slots_.size() > 1) {
            events_.notify(severity, fmt::format("for {}, any server that works comes before {}",
                                                 format_duration(slot.hold_off), slot.server.name()));
        }
    }

    /// A server that was being let go may have stalled unnoticed. Only a new login shows that it works.
    void end_farewells() {
        for (Slot& slot : slots_) {
            if (slot.state == State::serving) {
                hang_up(slot);
            }
        }
    }

    /// Any server but the one that was just lost may have come back since its last try.
    void cut_pauses_short(const Slot& lost) {
        for (Slot& slot : slots_) {
            if (slot.state == State::pausing && &slot != &lost) {
                slot.timer = after(loop_, slot.earliest_try - Clock::now(), [&slot] { dial(slot); });
            }
        }
    }

    /// Ends a run that never began.
    void require_hope() const {
        using enum Trouble::Kind;
        std::vector<std::string> reasons;
        bool is_users_fault = false;
        for (const Slot& slot : slots_) {
            const Trouble::Kind kind = slot.trouble ? slot.trouble->kind : passing;
            if (has_worked_ || kind == passing || (kind == unreachable && slot.is_known_to_be_there)) {
                return;
            }
            reasons.push_back(slot.server.name() + ": " + slot.trouble->why);
            is_users_fault |= kind == mismatch;
        }
        const std::string text = fmt::format("can't mine for {}", fmt::join(reasons, "; nor for "));
        is_users_fault ? throw InputError(text) : throw ResourceError(text);
    }

    static void dial(Slot& slot) {
        slot.state = State::connecting;
        slot.has_accepted = slot.has_rejected = false;
        slot.since = Clock::now();
        slot.timer = nullptr;
        slot.feed->connect();
    }

    static void hang_up(Slot& slot) {
        slot.state = State::idle;
        slot.work.reset();
        slot.timer = nullptr;
        slot.feed->disconnect();
    }

    void dial_all_after(Seconds patience) {
        dials_all_ = false;
        patience_ = after(loop_, patience, [this] {
            dials_all_ = true;
            reconsider();
        });
    }

    /// Mines for the best server that is serving, dials those that are needed, and lets go of the rest.
    void reconsider() {
        const auto best = std::find_if(slots_.begin(), slots_.end(), [](const Slot& slot) {
            return slot.state == State::serving && !slot.hold_off_timer;
        });
        activate(best != slots_.end() ? &*best : last_resort());
        bool earlier_have_failed = true;
        for (auto slot = slots_.begin(); slot != slots_.end(); ++slot) {
            const bool is_needed = slot <= best && (earlier_have_failed || dials_all_);
            // One that is owed a block is dialled wherever it stands.
            if (slot->state == State::idle && (is_needed || slot->feed->awaits_result())) {
                dial(*slot);
            } else if (slot > best) {
                let_go(*slot);
            }
            earlier_have_failed &= slot->state == State::pausing || slot->hold_off_timer != nullptr;
        }
    }

    /// A server that is held off is better than none, but displaces no other.
    Slot* last_resort() {
        const auto is_serving = [](const Slot& slot) { return slot.state == State::serving; };
        if (active_ != nullptr && is_serving(*active_)) {
            return active_;
        }
        const auto first = std::find_if(slots_.begin(), slots_.end(), is_serving);
        return first != slots_.end() ? &*first : nullptr;
    }

    void activate(Slot* slot) {
        if (std::exchange(active_, slot) == slot) {
            return;
        }
        if (slot != nullptr) {
            events_.notify(Severity::info, "mining for " + slot->server.name());
        }
        events_.on_work(slot != nullptr ? slot->work : std::nullopt);
    }

    /// A server that is owed a block, or owes an answer, is kept until that is settled.
    void let_go(Slot& slot) {
        if (slot.state == State::serving && !slot.timer) {
            slot.timer = after(loop_, kFarewell, [this, &slot] {
                slot.timer = nullptr;
                slot.feed->awaits_result() ? let_go(slot) : hang_up(slot);
            });
        } else if (slot.state != State::serving && !slot.feed->awaits_result()) {
            hang_up(slot);
        }
    }

    EventLoop& loop_;
    FeedEvents events_;
    std::deque<Slot> slots_;
    Slot* active_ = nullptr;
    std::uint64_t troubles_ = 0;
    bool has_worked_ = false;
    bool dials_all_ = false;
    Pending patience_;
};

}  // namespace

FeedMaker failover_feed(std::vector<Server> servers, ServerFeedMaker make_feed) {
    return
        [servers = std::move(servers), make_feed = std::move(make_feed)](EventLoop& loop, FeedEvents events) {
            return std::make_unique<FailoverFeed>(servers, make_feed, loop, std::move(events));
        };
}

}  // namespace noncegrid::mining
