// The waiting thread's side of a search: a Boost.Asio loop that runs its timers and calls its observer. The
// workers don't wait for it: each enters its own report and takes its next lease, under the engine's mutex.
#include "engine/engine.hpp"

// Boost 1.74 uses std::exchange without including <utility>.
#include <utility>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <map>

#include "engine/engine_core.hpp"
#include "engine/resume.hpp"

namespace noncegrid {
namespace {

constexpr Seconds kTick{0.1};
/// How long a search that is cut short waits for its workers' last reports.
constexpr Seconds kLastReports{0.25};
/// Leases are sized to end by the time limit. They get this much longer before they are stopped.
constexpr Seconds kOvertime{0.005};
/// Saves start a tick apart, so that a short run keeps its work too, and slow down to this.
constexpr Seconds kLongestSaveInterval{4};
/// A source that is still running after this long is waiting for strangers, not starting a device.
constexpr Seconds kDeviceStartTime{5};
constexpr Seconds kLongestTimer = std::chrono::years(100);

Clock::duration clock_time(Seconds time) {
    return std::chrono::duration_cast<Clock::duration>(std::min(time, kLongestTimer));
}

std::shared_ptr<Epoch> new_epoch(Request request, bool keep_history) {
    auto queue = make_work_queue(request, keep_history);
    return std::make_shared<Epoch>(Epoch{std::move(request), std::move(queue)});
}

}  // namespace

class Search::Loop {
public:
    Loop(std::shared_ptr<EngineCore> core, SearchState state, Observer observer, WorkSource source = {})
        : core_(std::move(core)),
          state_(std::move(state)),
          observer_(std::move(observer)),
          source_(std::move(source)) {
        state_.wake = [this] {
            if (!woken_) {
                boost::asio::post(events_, [this] { advance(); });
                woken_ = true;
            }
        };
        earlier_hashes_ = hashes();
        if (earlier_hashes_ == 0) {
            save();
        }
    }

    Loop(const Loop&) = delete;
    Loop& operator=(const Loop&) = delete;
    ~Loop() { leave_engine(); }

    void start(Workforce workforce) {
        after(ticker_, kTick, [this] { tick(); });
        const auto lock = core_->lock();
        state_.wake();
        if (core_->is_closed()) {
            return;
        }
        WorkerPool& pool = core_->pool();
        pool.add_search(state_);
        if (workforce.workers.empty() || pool.is_running(workforce.workers.front().name)) {
            state_.started = submitted_;
        }
        for (WorkerSpec& spec : workforce.workers) {
            const Seconds delay = pool.is_running(spec.name) ? spec.delay.warm : spec.delay.cold;
            late_[delay].workers.push_back(std::move(spec));
            ++state_.awaited;
        }
        for (WorkerSource& source : workforce.sources) {
            const Seconds delay = core_->has_started(source) ? source.delay.warm : source.delay.cold;
            late_[delay].sources.push_back(std::move(source));
            ++state_.awaited;
        }
        admit_workers(Seconds(0));
    }

    void replace(Request request) {
        auto epoch = new_epoch(std::move(request), observer_.save != nullptr);
        const auto lock = core_->lock();
        if (!state_.ending) {
            for (const auto& old : state_.epochs) {
                close(*old);
            }
            ++replacements_;
            add(std::move(epoch));
        }
    }

    void cancel() {
        const auto lock = core_->lock();
        cancelled_ = state_.ending = true;
        for (const auto& epoch : state_.epochs) {
            core_->pool().stop_leases(*epoch);
        }
        state_.wake();
    }

    std::optional<Outcome> wait_for(Seconds time) {
        try {
            if (!outcome_) {
                events_.run_for(clock_time(time));
            }
        } catch (...) {
            leave_engine();
            outcome_ = {.status = Status::failed, .failure = "the search has ended with an error"};
            try_to_save();
            throw;
        }
        return outcome_;
    }

private:
    /// What an epoch has for the observer.
    struct News {
        std::shared_ptr<Epoch> epoch;
        std::vector<Solution> solutions;
        bool ended = false;
    };

