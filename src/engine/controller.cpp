#include "engine/controller.hpp"

// Boost 1.74 uses std::exchange without including <utility>.
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <csignal>
#include <list>
#include <mutex>

#include "base/start_thread.hpp"

namespace noncegrid {
namespace {

constexpr Seconds kTick{0.1};
/// How long a search that is cut short waits for its workers' last reports.
constexpr Seconds kLastReports{0.25};
/// Saves start a tick apart, so that a short run keeps its work too, and slow down to this.
constexpr Seconds kLongestSaveInterval{4};
/// A source that is still running after this long is waiting for strangers, not starting a device.
constexpr Seconds kDeviceStartTime{5};

/// Lets other threads post to the loop for as long as it listens.
class Mailbox {
public:
    explicit Mailbox(boost::asio::io_context& loop) : loop_(&loop) {}

    void post(std::function<void()> event) {
        const std::scoped_lock lock(mutex_);
        if (loop_ != nullptr) {
            boost::asio::post(*loop_, std::move(event));
        }
    }

    void close() {
        const std::scoped_lock lock(mutex_);
        loop_ = nullptr;
    }

private:
    std::mutex mutex_;
    boost::asio::io_context* loop_;
};

/// Hears the signals on a loop of its own, so that it can be asked while the controller's is held up.
class SignalWatch {
public:
    SignalWatch() {
        signals_.async_wait([this](const boost::system::error_code& cancelled, int) { heard_ = !cancelled; });
    }

    bool heard() {
        events_.poll();
        return heard_;
    }

private:
    boost::asio::io_context events_{1};
    boost::asio::signal_set signals_{events_, SIGINT, SIGTERM};
    bool heard_ = false;
};

}  // namespace

class Controller::Loop {
public:
    Loop(Request request, Observer observer, ControllerOptions options)
        : request_(std::move(request)),
          observer_(std::move(observer)),
          queue_(make_work_queue(request_, observer_.save != nullptr)),
          pool_(
              request_, *queue_, options.timeouts,
              [this](Severity severity, const std::string& text) { notify(severity, text); },
              [this, mailbox = mailbox_](WorkerId id, ScanResult result) {
                  mailbox->post([this, id, result = std::move(result)]() mutable {
                      pool_.receive(id, std::move(result));
                      advance();
                  });
              }) {
        if (options.handle_signals) {
            signals_.add(SIGINT);
            signals_.add(SIGTERM);
            watch_.emplace();
        }
    }

    Loop(const Loop&) = delete;
    Loop& operator=(const Loop&) = delete;
    ~Loop() { dismiss(); }

    bool signalled() { return watch_ && watch_->heard(); }

    void resume(const SavedState& state) {
        Verifier verifier(request_.job);
        const auto examine = [&](const Hit& hit) {
            if (hit.message >= request_.job->messages.prefixes.size() ||
                !request_.shard.range().contains(hit.index)) {
                throw std::out_of_range("a nonce lies outside the search");
            }
            return verifier.examine(hit);
        };
        try {
            std::vector<Solution> solutions;
            for (const Hit& hit : state.solutions) {
                auto solution = examine(hit).solution;
                if (!solution) {
                    throw std::out_of_range("a solution does not meet the target");
                }
                solutions.push_back(std::move(*solution));
            }
            queue_->restore(state, std::move(solutions));
            if (state.coverage_in_doubt) {
                pool_.doubt_coverage();
                notify(Severity::warning,
                       "the checkpoint holds work by a worker that later failed the audit; delete it and "
                       "start afresh if every solution matters");
            }
            if (state.nearest) {
                pool_.consider_nearest(examine(*state.nearest).attempt);
            }
        } catch (const std::out_of_range& misfit) {
            throw InputError(std::string("it is damaged: ") + misfit.what());
        }
    }

