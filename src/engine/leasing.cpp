// The worker pool's choices: which search an idle worker turns to, and how long a lease it gets.
#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>

#include "engine/worker_pool.hpp"

namespace noncegrid {
namespace {

/// Helpers, the CPU threads beside a GPU, rest if together they add less than this share to the rate. They
/// would waste power, and slow the threads that feed the GPUs.
constexpr double kLeastHelperShare = 0.01;
/// Helpers that add less than kSlowHelperShare get no work once the others need under kEndSeconds: if the
/// system paused one of them, the search would lose more time than all of them save.
constexpr double kSlowHelperShare = 0.25;
constexpr double kEndSeconds = 0.1;
/// Opening a GPU and compiling a counter's kernels keep up to four threads busy, and these run slowly on a
/// core that they share with a helper.
constexpr std::size_t kCoresToStartAGpu = 6;

/// A lease takes this share of the search's expected time, so that a quick answer never waits for a long one.
constexpr double kLeaseShareOfSearch = 1.0 / 8;
/// Each lease costs a fraction of a millisecond to hand over and to audit.
constexpr double kShortestLeaseSeconds = 0.003;
/// The first lease of a job is sized by the speed of other jobs, which may be far off.
constexpr double kFirstLeaseSeconds = 0.05;
/// Searches that share a worker take short turns, until one has had it alone for this long.
constexpr std::chrono::seconds kSharedFor{1};
/// Stopping a GPU wastes its current launch, so leases are sized to end by the time limit. Each takes
/// kShareOfTimeLeft, in case it runs late, until only kLastLeaseSeconds are left.
constexpr double kShareOfTimeLeft = 0.9;
constexpr double kLastLeaseSeconds = 0.05;

/// The `expected_hashes` of an endless search: so many that a GPU always compiles its fastest kernel.
constexpr double kEndlessHashes = 1e18;

/// How long a lease should take if nothing but the end of its own request matters.
double seconds_for_request(const SearchState& search, const Epoch& epoch, double own_rate) {
    const double rate = std::max({search.main_rate + search.helper_rate, own_rate, 1.0});
    const double expected = epoch.queue->expected_hashes();
    if (epoch.queue->ends_with_range()) {
        // Each lease takes half the time that is left, so leases shrink and the workers end together.
        const double left = (expected - epoch.leased_hashes) / rate;
        return search.endless || search.working_members <= 1 ? std::numeric_limits<double>::infinity()
                                                             : std::max(left / 2, kShortestLeaseSeconds);
    }
    const double left = expected / rate;
    return std::max(left * kLeaseShareOfSearch, std::min(2 * left, kShortestLeaseSeconds));
}

double seconds_to_time_limit(const SearchState& search) {
    if (!search.time_limit) {
        return std::numeric_limits<double>::infinity();
    }
    const auto now = Clock::now();
    const double left = Seconds(*search.time_limit - (now - search.started.value_or(now))).count();
    return left > kLastLeaseSeconds ? left * kShareOfTimeLeft : left;
}

bool helpers_would_delay(const SearchState& search, const Epoch& epoch) {
    return !search.endless && search.helper_rate < kSlowHelperShare * search.main_rate &&
           epoch.queue->expected_hashes() < kEndSeconds * search.main_rate;
}

/// What a worker's thread needs to scan the task. A relayed lease keeps the filter that it came with; any
/// other gets the target, eased to `filter_bits`.
ScanOrder order_for(const SearchState& search, const Epoch& epoch, const Task& task, unsigned filter_bits) {
    const Request& request = epoch.request;
    const Job& job = *request.job;
    const Index first = request.shard.index_at(task.positions.first);
    ScanOrder order{request.job,
                    {task.messages, {first, first + (task.positions.last - task.positions.first)}}};
    if (epoch.relay != nullptr) {
        order.hits = ScanOrder::Hits::relay;
        order.lease.filter = epoch.relay->lease().filter;
        order.lease.max_hits = epoch.relay->lease().max_hits;
        order.lease.expected_hashes = epoch.relay->lease().expected_hashes;
    } else {
        const bool early = request.goal.order == Goal::Order::at_once && job.messages.prefixes.size() == 1;
        order.hits = early ? ScanOrder::Hits::inspect_early : ScanOrder::Hits::inspect;
        order.lease.filter = job.whole_filter(epoch.queue->wanted().eased(filter_bits));
        order.lease.expected_hashes = search.endless ? kEndlessHashes : epoch.queue->expected_hashes();
    }
    return order;
}

}  // namespace

WorkerPool::JobKind WorkerPool::kind_of(const Job& job) {
    return {job.messages.hash, std::ilogb(job.messages.cost()), job.messages.prefixes.size() > 1};
}

double WorkerPool::hashes_in(const Task& task, Index indices) {
    return static_cast<double>(indices) * static_cast<double>(task.messages.size());
}

const WorkerPool::Experience* WorkerPool::experience_of(WorkerId id, const SearchState& search) const {
    const auto& worker = workers_.at(id).active;
    if (!worker || search.epochs.empty()) {
        return nullptr;
    }
    const auto found = worker->experience.find(kind_of(*search.epochs.back()->request.job));
    return found == worker->experience.end() ? nullptr : &found->second;
}

void WorkerPool::dispatch() {
    std::set<const SearchState*> without_work;
    for (auto id = idle_.begin(); id != idle_.end() && without_work.size() < searches_.size();) {
        id = lease_to(*id, workers_.at(*id).active.value(), without_work) ? idle_.erase(id) : std::next(id);
    }
}

bool WorkerPool::lease_to(WorkerId id, Activity& worker, std::set<const SearchState*>& without_work) {
    assert(worker.backend != nullptr && !worker.holding);
    std::vector<std::pair<Member*, SearchState*>> turns;
    for (SearchState* search : searches_) {
        const auto member = search->members.find(id);
        // A search's own thread may be too busy to notice that its time is up.
        if (member != search->members.end() && !member->second.dropped && !search->ending &&
            seconds_to_time_limit(*search) > 0) {
            turns.emplace_back(&member->second, search);
        }
    }
    if (turns.size() > 1) {
        worker.shared_until = Clock::now() + kSharedFor;
        // Newcomers go in the order in which they came, and all of them together get every other turn. So a
        // short search waits for no crowd of long ones, and no stream of short ones starves a long one. Of
        // the others, the one that has been served least goes first.
        const bool newcomers_first = worker.newcomer_seconds < kTurnSeconds;
        std::ranges::stable_sort(turns, {}, [&](const auto& turn) {
            const Member& member = *turn.first;
            return std::pair(member.is_newcomer() != newcomers_first,
                             member.is_newcomer() ? 0 : member.served);
        });
    }
    for (const auto& [member, search] : turns) {
        if (without_work.contains(search)) {
            continue;
        }
        if (search->rates_are_stale) {
            reassess(*search);
        }
        if (member->parked || (member->spec.is_helper && !search->epochs.empty() &&
                               helpers_would_delay(*search, *search->epochs.back()))) {
            continue;
        }
        for (const auto& epoch : search->epochs) {
            if (!epoch->closed && lease_from(*search, epoch, id, worker)) {
                // Searches that had no work catch up, or they would later claim every missed turn.
                const double level = member->is_newcomer() ? 0 : member->served;
                for (const auto& other : turns) {
                    other.first->served = std::max(other.first->served, level);
                }
                return true;
            }
        }
        without_work.insert(search);
    }
    return false;
}

bool WorkerPool::lease_from(SearchState& search, const std::shared_ptr<Epoch>& epoch, WorkerId id,
                            Activity& worker) {
    const Job& job = *epoch->request.job;
    WorkQueue& queue = *epoch->queue;
    BackendInfo info;
    try {
        info = worker.backend->info(job.messages.hash);
    } catch (const Error&) {
        search.error = std::current_exception();
        search.wake();
        return false;
    }
    Experience& experience =
        worker.experience.try_emplace(kind_of(job), Experience{LeaseSizer(info, job.messages.cost())})
            .first->second;
    LeaseSizer& sizer = experience.sizer;
    sizer.set_lease_seconds(info.lease_seconds);

    double seconds =
        std::min(seconds_for_request(search, *epoch, sizer.rate()), seconds_to_time_limit(search));
    seconds = worker.timed_job == &job ? seconds : std::min(seconds, kFirstLeaseSeconds);
    seconds = Clock::now() >= worker.shared_until ? seconds : std::min(seconds, kTurnSeconds);
    const double wanted_bits = queue.wanted().hardest_filter().bits();
    const double hit_chance = epoch->relay != nullptr ? 0 : std::exp2(-wanted_bits);
    auto task = queue.take(sizer.lease_hashes(seconds, hit_chance, search.members.size()));
    if (!task) {
        return false;
    }

    const double hashes = hashes_in(*task, task->positions.size());
    ScanOrder order =
        order_for(search, *epoch, *task,
                  sizer.filter_bits(hashes, experience.expected_witnesses, search.members.size()));
    const Seconds predicted(sizer.rate() > 0 ? hashes / sizer.rate() : 0);
    worker.holding = Holding{&search, epoch, std::move(*task), order.lease.filter.bits(), predicted};
    order.stop = worker.holding->stop.get_token();
    ++epoch->leases;
    epoch->leased_hashes += hashes;
    Worker& entry = workers_.at(id);
    entry.device = info.device;
    entry.thread.value().assign(std::move(order));

    if (search.devices.try_emplace(info.device, DeviceProgress{info.kind, info.device, info.engine}).second) {
        search.notices.emplace_back(Severity::debug,
                                    fmt::format("{} ({}) joins the search", info.device, info.engine));
    }
    const bool starts_clock = !search.started;
    search.started = search.started.value_or(Clock::now());
    if ((starts_clock && search.time_limit) || (search.endless && queue.all_leased())) {
        search.wake();
    }
    return true;
}

void WorkerPool::reassess(SearchState& search) const {
    // A worker that may be hung counts for nothing, so that the helpers take over long before it is retired.
    const auto is_working = [&](WorkerId id) {
        const auto& worker = workers_.at(id).active;
        return worker && !worker->is_overdue();
    };
    const auto rate_of = [&](WorkerId id) {
        const Experience* experience = is_working(id) ? experience_of(id, search) : nullptr;
        return experience == nullptr || workers_.at(id).active.value().unready ? 0 : experience->sizer.rate();
    };
    double all_helpers = 0;
    std::size_t cores = 0;
    std::size_t cores_to_spare = 0;
    search.main_rate = search.helper_rate = 0;
    for (const auto& [id, member] : search.members) {
        const double rate = member.dropped ? 0 : rate_of(id);
        (member.spec.is_helper ? all_helpers : search.main_rate) += rate;
        (member.spec.is_helper ? cores : cores_to_spare) += !member.dropped && is_working(id) ? 1 : 0;
    }
    // A GPU's thread needs a core the moment a launch ends, and so does the thread in Search::wait. One
    // helper is parked for each of them.
    cores_to_spare += cores_to_spare > 0 ? 1 : 0;
    // Until a GPU hashes it needs more, but the helpers are all there is.
    if (cores_to_spare > 0 && search.main_rate == 0) {
        cores_to_spare = std::min(std::max(cores_to_spare, kCoresToStartAGpu), cores / 2);
    }
    std::size_t helpers = 0;
    search.working_members = 0;
    for (auto& [id, member] : search.members) {
        member.parked = member.spec.is_helper &&
                        (cores_to_spare > 0 || all_helpers < kLeastHelperShare * search.main_rate);
        cores_to_spare -= member.parked && cores_to_spare > 0 ? 1 : 0;
        if (!member.parked && !member.dropped) {
            ++(member.spec.is_helper ? helpers : search.working_members);
            search.helper_rate += member.spec.is_helper ? rate_of(id) : 0;
        }
    }
    if (!search.epochs.empty() && !helpers_would_delay(search, *search.epochs.back())) {
        search.working_members += helpers;
    }
    search.rates_are_stale = false;
}

void WorkerPool::describe(SearchState& search, Progress& progress) const {
    reassess(search);
    auto devices = search.devices;
    progress.rate_is_settled = !devices.empty();
    for (const auto& [id, member] : search.members) {
        const Worker& worker = workers_.at(id);
        const auto device = devices.find(worker.device);
        if (!worker.active || member.dropped) {
            continue;
        }
        const Experience* experience = experience_of(id, search);
        progress.rate_is_settled = progress.rate_is_settled &&
                                   (member.parked || (experience != nullptr && experience->sizer.is_warm()));
        if (device == devices.end()) {
            continue;
        }
        ++device->second.workers;
        if (experience != nullptr && !member.parked && !worker.active->is_overdue()) {
            device->second.rate += experience->sizer.rate();
            device->second.proved_rate += experience->proved_rate.value();
            progress.rate += experience->sizer.rate();
        }
    }
    for (auto& [name, device] : devices) {
        progress.devices.push_back(std::move(device));
    }
}

}  // namespace noncegrid
