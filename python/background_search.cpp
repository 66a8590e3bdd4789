#include "python/background_search.hpp"

#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/start_thread.hpp"
#include "python/process_guard.hpp"
#include "search/machine.hpp"

namespace noncegrid::python {
namespace {

/// With so many solutions waiting for Python, the search pauses.
constexpr std::size_t kMostUntakenSolutions = 4096;

void apply_wish(Wanted wanted, Arguments& arguments) {
    const bool has_many_messages = arguments.has("prefixes") || arguments.inputs.size() > 1;
    const bool has_count = arguments.has("all") || arguments.has("solutions");
    if (wanted == Wanted::one && (has_many_messages || has_count)) {
        throw InputError(
            "search() returns one solution; for --all, --solutions, --prefixes or several inputs, use "
            "solutions()");
    }
    if (wanted == Wanted::many && !has_many_messages && !has_count && !arguments.has("any") &&
        !arguments.has("best")) {
        arguments.values["all"] = "";
    }
}

}  // namespace

/// What the search's thread shares with Python's.
class BackgroundSearch::Mailbox {
public:
    /// The search's thread runs this.
    void work(const std::string& puzzle, Arguments arguments, Wanted wanted, std::unique_ptr<Busy> busy) {
        std::exception_ptr failure;
        try {
            const std::stop_callback on_exit(exit_token(), [this] { request_stop(); });
            arguments.notify = [this](Severity severity, const std::string& text) {
                post([&] { news_.notices.emplace_back(severity, text); });
            };
            const PuzzleCommand command = prepare_call(Verb::search, puzzle, arguments);
            apply_wish(wanted, arguments);
            search_each(command, arguments, wanted);
        } catch (...) {
            failure = std::current_exception();
        }
        busy.reset();
        post([&] {
            failure_ = failure;
            news_.stage = Stage::ended;
        });
    }

    News take_news(Seconds patience) {
        std::unique_lock lock(mutex_);
        changed_.wait_for(lock, patience, [&] { return has_news_; });
        has_news_ = false;
        changed_.notify_all();
        return std::exchange(news_, {.stage = news_.stage});
    }

    std::exception_ptr failure() {
        const std::scoped_lock lock(mutex_);
        return failure_;
    }

    void request_stop() {
        stop_.request_stop();
        post([] {});
    }

    bool ends_within(Seconds patience) {
        std::unique_lock lock(mutex_);
        return changed_.wait_for(lock, patience, [&] { return news_.stage == Stage::ended; });
    }

private:
    template <class Change>
    void post(const Change& change) {
        {
            const std::scoped_lock lock(mutex_);
            change();
            has_news_ = true;
        }
        changed_.notify_all();
    }

    void post_solutions(std::span<const RenderedSolution> solutions) {
        {
            std::unique_lock lock(mutex_);
            changed_.wait(lock, [&] {
                return news_.solutions.size() < kMostUntakenSolutions || stop_.stop_requested();
            });
        }
        if (!stop_.stop_requested()) {
            post([&] { news_.solutions.insert(news_.solutions.end(), solutions.begin(), solutions.end()); });
        }
    }

    void post_progress(Progress progress) {
        progress.hashes += earlier_.hashes;
        progress.solutions += earlier_.solutions;
        progress.elapsed += earlier_.elapsed;
        post([&] { news_.progress = std::move(progress); });
    }

    void search_each(const PuzzleCommand& command, const Arguments& arguments, Wanted wanted) {
        const std::vector<Arguments> searches = split_into_searches(command, arguments);
        const Seconds limit = arguments.read("time-limit", parse_duration).value_or(Seconds::max());
        const auto started = Clock::now();
        std::size_t unsolved = searches.size();
        for (const Arguments& each : searches) {
            PuzzleSearch search(command, each, Clock::now() - started);
            unsolved -= search.is_solved(run(search, wanted)) ? 1 : 0;
            if (stop_.stop_requested() || Clock::now() - started >= limit) {
                break;
            }
        }
        if (searches.size() > 1 && unsolved > 0) {
            arguments.notify(Severity::warning, std::to_string(unsolved) + " of the inputs are not solved");
        }
    }

    Outcome run(PuzzleSearch& search, Wanted wanted) {
        Machine& machine = process_machine();
        search.start(machine.engine(), machine.workforce(search.hardware(), search.request()),
                     {[this](std::span<const RenderedSolution> solutions) { post_solutions(solutions); },
                      [this](const Progress& progress) { post_progress(progress); }});
        // Only an iterator waits for this, so that bad input is refused before its first step.
        if (wanted == Wanted::many) {
            post([&] { news_.stage = Stage::running; });
        }
        const std::stop_callback on_stop(stop_.get_token(), [&] { search.cancel(); });
        const Outcome outcome = search.wait_for(Seconds::max()).value();
        post_progress(outcome.progress);
        earlier_.hashes += outcome.progress.hashes;
        earlier_.solutions += outcome.progress.solutions;
        earlier_.elapsed += outcome.progress.elapsed;
        search.warn_of_gaps(outcome);
        return outcome;
    }

    std::stop_source stop_;
    /// The sums of the inputs that are done. Only the search's thread uses it.
    Progress earlier_;

    std::mutex mutex_;
    std::condition_variable changed_;
    News news_;
    bool has_news_ = false;
    std::exception_ptr failure_;
};

BackgroundSearch::BackgroundSearch(std::string puzzle, Arguments arguments, Wanted wanted)
    : mailbox_(std::make_shared<Mailbox>()), owner_(getpid()) {
    start_thread([mailbox = mailbox_, puzzle = std::move(puzzle), arguments = std::move(arguments), wanted,
                  busy = std::make_unique<Busy>()]() mutable {
        mailbox->work(puzzle, std::move(arguments), wanted, std::move(busy));
    }).detach();
}

BackgroundSearch::~BackgroundSearch() {
    if (owner_ == getpid()) {
        mailbox_->request_stop();
    } else {
        // Its mutex may be held, and its condition awaited, by threads that the fork left behind.
        [[maybe_unused]] const auto* const leaked = new (std::nothrow) std::shared_ptr(std::move(mailbox_));
    }
}

News BackgroundSearch::take_news(Seconds patience) {
    if (owner_ != getpid()) {
        throw ResourceError("this search was started before a fork, and goes on only in the parent process");
    }
    return mailbox_->take_news(patience);
}

void BackgroundSearch::throw_failure() const {
    if (const auto failure = owner_ == getpid() ? mailbox_->failure() : nullptr) {
        std::rethrow_exception(failure);
    }
}

bool BackgroundSearch::stop(Seconds patience) {
    if (owner_ != getpid()) {
        return true;
    }
    mailbox_->request_stop();
    return mailbox_->ends_within(patience);
}

}  // namespace noncegrid::python