    Outcome run(Workforce workforce, const std::stop_token& stop) {
        earlier_hashes_ = queue_->hashes();
        save();
        started_ = last_tick_ = Clock::now();
        const std::stop_callback on_stop(
            stop, [this] { mailbox_->post([this] { cut_short(Status::interrupted); }); });
        try {
            start(std::move(workforce));
            events_.run();
        } catch (...) {
            dismiss();
            try_to_save();
            throw;
        }
        return conclude();
    }

private:
    void notify(Severity severity, const std::string& text) const {
        if (observer_.notify) {
            observer_.notify(severity, text);
        }
    }

    template <class Then>
    static void after(boost::asio::steady_timer& timer, Seconds time, Then then) {
        timer.expires_after(std::chrono::duration_cast<Clock::duration>(time));
        timer.async_wait([then](const boost::system::error_code& cancelled) {
            if (!cancelled) {
                then();
            }
        });
    }

    void start(Workforce workforce) {
        signals_.async_wait([this](const boost::system::error_code& cancelled, int signal) {
            if (!cancelled) {
                outcome_.signal = signal;
                cut_short(Status::interrupted);
            }
        });
        if (request_.time_limit) {
            after(deadline_, *request_.time_limit, [this] { cut_short(Status::time_limit); });
        }
        after(ticker_, kTick, [this] { tick(); });
        for (Recruit& recruit : workforce.recruits) {
            pool_.enlist(std::move(recruit));
        }
        running_sources_ = workforce.sources.size();
        advance();
        for (const WorkerSource& source : workforce.sources) {
            after(source_delays_.emplace_back(events_), source.delay,
                  [this, source] { start_source(source); });
        }
    }

    void start_source(const WorkerSource& source) {
        try {
            sources_.push_back(
                start_thread([this, source](const std::stop_token& stop) { recruit(source, stop); }));
        } catch (const ResourceError& error) {
            source_ended(std::make_exception_ptr(
                ResourceError(std::string("can't look for more devices: ") + error.what())));
        }
    }

    /// Runs on the source's own thread.
    void recruit(const WorkerSource& source, const std::stop_token& stop) {
        const Roster roster{[this, mailbox = mailbox_](const Recruit& recruit) {
                                mailbox->post([this, recruit] {
                                    pool_.enlist(recruit);
                                    advance();
                                });
                            },
                            [this, mailbox = mailbox_](Severity severity, const std::string& text) {
                                mailbox->post([this, severity, text] { notify(severity, text); });
                            }};
        std::exception_ptr failure;
        try {
            source.run(roster, stop);
        } catch (...) {
            failure = std::current_exception();
        }
        mailbox_->post([this, failure = std::move(failure)] { source_ended(failure); });
    }

    void source_ended(const std::exception_ptr& failure) {
        --running_sources_;
        try {
            if (failure) {
                std::rethrow_exception(failure);
            }
        } catch (const ResourceError& error) {
            if (pool_.empty() && running_sources_ == 0) {
                return fail(error.what());
            }
            notify(Severity::warning, error.what());
        }
        advance();
    }

    /// Follows every event: shows what has become final, and keeps the workers busy or ends the search.
    void advance() {
        std::vector<Solution> ready = queue_->take_final();
        if (queue_->finished() || (cut_ && !pool_.any_busy())) {
            events_.stop();
        } else if (pool_.empty() && running_sources_ == 0) {
            fail("no device is left; " + pool_.last_failure());
        } else {
            pool_.dispatch();
        }
        show(ready);
    }

    void show(std::span<const Solution> solutions) {
        solutions_ += solutions.size();
        if (!solutions.empty() && observer_.on_solutions) {
            observer_.on_solutions(solutions);
        }
    }

    void fail(const std::string& cause) {
        outcome_.failure = cause;
        events_.stop();
    }

    void cut_short(Status why) {
        if (!cut_ || why == Status::interrupted) {
            cut_ = why;
        }
        pool_.stop();
        after(deadline_, kLastReports, [this] { events_.stop(); });
        advance();
    }

