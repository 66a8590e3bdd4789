// Keeps the engine's workers on the latest work, slice after slice, and brings their finds back to a loop.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

#include "engine/engine.hpp"
#include "mining/event_loop.hpp"
#include "mining/slicer.hpp"

namespace noncegrid::mining {

/// A request of the shape that mining makes, and too hard to end: for choosing workers and their kernels.
Request typical_request(std::uint32_t version_mask);

class Miner {
public:
    /// `on_progress` and each work's `deliver` are called on `loop`, and the engine's failures are thrown
    /// there. `notify` is called on any thread. The loop must not run once the miner is gone.
    Miner(Engine& engine, Workforce workforce, EventLoop& loop,
          std::function<void(const Progress&)> on_progress, Notify notify);
    Miner(const Miner&) = delete;
    Miner& operator=(const Miner&) = delete;

    /// The workers drop what they have, and take this up, or wait.
    void set_work(std::optional<Work> work);
    /// Stops the workers for good, and says what they did.
    Progress finish();

private:
    /// One work that was set. It ends with its first find, unless it wants them all.
    struct Offer {
        Work work;
        bool is_solved = false;
        bool is_used_up = false;
    };
    /// The tag of a request.
    struct Cut {
        std::shared_ptr<Offer> offer;
        Slice slice;
    };

    /// Called under the mutex.
    std::optional<Request> next_request();
    void take_solutions(const Request& request, std::span<const Solution> solutions);
    void post_shares(const Cut& cut, std::span<const Solution> solutions);
    void count_hashes(const Request& request, Index hashes);
    void wait_for_search(const std::stop_token& stop);

    EventLoop& loop_;
    Notify notify_;

    /// For the members down to `block_started_`, which the loop's thread shares with the one that waits.
    std::mutex mutex_;
    Slicer slicer_;
    std::shared_ptr<Offer> offer_;
    /// Of the requests that have ended without a block since the last one.
    Index block_hashes_ = 0;
    std::optional<Clock::time_point> block_started_;

    std::atomic<std::size_t> undelivered_ = 0;
    std::atomic<bool> progress_is_posted_ = false;
    Progress last_progress_;
    Search search_;
    std::jthread waiter_;
};

}  // namespace noncegrid::mining
