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

/// Refuses options that search() can't answer, and makes --all the default of solutions().
void apply_wish(Wanted wanted, const PuzzleCommand& command, Arguments& arguments) {
    const bool has_many_messages = arguments.has("prefixes") || arguments.inputs.size() > 1;
    const bool has_count = arguments.has("all") || arguments.has("solutions");
    if (wanted == Wanted::one && (has_many_messages || has_count)) {
        throw InputError(
            "search() returns one solution; for --all, --solutions, --prefixes or several inputs, use "
            "solutions()");
    }
    const bool has_own_goal =
        has_count || arguments.has("any") || arguments.has("best") || arguments.has("amend");
    if (wanted == Wanted::many && !has_many_messages && !has_own_goal && !command.search_each_input) {
        arguments.values["all"] = "";
    }
}

}  // namespace

/// The search itself, and what it shares with Python's thread.
class BackgroundSearch::Task {
public:
    Task(std::string puzzle, Arguments arguments, Wanted wanted)
        : puzzle_(std::move(puzzle)), arguments_(std::move(arguments)), wanted_(wanted) {
        arguments_.notify = [this](Severity severity, const std::string& text) {
            post([&] { news_.notices.emplace_back(severity, text); });
        };
    }

    /// Whether `advance` is sure to return on time, so that Python's own thread may call it. It is not if it
    /// reads a file (which may be a pipe), loads CUDA, or may have to wait for Python to take solutions.
    bool is_prompt() const {
        return wanted_ == Wanted::one && !reads_files(Verb::search, puzzle_, arguments_) &&
               trim(arguments_.text("backend").value_or("")) != "cuda";
    }

    /// Searches for about `time`, and returns whether the task has ended. For one thread at a time.
    bool advance(Seconds time) {
        std::exception_ptr failure;
        try {
            if (!search_each(time)) {
                return false;
            }
        } catch (...) {
            failure = std::current_exception();
        }
        search_.reset();
        busy_.reset();
        post([&] {
            failure_ = failure;
            news_.stage = Stage::ended;
        });
        return true;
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

    bool search_each(Seconds time) {
        const std::stop_callback on_exit(exit_token(), [this] { request_stop(); });
        if (!command_) {
            command_ = prepare_call(Verb::search, puzzle_, arguments_);
            apply_wish(wanted_, *command_, arguments_);
            searches_ = split_into_searches(*command_, arguments_);
            start_next();
        }
        while (const auto outcome = wait_for(time)) {
            conclude(*outcome);
            const Seconds limit = arguments_.read("time-limit", parse_duration).value_or(Seconds::max());
            if (started_ == searches_.size() || stop_.stop_requested() || Clock::now() - begun_ >= limit) {
                if (searches_.size() > 1 && solved_ < searches_.size()) {
                    arguments_.notify(Severity::warning, std::to_string(searches_.size() - solved_) +
                                                             " of the inputs are not solved");
                }
                return true;
            }
            start_next();
        }
        return false;
    }

    void start_next() {
        search_.reset();
        const Seconds spent = started_ == 0 ? Seconds(0) : Clock::now() - begun_;
        search_ = std::make_unique<PuzzleSearch>(*command_, searches_[started_++], spent);
        Machine& machine = process_machine();
        search_->start(machine.engine(), machine.workforce(search_->hardware(), search_->request()),
                       {[this](std::span<const RenderedSolution> solutions) { post_solutions(solutions); },
                        [this](const Progress& progress) { post_progress(progress); },
                        [this] { return stop_.stop_requested(); }});
        post([&] { news_.stage = Stage::running; });
    }

    std::optional<Outcome> wait_for(Seconds time) {
        const std::stop_callback on_stop(stop_.get_token(), [this] { search_->cancel(); });
        return search_->wait_for(time);
    }

    void conclude(const Outcome& outcome) {
        post_progress(outcome.progress);
        earlier_.hashes += outcome.progress.hashes;
        earlier_.solutions += outcome.progress.solutions;
        earlier_.elapsed += outcome.progress.elapsed;
        solved_ += search_->is_solved(outcome) ? 1 : 0;
        search_->warn_of_gaps(outcome);
    }

    // These belong to the thread that is in `advance`.
    std::unique_ptr<Busy> busy_ = std::make_unique<Busy>();
    std::string puzzle_;
    Arguments arguments_;
    Wanted wanted_;
    Clock::time_point begun_ = Clock::now();
    std::shared_ptr<const PuzzleCommand> command_;
    std::vector<Arguments> searches_;
    std::size_t started_ = 0;
    std::size_t solved_ = 0;
    std::unique_ptr<PuzzleSearch> search_;
    /// The sums of the searches that are done.
    Progress earlier_;

    std::stop_source stop_;
    std::mutex mutex_;
    std::condition_variable changed_;
    News news_;
    bool has_news_ = false;
    std::exception_ptr failure_;
};

BackgroundSearch::BackgroundSearch(std::string puzzle, Arguments arguments, Wanted wanted)
    : task_(std::make_shared<Task>(std::move(puzzle), std::move(arguments), wanted)), owner_(getpid()) {}

BackgroundSearch::~BackgroundSearch() {
    if (owner_ == getpid()) {
        task_->request_stop();
    } else {
        // In a forked child, destroying the task could hang: it may be locked, or waited on, by threads that
        // exist only in the parent. So it is leaked.
        [[maybe_unused]] const auto* const leaked = new (std::nothrow) std::shared_ptr(std::move(task_));
    }
}

News BackgroundSearch::take_news(Seconds patience) {
    if (owner_ != getpid()) {
        throw ResourceError("this search was started before a fork, and goes on only in the parent process");
    }
    if (!has_begun_) {
        // For an easy puzzle, a new thread would cost more than the search. So begin on this one if we may.
        const bool is_prompt = task_->is_prompt();
        if (!is_prompt || !task_->advance(patience)) {
            start_thread([task = task_] { task->advance(Seconds::max()); }).detach();
        }
        has_begun_ = true;
    }
    return task_->take_news(patience);
}

void BackgroundSearch::throw_failure() const {
    if (const auto failure = owner_ == getpid() ? task_->failure() : nullptr) {
        std::rethrow_exception(failure);
    }
}

bool BackgroundSearch::stop(Seconds patience) {
    if (owner_ != getpid() || !has_begun_) {
        return true;
    }
    task_->request_stop();
    return task_->ends_within(patience);
}

}  // namespace noncegrid::python
