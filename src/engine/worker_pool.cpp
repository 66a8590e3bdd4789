#include "engine/worker_pool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace noncegrid {
namespace {

/// Helpers that add less than this share of the rate cost more, in power and in the GPUs' own feeding, than
/// they give.
constexpr double kLeastHelperShare = 0.01;
constexpr double kLatenessFactor = 4;
/// A thread that is left running may use OpenSSL while the process's exit takes it apart, so only one that is
/// really stuck is left.
constexpr std::chrono::seconds kTimeToLeave{1};

}  // namespace

WorkerPool::WorkerPool(const Request& request, WorkQueue& queue, Timeouts timeouts, Notify notify,
                       std::function<void(WorkerId, ScanResult)> deliver)
    : request_(request),
      queue_(queue),
      timeouts_(timeouts),
      notify_(std::move(notify)),
      deliver_(std::move(deliver)) {}

WorkerPool::~WorkerPool() {
    const auto deadline = Clock::now() + kTimeToLeave;
    for (auto& [id, worker] : workers_) {
        if (worker.holding && worker.holding->released) {
            worker.thread.abandon_at(deadline);
        }
    }
    for (ScanThread& thread : leaving_) {
        thread.abandon_at(deadline);
    }
}

void WorkerPool::enlist(Recruit recruit) {
    if (stopped_) {
        return;
    }
    const WorkerId id = next_id_++;
    const BackendInfo info = recruit.backend->info(request_.job->messages.hash);
    std::optional<ScanThread> thread;
    try {
        thread.emplace(request_.job, recruit.backend,
                       [id, deliver = deliver_](ScanResult result) { deliver(id, std::move(result)); });
    } catch (const ResourceError& error) {
        const std::string cause = info.device + " lacks workers: " + error.what();
        if (std::exchange(last_failure_, cause) != cause && !workers_.empty()) {
            notify_(Severity::warning, cause);
        }
        return;
    }
    workers_.emplace(id, Worker{std::move(recruit), info.device,
                                LeaseSizer(info, request_.job->messages.cost()), std::move(*thread)});
    idle_.push_back(id);
    DeviceProgress& device =
        devices_.try_emplace(info.device, DeviceProgress{info.kind, info.device, info.engine}).first->second;
    if (device.workers++ == 0) {
        notify_(Severity::debug, fmt::format("{} ({}) joins the search", info.device, info.engine));
    }
}

void WorkerPool::dispatch() {
    bool work_left = !stopped_;
    std::erase_if(idle_, [&](WorkerId id) {
        Worker& worker = workers_.at(id);
        if (work_left && !worker.parked) {
            work_left = lease_to(worker);
        }
        return worker.holding.has_value();
    });
}

bool WorkerPool::lease_to(Worker& worker) {
    worker.sizer.set_lease_seconds(worker.recruit.backend->info(request_.job->messages.hash).lease_seconds);
    const double rate = worker.sizer.rate();
    const double expected_hashes = queue_.expected_hashes();
    const double hit_chance = std::ldexp(1, -static_cast<int>(queue_.wanted().implied_filter().bits()));
    auto task = queue_.take(worker.sizer.lease_hashes(expected_hashes / std::max({total_rate_, rate, 1.0}),
                                                      hit_chance, workers_.size()));
    if (!task) {
        return false;
    }
    const double hashes =
        static_cast<double>(task->positions.size()) * static_cast<double>(task->messages.size());
    const unsigned bits = worker.sizer.filter_bits(hashes, worker.audit.expected_so_far(), workers_.size());
    const Index first = request_.shard.index_at(task->positions.first);
    Lease lease{.messages = task->messages,
                .range = {first, first + (task->positions.last - task->positions.first)},
                .filter = request_.job->whole_filter(queue_.wanted().eased(bits)),
                .expected_hashes = expected_hashes};
    worker.holding = Holding{std::move(*task), lease.filter.bits(), Seconds(rate > 0 ? hashes / rate : 0)};
    worker.thread.assign(std::move(lease));
    return true;
}

void WorkerPool::release(Worker& worker) {
    if (worker.holding && !std::exchange(worker.holding->released, true)) {
        queue_.release(worker.holding->task);
    }
}

