// One thread's queue of events, and timers on it. These hide Boost.Asio from the code that uses them.
#pragma once

#include <functional>
#include <memory>

#include "base/numbers.hpp"

namespace boost::asio {
class io_context;
}

namespace noncegrid::mining {

class EventLoop {
public:
    EventLoop();
    ~EventLoop();

    /// Runs events until `stop`. An exception from an event ends the loop, and is thrown from here.
    void run();
    /// These two are safe to call from any thread.
    void stop();
    void post(std::function<void()> event);

    boost::asio::io_context& context() { return *context_; }

private:
    std::unique_ptr<boost::asio::io_context> context_;
};

/// A handle to a timer or a call that is under way. Dropping or replacing the handle cancels it, and none of
/// its callbacks runs after that.
using Pending = std::shared_ptr<void>;

/// Calls `event` once, after `delay`.
[[nodiscard]] Pending after(EventLoop& loop, Seconds delay, std::function<void()> event);

}  // namespace noncegrid::mining
