// The controller's list of a search's workers. It adds them to the engine, passes their messages on, and
// keeps out those that the engine has retired for a fault.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "cluster/connection.hpp"
#include "cluster/remote_worker.hpp"
#include "engine/worker_source.hpp"

namespace noncegrid::cluster {

/// The most workers in one search, since each costs the controller a thread. Further ones wait for a place.
inline constexpr std::size_t kMaxWorkers = 4096;

/// Safe to use from any thread.
class WorkerRegistry {
public:
    WorkerRegistry(const Connection& connection, std::string search, SourceOutlet outlet);
    ~WorkerRegistry();

    void receive_status(std::string_view subject, ByteView payload);
    void receive_report(std::string_view subject, ByteView payload);

    /// Drops workers that have gone, dismisses those that were retired, and returns how many are left.
    std::size_t review();
    /// Gives the scans that are being stopped a moment to collect what their workers have covered.
    void settle();

private:
    /// The engine shares each entry, and may keep it after the registry is gone.
    struct Entry;

    void admit(const std::string& worker, const Status& status);
    std::shared_ptr<Entry> find(const std::string& worker);
    void complain(const std::string& worker, const std::string& complaint);

    const Connection& connection_;
    std::string search_;
    SourceOutlet outlet_;

    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<Entry>> workers_;
    /// The order that dismisses each retired worker.
    std::map<std::string, Bytes> dismissals_;
    std::set<std::string> complaints_;
};

}  // namespace noncegrid::cluster
