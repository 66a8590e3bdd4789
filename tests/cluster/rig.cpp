#include "tests/cluster/rig.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "base/files.hpp"
#include "base/numbers.hpp"
#include "tests/support/exact_hits.hpp"

namespace noncegrid::cluster::rig {
namespace {

std::vector<char*> c_strings(const Words& words) {
    std::vector<char*> pointers;
    for (const std::string& word : words) {
        pointers.push_back(const_cast<char*>(word.c_str()));
    }
    pointers.push_back(nullptr);
    return pointers;
}

class ScanBackend : public Backend {
public:
    explicit ScanBackend(InnerWorker::Scan scan) : scan_(std::move(scan)) {}

    BackendInfo info(HashKind /*hash*/) const override { return {"cpu", "cpu", "test"}; }
    ScanReport scan(const std::shared_ptr<const Messages>& messages, const Lease& lease,
                    const std::stop_token& stop) override {
        return scan_(messages, lease, stop);
    }

private:
    InnerWorker::Scan scan_;
};

}  // namespace

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

void wait_until(const std::string& what, const std::function<bool()>& condition) {
    const auto deadline = Clock::now() + std::chrono::minutes(1);
    while (!condition()) {
        if (Clock::now() > deadline) {
            throw std::runtime_error("gave up waiting for: " + what);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
}

Child::Child(const Words& command, const Words& environment) : name_(command[0] + " " + command[1]) {
    const FileDescriptor out(open((folder_ / "out").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    const FileDescriptor err(open((folder_ / "err").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    Words variables = environment;
    for (char** variable = environ; *variable != nullptr; ++variable) {
        if (!std::string_view(*variable).starts_with("NONCEGRID_CREDENTIALS=")) {
            variables.emplace_back(*variable);
        }
    }
    const auto argv = c_strings(command);
    const auto envp = c_strings(variables);
    pid_ = fork();
    if (pid_ < 0) {
        throw std::runtime_error("can't fork: " + errno_text());
    }
    if (pid_ == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        // The tests may run under nohup.
        std::signal(SIGHUP, SIG_DFL);
        dup2(out.get(), STDOUT_FILENO);
        dup2(err.get(), STDERR_FILENO);
        execve(argv[0], argv.data(), envp.data());
        _exit(127);
    }
}

Child::~Child() {
    if (running()) {
        signal(SIGKILL);
        waitpid(pid_, nullptr, 0);
    }
    if (testing::Test::HasFailure() || std::uncaught_exceptions() > 0) {
        std::cerr << "---- stderr of " << name_ << "\n" << err();
    }
}

std::string Child::out() const {
    return read_file(folder_ / "out", 1 << 26);
}

std::string Child::err() const {
    return read_file(folder_ / "err", 1 << 26);
}

void Child::wait_for_err(const std::string& text) const {
    wait_until(name_ + " to say " + text, [&] { return err().find(text) != std::string::npos; });
}

void Child::signal(int number) const {
    // Once it has been waited for, its number may be another process's.
    if (!status_) {
        ::kill(pid_, number);
    }
}

bool Child::running() {
    if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
        status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return !status_;
}

int Child::wait() {
    wait_until(name_ + " to exit", [&] { return !running(); });
    return status_.value_or(-1);
}

Server::Server() : options_{"-js", "-sd", folder_ / "store"} {
    start();
}

Server::Server(Words options, std::string address)
    : options_(std::move(options)), address_(std::move(address)) {
    start();
}

void Server::kill() {
    process_.reset();
}

void Server::lose_store() const {
    ASSERT_GT(std::filesystem::remove_all(folder_ / "store"), 1U);
}

void Server::start() {
    if (!std::filesystem::exists(NATS_SERVER)) {
        throw std::runtime_error("these tests need nats-server; install it, and run cmake again");
    }
    const Child& process = process_.emplace(Words{NATS_SERVER, "-a", address_, "-p", port_} + options_);
    process.wait_for_err("Server is ready");
    const std::string log = process.err();
    const std::string before = "client connections on " + address_ + ":";
    port_ = std::to_string(std::stoi(log.substr(log.find(before) + before.size())));
}

void Log::add(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    text_.append(line).append("\n");
}

Notify Log::notify() {
    return [this](Severity, const std::string& line) { add(line); };
}

std::string Log::text() const {
    const std::scoped_lock lock(mutex_);
    return text_;
}

void Log::wait_for(const std::string& part) const {
    try {
        wait_until(part, [&] { return text().find(part) != std::string::npos; });
    } catch (const std::runtime_error&) {
        std::cerr << "---- the log\n" << text();
        throw;
    }
}

InnerWorker::InnerWorker(const Endpoint& endpoint, const Scan& scan)
    : thread_([this, endpoint, scan](const std::stop_token& stop) {
          try {
              const auto open = [scan] { return std::make_shared<ScanBackend>(scan); };
              const auto describe = [open](HashKind hash) { return open()->info(hash); };
              serve({endpoint, {{{open, "cpu"}}}, describe, log_.notify(), {.first_pause = Seconds(0.01)}},
                    stop);
          } catch (const Error& error) {
              log_.add(std::string("failed: ") + error.what());
          }
      }) {}

ScanReport honest_scan(const std::shared_ptr<const Messages>& messages, const Lease& lease,
                       const std::stop_token& /*stop*/) {
    return {lease.range.size(), test::openssl_hits(*messages, lease)};
}

}  // namespace noncegrid::cluster::rig
