#include "mining/event_loop.hpp"

// Asio 1.74 uses std::exchange without including it.
#include <utility>
// clang-format off
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
// clang-format on

namespace noncegrid::mining {

EventLoop::EventLoop() : context_(std::make_unique<boost::asio::io_context>()) {}

EventLoop::~EventLoop() = default;

void EventLoop::run() {
    const auto keep_running = boost::asio::make_work_guard(*context_);
    context_->run();
}

void EventLoop::stop() {
    context_->stop();
}

void EventLoop::post(std::function<void()> event) {
    boost::asio::post(*context_, std::move(event));
}

Pending after(EventLoop& loop, Seconds delay, std::function<void()> event) {
    const auto timer = std::make_shared<boost::asio::steady_timer>(
        loop.context(), std::chrono::duration_cast<Clock::duration>(delay));
    timer->async_wait(
        [alive = std::weak_ptr(timer), event = std::move(event)](const boost::system::error_code&) {
            if (!alive.expired()) {
                event();
            }
        });
    return timer;
}

}  // namespace noncegrid::mining
