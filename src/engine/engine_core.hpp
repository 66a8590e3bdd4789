// The part of an engine that its threads share, and keep alive: the worker pool, the sources of workers, and
// the one mutex that guards them and every search's state.
#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <set>

#include "engine/worker_pool.hpp"

namespace noncegrid {

class EngineCore : public std::enable_shared_from_this<EngineCore> {
public:
    /// The core lives until it is closed and its last thread has ended, so it may outlive the Engine.
    static std::shared_ptr<EngineCore> make(Timeouts timeouts);

    /// These take the mutex themselves.
    void settle(Seconds patience);
    void close(Seconds patience);

    /// Hold this lock for every call below.
    std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }
    WorkerPool& pool() { return *pool_; }
    bool is_closed() const { return closed_; }

    bool has_started(const WorkerSource& source) const;
    /// The search gets all the workers that the source has found or will find. Until the source has returned
    /// it counts among the search's `awaited`.
    void join(SearchState& search, const WorkerSource& source);
    void remove_search(SearchState& search);
    /// Tells the pool how much time has passed since the last call, so any number of searches may call it.
    void tick();

private:
    struct Source {
        std::string name;
        std::set<SearchState*> searches;
        /// The workers of a named source, kept for later searches.
        std::vector<WorkerSpec> found;
        bool running = true;
        std::optional<AbandonableThread> thread;
    };

    /// For the engine's own threads: makes a change under the lock, and then gives idle workers leases.
    template <class Change>
    void apply(const Change& change);
    void run_source(const std::shared_ptr<Source>& source, const WorkerSource& work,
                    const std::stop_token& stop);
    void source_ended(Source& source, const std::exception_ptr& failure);

    std::mutex mutex_;
    std::condition_variable changed_;
    std::unique_ptr<WorkerPool> pool_;
    std::list<std::shared_ptr<Source>> sources_;
    Clock::time_point last_tick_ = Clock::now();
    bool closed_ = false;
};

}  // namespace noncegrid