void WorkerPool::receive(WorkerId id, ScanResult result) {
    const auto found = workers_.find(id);
    if (found == workers_.end()) {
        return;
    }
    Worker& worker = found->second;
    Inspection& report = result.inspection;
    if (result.left || !report.fault.empty()) {
        return retire(id, report.fault, !result.left);
    }
    const Holding& holding = worker.holding.value();
    if (report.covered > 0) {
        const double hashes =
            static_cast<double>(report.covered) * static_cast<double>(holding.task.messages.size());
        if (const auto failure = worker.audit.enter(report.witnesses, hashes, holding.filter_bits)) {
            const bool doubt = worker.audit.doubts_earlier_work();
            coverage_in_doubt_ = coverage_in_doubt_ || doubt;
            return retire(id, *failure + (doubt ? "; what it covered earlier is in doubt" : ""), true);
        }
        const Index before = queue_.hashes();
        queue_.record(holding.task, report.covered, std::move(report.solutions));
        devices_.at(worker.device).hashes += queue_.hashes() - before;
        proof_.add(report.witnesses, holding.filter_bits);
        if (report.nearest) {
            consider_nearest(std::move(*report.nearest));
        }
        total_rate_ -= worker.sizer.rate();
        worker.sizer.record(hashes, result.seconds, report.witnesses, result.verify_seconds);
        total_rate_ += worker.sizer.rate();
        worker.proved_rate.add(
            std::ldexp(static_cast<double>(report.witnesses), static_cast<int>(holding.filter_bits)),
            result.seconds);
        worker.since_progress = {};
    }
    release(worker);
    worker.holding.reset();
    idle_.push_back(id);
}

void WorkerPool::retire(WorkerId id, const std::string& reason, bool at_fault) {
    Worker& worker = workers_.at(id);
    release(worker);
    // Dropped first, so that the device is freed on its own thread.
    worker.recruit.backend.reset();
    leaving_.remove_if([](const ScanThread& thread) { return thread.has_ended(); });
    leaving_.push_back(std::move(worker.thread));
    leaving_.back().stop();
    --devices_.at(worker.device).workers;
    last_failure_ = fmt::format("{} {}: {}", worker.device, at_fault ? "was retired" : "has left", reason);
    if (at_fault || !stopped_) {
        notify_(at_fault ? Severity::warning : Severity::info, last_failure_);
    }
    if (at_fault && worker.recruit.on_retired) {
        worker.recruit.on_retired(reason);
    }
    workers_.erase(id);
    reassess();
}

void WorkerPool::let_time_pass(Seconds time) {
    std::vector<std::pair<WorkerId, std::string>> stuck;
    for (auto& [id, worker] : workers_) {
        if (!worker.holding) {
            continue;
        }
        const Seconds age = worker.holding->age += time;
        const Seconds late = kLatenessFactor * worker.holding->predicted;
        worker.since_progress += time;
        if (age > std::max(timeouts_.hung, late)) {
            stuck.emplace_back(id, "it has not answered for " + format_duration(age));
        } else if (worker.since_progress > std::max(timeouts_.unready, late)) {
            stuck.emplace_back(id, "it has covered nothing for " + format_duration(worker.since_progress));
        } else if (age > std::max(timeouts_.overdue, late) && workers_.size() > 1 &&
                   !worker.holding->released) {
            notify_(Severity::debug, worker.device + " is late, and its lease goes to the others");
            release(worker);
        }
    }
    for (const auto& [id, reason] : stuck) {
        retire(id, reason, true);
    }
    reassess();
}

void WorkerPool::reassess() {
    double main_rate = 0;
    double helper_rate = 0;
    std::size_t cores_to_spare = 0;
    for (const auto& [id, worker] : workers_) {
        (worker.recruit.is_helper ? helper_rate : main_rate) += worker.sizer.rate();
        cores_to_spare += !worker.recruit.is_helper && worker.sizer.rate() > 0 ? 1 : 0;
    }
    // Each GPU's thread needs a core the moment a launch ends, and so does the controller.
    cores_to_spare += cores_to_spare > 0 ? 1 : 0;
    total_rate_ = 0;
    for (auto& [id, worker] : workers_) {
        worker.parked =
            worker.recruit.is_helper && (cores_to_spare > 0 || helper_rate < kLeastHelperShare * main_rate);
        cores_to_spare -= worker.parked && cores_to_spare > 0 ? 1 : 0;
        total_rate_ += worker.parked ? 0 : worker.sizer.rate();
    }
}

void WorkerPool::stop() {
    stopped_ = true;
    for (auto& [id, worker] : workers_) {
        worker.thread.stop();
    }
}

bool WorkerPool::any_busy() const {
    return std::any_of(workers_.begin(), workers_.end(),
                       [](const auto& entry) { return entry.second.holding.has_value(); });
}

void WorkerPool::consider_nearest(Attempt attempt) {
    if (!nearest_ || request_.job->target.nearer(attempt.hash, nearest_->hash)) {
        nearest_ = std::move(attempt);
    }
}

void WorkerPool::describe(Progress& progress) const {
    auto devices = devices_;
    progress.rate_is_settled = !workers_.empty();
    for (const auto& [id, worker] : workers_) {
        if (!worker.parked) {
            devices.at(worker.device).rate += worker.sizer.rate();
            devices.at(worker.device).proved_rate += worker.proved_rate.value();
            progress.rate += worker.sizer.rate();
            progress.rate_is_settled = progress.rate_is_settled && worker.sizer.is_warm();
        }
    }
    for (auto& [name, device] : devices) {
        progress.devices.push_back(std::move(device));
    }
    progress.proof = proof_;
    progress.nearest = nearest_;
}

}  // namespace noncegrid
