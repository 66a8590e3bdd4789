// A worker's part in one search. It fetches the job, and then scans each lease (a range of nonces) that the
// controller sends, and reports the hits.
#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "cluster/connection.hpp"
#include "cluster/protocol.hpp"
#include "cluster/worker.hpp"
#include "engine/engine.hpp"

namespace noncegrid::cluster {

/// Each assignment has a thread, which hands its leases to the engine. The engine shares the devices fairly
/// between searches. Safe to use from any thread.
class Assignment {
public:
    /// The references must outlive it.
    Assignment(const Connection& connection, Engine& engine, const WorkerSettings& settings,
               const std::string& worker, std::string search, Announcement announcement);

    /// Call this each time the search is announced again. An idle worker answers that it is ready.
    void greet();
    void obey(Order order);
    /// Asks the thread to stop, and does not wait for it. Only the first reason is kept.
    void end(const std::string& reason);

    bool has_ended() const;
    Clock::time_point last_heard() const;
    /// If this ended because the devices kept failing, throws their ResourceError.
    void require_sound() const;

private:
    void run(const std::stop_token& stop);
    void serve(const std::stop_token& stop);
    void scan_leases(const std::shared_ptr<const Job>& job, const std::stop_token& stop);
    void say(const Status& status) const;

    const Connection& connection_;
    Engine& engine_;
    const WorkerSettings& settings_;
    std::string search_;
    std::string statuses_;
    std::string reports_;
    Announcement announcement_;

    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    Clock::time_point last_heard_ = Clock::now();
    /// Set once the job is loaded.
    std::optional<Status> ready_;
    bool ordered_since_greeting_ = false;
    /// These three belong to the latest lease. `waiting_` holds it until its scan starts, and `report_` is
    /// kept from the scan's end, in case the controller asks again.
    std::string ticket_;
    std::optional<Lease> waiting_;
    std::optional<Bytes> report_;
    std::stop_source scan_stop_;
    std::optional<std::string> end_reason_;
    std::exception_ptr failure_;

    std::jthread thread_;
};

}  // namespace noncegrid::cluster
