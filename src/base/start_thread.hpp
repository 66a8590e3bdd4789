// Starting threads, which a container's limit on processes or memory can refuse, and leaving stuck ones.
#pragma once

#include <future>
#include <system_error>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/numbers.hpp"

namespace noncegrid {

/// Throws ResourceError if the system has no thread to give.
template <class Work>
std::jthread start_thread(Work work) {
    try {
        return std::jthread(std::move(work));
    } catch (const std::system_error& error) {
        throw ResourceError("can't start another thread: " + error.code().message());
    }
}

/// A thread that may get stuck in a device or a library, so nobody waits for it without a deadline. Its work
/// must own all that it uses. What the work throws is lost.
class AbandonableThread {
public:
    template <class Work>
    explicit AbandonableThread(Work work) {
        // The work is destroyed inside the task, since freeing a broken device can hang too.
        std::packaged_task<void(std::stop_token)> task(
            [held = std::move(work)](const std::stop_token& stop) mutable { Work(std::move(held))(stop); });
        ended_ = task.get_future();
        thread_ = start_thread(std::move(task));
    }
    AbandonableThread(AbandonableThread&&) noexcept = default;
    AbandonableThread& operator=(AbandonableThread&&) = delete;

    /// Stops the thread, and leaves it behind unless it has ended.
    ~AbandonableThread() {
        if (thread_.joinable() && !has_ended()) {
            stop();
            thread_.detach();
        }
    }

    void stop() { thread_.request_stop(); }
    bool has_ended() const { return ends_within(Seconds(0)); }
    bool ends_within(Seconds time) const { return ended_.wait_for(time) == std::future_status::ready; }

private:
    std::future<void> ended_;
    std::jthread thread_;
};

}  // namespace noncegrid