    void tick() {
        const auto now = Clock::now();
        // A suspended machine or a blocked stdout is not the workers' fault, so a long gap counts as a short
        // one.
        pool_.let_time_pass(std::min<Seconds>(now - std::exchange(last_tick_, now), 2 * kTick));
        after(ticker_, kTick, [this] { tick(); });
        advance();
        if (now - last_save_ >= save_interval_) {
            save_interval_ = std::min(2 * save_interval_, kLongestSaveInterval);
            const auto failure = try_to_save();
            if (failure && !save_is_failing_) {
                notify(Severity::warning,
                       *failure + "; the last good checkpoint is kept, and the search goes on");
            }
            save_is_failing_ = failure.has_value();
        }
        if (observer_.on_progress) {
            observer_.on_progress(progress());
        }
    }

    void save() {
        last_save_ = Clock::now();
        if (observer_.save) {
            SavedState state = queue_->snapshot();
            state.nearest = pool_.nearest() ? std::optional(pool_.nearest()->hit) : std::nullopt;
            state.coverage_in_doubt = pool_.coverage_in_doubt();
            observer_.save(state);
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

    Progress progress() const {
        Progress progress{.elapsed = Clock::now() - started_,
                          .hashes = queue_->hashes(),
                          .hashes_this_run = queue_->hashes() - earlier_hashes_,
                          .solutions = solutions_,
                          .expected_hashes = queue_->expected_hashes(),
                          .fraction_done = queue_->fraction_done()};
        pool_.describe(progress);
        progress.rate_is_settled =
            progress.rate_is_settled && (running_sources_ == 0 || progress.elapsed > kDeviceStartTime);
        return progress;
    }

    void dismiss() {
        mailbox_->close();
        pool_.stop();
        for (std::jthread& source : sources_) {
            source.request_stop();
        }
    }

    Outcome conclude() {
        dismiss();
        outcome_.progress = progress();
        const bool finished = queue_->finished();
        // Saved first, since showing provisional solutions changes what the queue takes for final.
        if (const auto failure = try_to_save(); failure && outcome_.failure.empty()) {
            outcome_.failure = *failure + "; the last good checkpoint is kept";
        }
        const std::vector<Solution> provisional = queue_->take_provisional();
        show(provisional);
        outcome_.progress.solutions = solutions_;
        outcome_.provisional = !provisional.empty();
        outcome_.coverage_in_doubt = pool_.coverage_in_doubt();
        if (!outcome_.failure.empty()) {
            outcome_.status = Status::failed;
        } else if (!finished || outcome_.signal != 0) {
            outcome_.status = cut_.value();
        } else {
            outcome_.status = solutions_ > 0 ? Status::found : Status::exhausted;
        }
        return outcome_;
    }

    boost::asio::io_context events_{1};
    boost::asio::signal_set signals_{events_};
    std::optional<SignalWatch> watch_;
    boost::asio::steady_timer ticker_{events_};
    boost::asio::steady_timer deadline_{events_};
    std::list<boost::asio::steady_timer> source_delays_;
    std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>(events_);

    Request request_;
    Observer observer_;
    std::unique_ptr<WorkQueue> queue_;
    WorkerPool pool_;
    std::size_t running_sources_ = 0;
    std::vector<std::jthread> sources_;

    Clock::time_point started_;
    Clock::time_point last_tick_;
    Clock::time_point last_save_;
    Seconds save_interval_ = kTick / 2;
    bool save_is_failing_ = false;
    Index earlier_hashes_ = 0;
    std::uint64_t solutions_ = 0;
    std::optional<Status> cut_;
    Outcome outcome_;
};

Controller::Controller(Request request, Observer observer, ControllerOptions options)
    : loop_(std::make_unique<Loop>(std::move(request), std::move(observer), options)) {}

Controller::~Controller() = default;

void Controller::resume(const SavedState& state) {
    loop_->resume(state);
}

bool Controller::signalled() {
    return loop_->signalled();
}

Outcome Controller::run(Workforce workforce, const std::stop_token& stop) {
    return loop_->run(std::move(workforce), stop);
}

}  // namespace noncegrid