    template <class Then>
    static void after(boost::asio::steady_timer& timer, Seconds time, Then then) {
        timer.expires_after(clock_time(time));
        timer.async_wait([then](const boost::system::error_code& cancelled) {
            if (!cancelled) {
                then();
            }
        });
    }

    // These are called under the lock.

    /// Lets the workers and sources join whose delay is `due` or less.
    void admit_workers(Seconds due) {
        while (!late_.empty() && late_.begin()->first <= due) {
            Workforce group = std::move(late_.extract(late_.begin()).mapped());
            for (WorkerSpec& spec : group.workers) {
                --state_.awaited;
                core_->pool().join(state_, std::move(spec));
            }
            for (const WorkerSource& source : group.sources) {
                --state_.awaited;
                core_->join(state_, source);
            }
        }
        core_->pool().dispatch();
        if (!late_.empty()) {
            const Seconds next = late_.begin()->first;
            after(late_timer_, next - (Clock::now() - submitted_), [this, next] {
                const auto lock = core_->lock();
                if (!state_.ending && !core_->is_closed()) {
                    admit_workers(next);
                }
            });
        }
    }

    void add(std::shared_ptr<Epoch> epoch) {
        state_.epochs.push_back(std::move(epoch));
        state_.rates_are_stale = true;
        core_->pool().dispatch();
        state_.wake();
    }

    void close(Epoch& epoch) {
        if (!std::exchange(epoch.closed, true)) {
            core_->pool().stop_leases(epoch);
        }
    }

    Index hashes() const {
        Index sum = ended_hashes_;
        for (const auto& epoch : state_.epochs) {
            sum += epoch->queue->hashes();
        }
        return sum;
    }

    Progress progress() {
        const auto now = Clock::now();
        Progress progress{.elapsed = now - state_.started.value_or(now),
                          .hashes = hashes(),
                          .hashes_this_run = hashes() - earlier_hashes_,
                          .proof = state_.proof,
                          .solutions = solutions_};
        if (!state_.epochs.empty()) {
            const Epoch& newest = *state_.epochs.back();
            progress.nearest = newest.nearest;
            progress.expected_hashes = newest.queue->expected_hashes();
            progress.fraction_done = newest.queue->fraction_done();
        }
        core_->pool().describe(state_, progress);
        progress.rate_is_settled =
            progress.rate_is_settled && (state_.awaited == 0 || progress.elapsed > kDeviceStartTime);
        return progress;
    }

    /// The newest epoch stays, to tell the search's progress and its end.
    std::vector<News> gather_news() {
        std::vector<News> all;
        for (auto place = state_.epochs.begin(); place != state_.epochs.end();) {
            Epoch& epoch = **place;
            News news{*place};
            if (!epoch.closed || epoch.request.goal.order == Goal::Order::at_once) {
                news.solutions = epoch.queue->take_final();
            }
            if (epoch.queue->finished()) {
                close(epoch);
            }
            const bool is_newest = ++place == state_.epochs.end();
            news.ended = epoch.closed && epoch.leases == 0 && (!is_newest || state_.endless);
            if (news.ended) {
                ended_hashes_ += epoch.queue->hashes();
                state_.epochs.erase(std::prev(place));
            }
            if (news.ended || !news.solutions.empty()) {
                all.push_back(std::move(news));
            }
        }
        return all;
    }

    bool is_answered() const { return !state_.endless && state_.epochs.back()->queue->finished(); }

