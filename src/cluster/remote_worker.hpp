// Makes a worker on another machine look like a local back end: `scan` sends it the lease, and waits for its
// report.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

#include "cluster/protocol.hpp"

namespace noncegrid::cluster {

/// Any message may be lost. The remedy for all of them is the same: the lease is sent again each heartbeat,
/// and the worker answers that it is busy, or repeats its report.
class RemoteWorker : public Backend {
public:
    /// `send` delivers an encoded order to the worker.
    RemoteWorker(BackendInfo info, std::function<void(ByteView)> send);

    BackendInfo info(HashKind hash) const override;
    /// Throws WorkerLeft if the worker says so, falls silent, or never finishes.
    ScanReport scan(const std::shared_ptr<const Messages>& messages, const Lease& lease,
                    const std::stop_token& stop) override;

    /// A message without the current lease's ticket is ignored.
    void receive(const Status& status);
    void receive(Report report);

    void set_lease_seconds(double seconds);
    /// Whether `scan` has thrown WorkerLeft.
    bool has_left() const;
    /// Waits for a scan in progress to return.
    void await_scan(Clock::time_point deadline);
    /// From now on it sends nothing, and a scan throws WorkerLeft.
    void close();

private:
    void await_report(std::unique_lock<std::mutex>& lock, ByteView order, const std::stop_token& stop);

    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    BackendInfo info_;
    std::function<void(ByteView)> send_;

    bool scanning_ = false;
    bool has_left_ = false;
    std::string ticket_;
    Clock::time_point last_heard_;
    std::optional<ScanReport> report_;
    /// Why no report will come.
    std::optional<std::string> farewell_;
};

}  // namespace noncegrid::cluster
