// The workers of a search: who holds which lease, how fast each is, and who may no longer be trusted.
#pragma once

#include <functional>
#include <list>
#include <map>

#include "engine/lease_sizer.hpp"
#include "engine/progress.hpp"
#include "engine/scan_thread.hpp"
#include "engine/work_queue.hpp"
#include "engine/worker_source.hpp"

namespace noncegrid {

struct Timeouts {
    /// A lease goes to others too once it has taken this long, and four times its predicted time.
    Seconds overdue{2};
    /// A worker is retired once a scan has taken this long, and four times its predicted time.
    Seconds hung{30};
    /// Or once it has answered "not ready" for this long.
    Seconds unready{120};
};

using WorkerId = std::size_t;

/// Used on the controller's thread only.
class WorkerPool {
public:
    /// `deliver` is called on the workers' threads, and must hand each result to `receive` on the
    /// controller's.
    WorkerPool(const Request& request, WorkQueue& queue, Timeouts timeouts, Notify notify,
               std::function<void(WorkerId, ScanResult)> deliver);
    WorkerPool(const WorkerPool&) = delete;
    WorkerPool& operator=(const WorkerPool&) = delete;
    /// Waits for the threads, but only briefly for those of late or retired workers.
    ~WorkerPool();

    void enlist(Recruit recruit);
    /// Gives a lease to each idle worker that can be of use.
    void dispatch();
    /// Audits a report, and only then enters it in the queue.
    void receive(WorkerId id, ScanResult result);
    /// Takes back overdue leases, and retires workers that hang.
    void let_time_pass(Seconds time);
    /// Asks every worker for what it has, and leases nothing more.
    void stop();

    bool empty() const { return workers_.empty(); }
    bool any_busy() const;
    /// Why the last worker to go went.
    const std::string& last_failure() const { return last_failure_; }
    bool coverage_in_doubt() const { return coverage_in_doubt_; }
    void doubt_coverage() { coverage_in_doubt_ = true; }

    void consider_nearest(Attempt attempt);
    const std::optional<Attempt>& nearest() const { return nearest_; }
    /// Fills in the devices, the rates, the proof and the nearest hash.
    void describe(Progress& progress) const;

private:
    struct Holding {
        Task task;
        unsigned filter_bits = 0;
        Seconds predicted{0};
        Seconds age{0};
        /// Whether the task has gone back to the queue.
        bool released = false;
    };

    struct Worker {
        Recruit recruit;
        /// Its entry in `devices_`.
        std::string device;
        LeaseSizer sizer;
        ScanThread thread;
        WorkerAudit audit;
        std::optional<Holding> holding;
        Seconds since_progress{0};
        bool parked = false;
        FadingRatio proved_rate{10};
    };

    bool lease_to(Worker& worker);
    void release(Worker& worker);
    void retire(WorkerId id, const std::string& reason, bool at_fault);
    /// Updates the total rate, and which helpers are worth their cores.
    void reassess();

    const Request& request_;
    WorkQueue& queue_;
    Timeouts timeouts_;
    Notify notify_;
    std::function<void(WorkerId, ScanResult)> deliver_;

    std::map<WorkerId, Worker> workers_;
    std::vector<WorkerId> idle_;
    /// Threads of retired workers, until they end.
    std::list<ScanThread> leaving_;
    WorkerId next_id_ = 0;
    std::map<std::string, DeviceProgress> devices_;
    double total_rate_ = 0;
    Proof proof_;
    std::optional<Attempt> nearest_;
    std::string last_failure_;
    bool coverage_in_doubt_ = false;
    bool stopped_ = false;
};

}  // namespace noncegrid
