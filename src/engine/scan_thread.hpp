// A worker's own thread: it scans one lease at a time, and has OpenSSL inspect the report.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <thread>

#include "base/numbers.hpp"
#include "engine/audit.hpp"

namespace noncegrid {

struct ScanResult {
    Inspection inspection;
    /// Set with a fault: the worker has gone, and did nothing wrong.
    bool left = false;
    double seconds = 0;
    double verify_seconds = 0;
};

class ScanThread {
public:
    /// `deliver` is called on the new thread, once for each lease.
    ScanThread(std::shared_ptr<const Job> job, std::shared_ptr<Backend> backend,
               std::function<void(ScanResult)> deliver);

    void assign(Lease lease);
    /// The scan in progress ends early and is delivered; no other starts.
    void stop() { thread_.request_stop(); }
    bool has_ended() const { return ended_.wait_for(Seconds(0)) == std::future_status::ready; }
    /// Stops, and waits no longer than `deadline` for the thread, which may be stuck in its device.
    void abandon_at(Clock::time_point deadline);

private:
    struct Inbox;

    std::shared_ptr<Inbox> inbox_;
    std::future<void> ended_;
    std::jthread thread_;
};

}  // namespace noncegrid
