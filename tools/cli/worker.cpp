// noncegrid worker
#include "cluster/worker.hpp"

#include <csignal>
#include <future>
#include <thread>

#include "base/start_thread.hpp"
#include "search/run_options.hpp"
#include "tools/cli/cluster_options.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/log.hpp"

namespace noncegrid::cli {
namespace {

/// The time to say goodbye. A thread that is compiling or connecting is not waited for beyond it.
constexpr Seconds kWorkerFarewell{1};

int run_worker(const Arguments& arguments) {
    arguments.require("nats");
    const Hardware hardware = read_hardware(arguments);
    const cluster::WorkerSettings settings{
        read_endpoint(arguments).value(),
        [hardware](HashKind hash) { return open_backends(hardware, hash, log); }, log};

    // Blocked before any thread starts, so that they all inherit that.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);

    std::stop_source stop;
    std::packaged_task<void()> task(
        [settings, token = stop.get_token()] { cluster::serve(settings, token); });
    std::future<void> served = task.get_future();
    start_thread(std::move(task)).detach();
    while (served.wait_for(Seconds(0)) != std::future_status::ready) {
        const timespec interval{.tv_sec = 0, .tv_nsec = 100'000'000};
        if (const int signal = sigtimedwait(&signals, nullptr, &interval); signal > 0) {
            stop.request_stop();
            served.wait_for(kWorkerFarewell);
            return 128 + signal;
        }
    }
    served.get();
    return 0;
}

}  // namespace

Command worker_command() {
    return {.name = "worker",
            .summary = "Serve a cluster's searches on this machine's GPUs or CPU, until stopped",
            .example = "noncegrid worker --nats tls://head --credentials worker.json",
            .groups = {cluster_options(), hardware_options(), log_options()},
            .run = run_worker};
}

}  // namespace noncegrid::cli