    /// Whether the search is over. If it waits for last reports, this sets the timer that ends the wait.
    bool is_over() {
        if (core_->is_closed()) {
            failure_ = "the engine has been shut down";
            return true;
        }
        if (is_answered()) {
            state_.ending = true;
            // Solutions that came early are ahead of the count of hashes.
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

    bool wants_request() const {
        return !state_.ending && !source_is_dry_ &&
               std::all_of(state_.epochs.begin(), state_.epochs.end(),
                           [](const auto& epoch) { return epoch->closed || epoch->queue->all_leased(); });
    }

    // These take the lock themselves, and never hold it while they call the observer.

    /// Follows every event: shows what has become final, and ends the search or keeps it supplied.
    void advance() {
        auto lock = core_->lock();
        woken_ = false;
        if (state_.error) {
            std::rethrow_exception(state_.error);
        }
        if (state_.started && state_.time_limit && !std::exchange(awaits_time_limit_, true)) {
            after(deadline_, *state_.time_limit - (Clock::now() - *state_.started), [this] { time_is_up(); });
        }
        const auto notices = std::exchange(state_.notices, {});
        const std::vector<News> news = gather_news();
        // The observer may answer a solution with a new request, so the search does not end before it has
        // seen them all. A cancelled search does: a checkpoint may have millions to show again.
        const bool over = (news.empty() || cancelled_) && is_over();
        if (!news.empty()) {
            state_.wake();
        }
        core_->pool().dispatch();
        lock.unlock();

        for (const auto& [severity, text] : notices) {
            notify(severity, text);
        }
        std::for_each(news.begin(), news.end(), [&](const News& each) { tell(each); });
        if (over) {
            conclude();
        } else if (source_) {
            ask_source();
        }
    }

    void ask_source() {
        auto lock = core_->lock();
        if (!wants_request()) {
            return;
        }
        const std::uint64_t replacements = replacements_;
        lock.unlock();
        auto request = source_();
        source_is_dry_ = !request;
        if (request) {
            auto epoch = new_epoch(std::move(*request), false);
            lock.lock();
            if (replacements == replacements_) {
                add(std::move(epoch));
            }
        }
    }

    void notify(Severity severity, const std::string& text) const {
        if (observer_.notify) {
            observer_.notify(severity, text);
        }
    }

    void tell(const News& news) {
        solutions_ += news.solutions.size();
        if (!news.solutions.empty() && observer_.on_solutions) {
            observer_.on_solutions(news.epoch->request, news.solutions);
        }
        if (news.ended && observer_.on_request_ended) {
            auto lock = core_->lock();
            const Index tried = news.epoch->queue->hashes();
            lock.unlock();
            observer_.on_request_ended(news.epoch->request, tried);
        }
    }

    void time_is_up() {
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

    void tick() {
        after(ticker_, kTick, [this] { tick(); });
        source_is_dry_ = false;
        auto lock = core_->lock();
        core_->tick();
        state_.wake();
        const Progress now = progress();
        lock.unlock();
        if (observer_.on_progress) {
            observer_.on_progress(now);
        }
        lock.lock();
        const bool last_save_is_near = state_.ending;
        lock.unlock();
        if (!last_save_is_near && Clock::now() - last_save_ >= save_interval_) {
            save_interval_ = std::min(2 * save_interval_, kLongestSaveInterval);
            const auto failure = try_to_save();
            if (failure && !save_is_failing_) {
                notify(Severity::warning,
                       *failure + "; the last good checkpoint is kept, and the search goes on");
            }
            save_is_failing_ = failure.has_value();
        }
    }

    void save() {
        if (!observer_.save) {
            return;
        }
        auto lock = core_->lock();
        const bool only_resumed = earlier_hashes_ > 0 && hashes() == earlier_hashes_;
        if (!only_resumed && !state_.epochs.empty()) {
            SavedState state = state_.epochs.back()->queue->snapshot();
            state.nearest = state_.epochs.back()->nearest;
            state.coverage_in_doubt = state_.coverage_in_doubt;
            lock.unlock();
            last_save_ = Clock::now();
            observer_.save(std::move(state));
        }
    }

    std::optional<std::string> try_to_save() {
        try {
            save();
            return std::nullopt;
        } catch (const ResourceError& error) {
            return error.what();
        }
    }

    /// From here on no worker touches the search.
    void leave_engine() {
        const auto lock = core_->lock();
        state_.ending = true;
        core_->remove_search(state_);
    }

    void conclude() {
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

    boost::asio::io_context events_{1};
    boost::asio::steady_timer ticker_{events_};
    boost::asio::steady_timer late_timer_{events_};
    boost::asio::steady_timer deadline_{events_};
    boost::asio::steady_timer last_reports_{events_};

    std::shared_ptr<EngineCore> core_;
    // Under the lock.
    SearchState state_;
    bool woken_ = false;
    bool cancelled_ = false;
    std::uint64_t replacements_ = 0;

    // The waiting thread's own.
    Observer observer_;
    WorkSource source_;
    bool source_is_dry_ = false;
    /// Those that have yet to join, by their delay.
    std::map<Seconds, Workforce> late_;
    Clock::time_point submitted_ = Clock::now();
    Clock::time_point last_save_ = submitted_;
    Seconds save_interval_ = kTick / 2;
    bool save_is_failing_ = false;
    bool awaits_time_limit_ = false;
    bool awaits_last_reports_ = false;
    Index earlier_hashes_ = 0;
    /// Of the epochs that are gone.
    Index ended_hashes_ = 0;
    std::uint64_t solutions_ = 0;
    std::string failure_;
    std::optional<Outcome> outcome_;
};

Search::Search(std::unique_ptr<Loop> loop) : loop_(std::move(loop)) {}
Search::Search(Search&&) noexcept = default;
Search& Search::operator=(Search&&) noexcept = default;
Search::~Search() = default;

void Search::replace(Request request) {
    loop_->replace(std::move(request));
}

void Search::cancel() {
    loop_->cancel();
}

Outcome Search::wait(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { cancel(); });
    return loop_->wait_for(kLongestTimer).value();
}

std::optional<Outcome> Search::wait_for(Seconds time) {
    return loop_->wait_for(time);
}

Engine::Engine(Timeouts timeouts) : core_(EngineCore::make(timeouts)) {}

Engine::~Engine() {
    close(Seconds(1));
}

Search Engine::submit(Request request, Observer observer, Workforce workforce,
                      std::optional<SavedState> earlier) {
    // OpenSSL crashes if memory runs out during its first use, so that comes before any thread takes a stack.
    const Verifier first_use(request.job);
    SearchState state{.time_limit = request.time_limit};
    state.epochs.push_back(new_epoch(std::move(request), observer.save != nullptr));
    if (earlier) {
        resume(state, std::move(*earlier));
    }
    auto loop = std::make_unique<Search::Loop>(core_, std::move(state), std::move(observer));
    loop->start(std::move(workforce));
    return Search(std::move(loop));
}

Search Engine::follow(WorkSource source, Observer observer, Workforce workforce,
                      std::optional<Seconds> time_limit) {
    // Its time counts from now, since the source may never have work.
    SearchState state{
        .endless = true, .retries_workers = true, .started = Clock::now(), .time_limit = time_limit};
    auto loop =
        std::make_unique<Search::Loop>(core_, std::move(state), std::move(observer), std::move(source));
    loop->start(std::move(workforce));
    return Search(std::move(loop));
}

ScanReport Engine::scan(std::shared_ptr<const Job> job, const Lease& lease, Workforce workforce,
                        Notify notify, const std::stop_token& stop) {
    auto queue = std::make_unique<RelayQueue>(lease, job->target);
    RelayQueue* const relay = queue.get();
    const auto epoch =
        std::make_shared<Epoch>(Epoch{{std::move(job), Shard(lease.range)}, std::move(queue), relay});
    auto loop = std::make_unique<Search::Loop>(core_, SearchState{.epochs = {epoch}, .retries_workers = true},
                                               Observer{.notify = std::move(notify)});
    loop->start(std::move(workforce));
    if (const Outcome outcome = Search(std::move(loop)).wait(stop); outcome.status == Status::failed) {
        throw ResourceError(outcome.failure);
    }
    return relay->report();
}

void Engine::settle(Seconds patience) {
    core_->settle(patience);
}

void Engine::close(Seconds patience) noexcept {
    try {
        core_->close(patience);
    } catch (const std::bad_alloc&) {
        // It runs in destructors. Without the memory to list the threads, all are left behind.
    }
}

}  // namespace noncegrid
