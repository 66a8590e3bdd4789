#include "search/machine.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "engine/work_queue.hpp"

namespace noncegrid {
namespace {

/// A CPU thread's speed, to guess how long a search will take. A rough figure will do: at worst the GPUs
/// start kCudaStartUp too late.
constexpr double kBlocksPerThreadSecond = 5e7;
/// A new thread's self-test and first checked work take about this long, so less work doesn't repay it.
constexpr Seconds kThreadStartUp{0.004};
/// The same for waking a thread that is running already, and for handing a job to a GPU that is open.
constexpr Seconds kThreadWakeUp{0.0005};
constexpr Seconds kGpuWakeUp{0.001};
/// Threads and open GPUs that a search seemed too short for join it after this long.
constexpr Seconds kLateDelay{0.02};

/// How long the exit and a fork wait for the workers. One may be compiling a kernel, and would crash if the
/// exit unloaded NVRTC under it.
constexpr Seconds kExitPatience{3};
constexpr Seconds kForkPatience{0.1};

/// The engine reuses workers by name, so a name must hold every choice that makes them differ. For a kernel,
/// users can choose only the thread block.
std::string kernel_suffix(const KernelChoice& kernel) {
    return kernel.block ? fmt::format(" {}x{}x{}", kernel.block->x, kernel.block->y, kernel.block->z) : "";
}

/// A warm-up that starts to compile the request's kernels, unless the search has ended by then.
GpuWarmUp kernel_compiler(const Request& request) {
    return [hashes = initial_expected_hashes(request), range = request.shard.range(),
            weak_job = std::weak_ptr(request.job)](gpu::KernelStore& kernels) {
        if (const auto job = weak_job.lock()) {
            kernels.compile_ahead(messages_of(job),
                                  {.range = range, .filter = usual_filter(*job), .expected_hashes = hashes});
        }
    };
}

std::vector<WorkerSpec> gpu_workers(const Hardware& hardware, const GpuWarmUp& warm_up) {
    std::vector<WorkerSpec> workers;
    for (const gpu::DeviceInfo& device : chosen_gpus(hardware)) {
        workers.push_back({gpu_opener(device, hardware.kernel, warm_up),
                           fmt::format("gpu{}{}", device.ordinal, kernel_suffix(hardware.kernel))});
    }
    return workers;
}

/// The GPUs for `auto`. `cpu_time` is how long the CPU alone is expected to take: if that is shorter than
/// their start-up, they are held back until the search has outlasted it.
WorkerSource gpu_source(const Hardware& hardware, GpuWarmUp warm_up, Seconds cpu_time) {
    const auto find = [hardware, warm_up = std::move(warm_up)](const SourceOutlet& outlet,
                                                               const std::stop_token&) {
        try {
            for (WorkerSpec& worker : gpu_workers(hardware, warm_up)) {
                outlet.add_worker(std::move(worker));
            }
        } catch (const ResourceError& error) {
            tell_of_cpu_alone(hardware, error, outlet.notify);
        }
    };
    return {find,
            {cpu_time > kCudaStartUp ? Seconds(0) : kCudaStartUp,
             cpu_time > kGpuWakeUp ? Seconds(0) : kLateDelay},
            fmt::format("gpus {}{}", fmt::join(hardware.devices, ","), kernel_suffix(hardware.kernel))};
}

/// Never destroyed: other threads may still hold it at exit, and after a fork its threads are gone.
struct ProcessMachine {
    Machine machine;
    /// After a fork, the parent's. It is never used; the pointer only keeps leak checkers quiet.
    ProcessMachine* inherited = nullptr;
    pid_t owner = getpid();
};

std::atomic<ProcessMachine*> newest_machine;

Engine* own_engine() {
    ProcessMachine* const newest = newest_machine;
    return newest != nullptr && newest->owner == getpid() ? &newest->machine.engine() : nullptr;
}

void close_own_engine() {
    if (Engine* const engine = own_engine()) {
        engine->close(kExitPatience);
    }
}

/// A worker that is still on its last lease may hold one of OpenSSL's locks, which a child could never take.
void settle_own_engine() {
    if (Engine* const engine = own_engine()) {
        engine->settle(kForkPatience);
    }
}

}  // namespace

Workforce Machine::workforce(const Hardware& hardware, const Request& request) {
    return choose_workers(hardware, request.job->messages.hash, &request);
}

Search Machine::follow(const Hardware& hardware, HashKind hash, WorkSource source, Observer observer,
                       std::optional<Seconds> time_limit) {
    return engine_.follow(std::move(source), std::move(observer), choose_workers(hardware, hash, nullptr),
                          time_limit);
}

Workforce Machine::choose_workers(const Hardware& hardware, HashKind hash, const Request* request) {
    const GpuWarmUp warm_up = request != nullptr ? kernel_compiler(*request) : GpuWarmUp();
    if (hardware.backend == BackendKind::cuda) {
        return {gpu_workers(hardware, warm_up)};
    }
    check_cpu_choice(hardware, hash);
    const bool automatic = hardware.backend == BackendKind::automatic;
    const std::string name = hardware.backend == BackendKind::emulate
                                 ? "emulate" + kernel_suffix(hardware.kernel)
                                 : "cpu " + hardware.engine;
    std::unique_lock lock(mutex_);
    BackendOpener& known = thread_openers_[name];
    known = known ? known : thread_opener(hardware);
    const BackendOpener open = known;
    if (!hardware.threads && Clock::now() >= count_threads_again_) {
        usable_threads_ = hardware.cpu_threads();
        count_threads_again_ = Clock::now() + std::chrono::seconds(1);
    }
    const unsigned threads = hardware.threads.value_or(usable_threads_);
    lock.unlock();

    const double hashes = request != nullptr ? initial_expected_hashes(*request) : 0;
    const Seconds limit = request != nullptr ? request->time_limit.value_or(Seconds::max()) : Seconds::max();
    const Seconds thread_time = request != nullptr
                                    ? Seconds(hashes * request->job->messages.cost() / kBlocksPerThreadSecond)
                                    : Seconds::max();
    // The nth thread starts at once only if its share of the work takes longer than starting it does.
    const auto delay_for = [&](unsigned thread, Seconds cost) {
        return thread == 0 || (limit >= cost && thread_time >= (thread + 1) * cost) ? Seconds(0) : kLateDelay;
    };
    Workforce workforce;
    for (unsigned thread = 0; thread < threads; ++thread) {
        workforce.workers.push_back({open,
                                     fmt::format("{} #{}", name, thread),
                                     automatic,
                                     {delay_for(thread, kThreadStartUp), delay_for(thread, kThreadWakeUp)}});
    }
    if (automatic) {
        workforce.sources.push_back(gpu_source(hardware, warm_up, std::min(thread_time / threads, limit)));
    }
    return workforce;
}

Machine& process_machine() {
    ProcessMachine* newest = newest_machine;
    if (newest == nullptr || newest->owner != getpid()) {
        auto fresh = std::make_unique<ProcessMachine>();
        fresh->inherited = newest;
        if (newest_machine.compare_exchange_strong(newest, fresh.get())) {
            newest = fresh.release();
            // A forked child inherits these handlers, so only the first process registers them.
            if (newest->inherited == nullptr) {
                // OpenSSL registers its own clean-up when it first hashes, and that must run after ours.
                openssl_hash(HashKind::sha256, {});
                std::atexit(close_own_engine);
                pthread_atfork(settle_own_engine, nullptr, nullptr);
            }
        }
    }
    return newest->machine;
}

}  // namespace noncegrid
