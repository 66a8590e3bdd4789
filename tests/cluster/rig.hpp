// Real processes for the cluster's tests. Every server listens on loopback, on a port of the system's choice.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "cluster/endpoint.hpp"
#include "cluster/worker.hpp"
#include "tests/support/temporary_folder.hpp"

namespace noncegrid::cluster::rig {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

/// Throws if `condition` has not come true after a minute, which only a fault can cause.
void wait_until(const std::string& what, const std::function<bool()>& condition);

/// Killed when it is destroyed, or when the test program dies. A failed test shows its stderr.
class Child {
public:
    explicit Child(const Words& command, const Words& environment = {});
    ~Child();

    std::string out() const;
    std::string err() const;
    void wait_for_err(const std::string& text) const;

    void signal(int number) const;
    bool running();
    /// The exit status, or 128 plus the signal that ended it.
    int wait();

private:
    test::TemporaryFolder folder_;
    std::string name_;
    pid_t pid_;
    std::optional<int> status_;
};

class Server {
public:
    /// With JetStream and nothing else.
    Server();
    explicit Server(Words options, std::string address = "127.0.0.1");

    std::string url(const std::string& scheme = "nats") const {
        return scheme + "://" + address_ + ":" + port_;
    }
    Endpoint endpoint() const { return Endpoint(parse_server_url(url())); }

    std::string log() const { return process_ ? process_->err() : ""; }

    void freeze() const { process_.value().signal(SIGSTOP); }
    void kill();
    void lose_store() const;
    /// On the same port.
    void start();

private:
    test::TemporaryFolder folder_;
    Words options_;
    std::string address_ = "127.0.0.1";
    std::string port_ = "-1";
    std::optional<Child> process_;
};

/// Collects text from any thread.
class Log {
public:
    void add(const std::string& line);
    Notify notify();
    std::string text() const;
    void wait_for(const std::string& part) const;

private:
    mutable std::mutex mutex_;
    std::string text_;
};

/// A worker inside the test program, whose back end can be made to misbehave.
class InnerWorker {
public:
    using Scan = std::function<ScanReport(const std::shared_ptr<const Messages>&, const Lease&,
                                          const std::stop_token&)>;

    InnerWorker(const Endpoint& endpoint, const Scan& scan);

    const Log& log() const { return log_; }

private:
    Log log_;
    std::jthread thread_;
};

/// Covers the whole lease with OpenSSL.
ScanReport honest_scan(const std::shared_ptr<const Messages>& messages, const Lease& lease,
                       const std::stop_token& stop);

}  // namespace noncegrid::cluster::rig
