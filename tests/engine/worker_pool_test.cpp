// Several mock GPUs on a simulated clock, so that no result depends on the machine's load.
#include "engine/worker_pool.hpp"

#include <condition_variable>
#include <mutex>

#include "engine/ledger.hpp"
#include "tests/engine/rig.hpp"

namespace noncegrid::test {
namespace {

class SimulatedPool : public testing::Test {
protected:
    SimulatedPool() {
        search_.epochs.push_back(make_epoch(request_, false));
        search_.wake = [] {};
        pool_.add_search(search_);
    }

    ~SimulatedPool() override {
        for (ScanThread& worker : pool_.close()) {
            EXPECT_TRUE(worker.thread().ends_within(Seconds(60)));
        }
    }

    void add_worker(double hashes_per_second, bool is_helper = false) {
        const auto note = [this, id = speeds_.size()](const Lease& lease, ScanReport&,
                                                      const std::stop_token&) {
            const std::scoped_lock lock(mutex_);
            leases_[id].push_back(lease.range);
        };
        const std::string name = "gpu" + std::to_string(speeds_.size());
        WorkerSpec worker = named(name, mock(name, note));
        worker.is_helper = is_helper;
        speeds_.push_back(hashes_per_second);
        pool_.join(search_, worker);
        auto [id, opened] = next_event();
        pool_.receive(id, std::move(opened));
    }

    void add_helpers(int count, double hashes_per_second) {
        for (int helper = 0; helper < count; ++helper) {
            add_worker(hashes_per_second, true);
        }
    }

    std::pair<WorkerId, WorkerEvent> next_event() {
        std::unique_lock lock(mutex_);
        delivered_.wait(lock, [&] { return !events_.empty(); });
        auto event = events_.extract(events_.begin());
        if (auto* result = std::get_if<ScanResult>(&event.mapped())) {
            result->seconds = static_cast<double>(result->inspection.covered) / speeds_[event.key()];
        }
        return {event.key(), std::move(event.mapped())};
    }

    Epoch& epoch() { return *search_.epochs.front(); }

    /// In each round, every worker that is of use scans one lease.
    void play_rounds(int rounds) {
        for (int round = 0; round < rounds; ++round) {
            for (pool_.dispatch(); epoch().leases > 0;) {
                auto [id, result] = next_event();
                pool_.receive(id, std::move(result));
            }
            pool_.let_time_pass(Seconds(0));
        }
    }

    /// A further search for worker 0.
    void add_rival(Index count) {
        SearchState& rival = rivals_.emplace_back();
        rival.epochs.push_back(make_epoch(request_for(counter_job(60), count), false));
        rival.wake = [] {};
        pool_.add_search(rival);
        pool_.join(rival, search_.members.at(0).spec);
    }

    void play_one_lease() {
        pool_.dispatch();
        auto [id, result] = next_event();
        pool_.receive(id, std::move(result));
    }

    std::mutex mutex_;
    std::condition_variable delivered_;
    std::map<WorkerId, WorkerEvent> events_;
    std::map<WorkerId, std::vector<Range>> leases_;
    std::vector<double> speeds_;
    Request request_ = request_for(counter_job(10), Index{1} << 40);
    SearchState search_;
    std::list<SearchState> rivals_;
    WorkerPool pool_{{}, [this](WorkerId id, WorkerEvent event) {
                         const std::scoped_lock lock(mutex_);
                         events_.emplace(id, std::move(event));
                         delivered_.notify_one();
                     }};
};

TEST_F(SimulatedPool, SizesLeasesToEachSpeedAndLeasesNoRangeTwice) {
    for (const double speed : {1000, 8000, 64'000}) {
        add_worker(speed);
    }
    play_rounds(3);
    Ledger ledger(kMaxIndex);
    Progress progress;
    pool_.describe(search_, progress);
    for (WorkerId id = 0; id < 3; ++id) {
        EXPECT_NEAR(static_cast<double>(leases_[id].back().size()), speeds_[id] * BackendInfo().lease_seconds,
                    1);
        EXPECT_NEAR(progress.devices[id].rate, speeds_[id], 1);
        for (const Range lease : leases_[id]) {
            EXPECT_EQ(ledger.cover(lease), lease.size());
        }
    }
    EXPECT_EQ(ledger.first_uncovered(), epoch().queue->hashes());
}

TEST_F(SimulatedPool, ParksHelpersThatAddNextToNothing) {
    add_worker(40'000);
    add_helpers(3, 100);
    play_rounds(3);
    EXPECT_EQ(leases_[0].size(), 3U);
    EXPECT_EQ(leases_[1].size() + leases_[2].size() + leases_[3].size(), 2U);
}

TEST_F(SimulatedPool, KeepsUsefulHelpersButSparesACoreForTheGpuAndOneForItself) {
    add_worker(8000);
    add_helpers(3, 2000);
    play_rounds(3);
    EXPECT_EQ(leases_[1].size(), 0U);
    EXPECT_EQ(leases_[2].size(), 1U) << "most helpers work until the GPU does";
    EXPECT_EQ(leases_[3].size(), 3U);
}

TEST_F(SimulatedPool, SparesSixCoresWhileTheGpuStarts) {
    add_worker(8000);
    add_helpers(16, 2000);
    play_rounds(1);
    EXPECT_EQ(std::ranges::count_if(leases_, [](const auto& entry) { return entry.first > 0; }), 10);
}

TEST_F(SimulatedPool, KeepsALoneHelperAtWorkWhileTheGpuStarts) {
    add_worker(8000);
    add_helpers(1, 2000);
    play_rounds(1);
    EXPECT_EQ(leases_[1].size(), 1U);
}

TEST_F(SimulatedPool, TakesBackTheSparedCoresWhenTheGpuFails) {
    add_worker(8000);
    add_helpers(4, 2000);
    play_rounds(1);
    ASSERT_FALSE(leases_.contains(1));
    ScanResult failure;
    failure.inspection.fault = "it fell off the bus";
    pool_.receive(0, failure);
    play_rounds(1);
    EXPECT_EQ(leases_[1].size(), 1U);
    EXPECT_EQ(leases_[2].size(), 1U);
}

TEST_F(SimulatedPool, GivesAShortSearchToAWarmGpuAloneAndInOneLease) {
    add_worker(400'000);
    add_helpers(4, 10'000);
    play_rounds(2);
    ASSERT_EQ(leases_[4].size(), 2U);
    leases_.clear();
    const Request brief = request_for(counter_job(60), 15'000, {});
    search_.epochs = {make_epoch(brief, false)};
    play_rounds(1);
    EXPECT_EQ(leases_, (std::map<WorkerId, std::vector<Range>>{{0, {{0, 14'999}}}}));
}

TEST_F(SimulatedPool, SizesALeaseToEndByTheTimeLimit) {
    add_worker(400'000);
    play_rounds(1);
    search_.time_limit = Seconds(0.04);
    search_.started.reset();
    play_rounds(1);
    EXPECT_NEAR(static_cast<double>(leases_[0].back().size()), 16'000, 1);
}

TEST_F(SimulatedPool, CountsARangeOnceWhenALateWorkerReportsItAfterAnother) {
    add_worker(8000);
    pool_.dispatch();
    auto [late, late_result] = next_event();
    add_worker(8000);
    pool_.let_time_pass(Timeouts().overdue + Seconds(1));
    pool_.dispatch();
    auto [other, other_result] = next_event();
    ASSERT_EQ(leases_[late], leases_[other]);
    pool_.receive(other, std::move(other_result));
    pool_.receive(late, std::move(late_result));
    const Index count = leases_[late][0].size();
    EXPECT_EQ(epoch().queue->hashes(), count);
    EXPECT_EQ(hits_of(epoch().queue->take_final().solutions),
              true_solutions(request_for(*request_.job, count)));
}

TEST_F(SimulatedPool, PutsTheHelpersToWorkAsSoonAsAGpuIsLate) {
    add_worker(40'000);
    add_helpers(3, 100);
    play_rounds(3);
    pool_.dispatch();
    ASSERT_EQ(epoch().leases, 1U);
    pool_.let_time_pass(Timeouts().overdue + Seconds(1));
    pool_.dispatch();
    EXPECT_EQ(epoch().leases, 3U);
}

TEST_F(SimulatedPool, GivesTheNextSearchToTheHelpersIfAGpuHangsInTheLastOnesLease) {
    add_worker(40'000);
    add_helpers(3, 100);
    play_rounds(3);
    pool_.dispatch();
    const auto members = search_.members;
    pool_.remove_search(search_);
    search_.epochs = {make_epoch(request_, false)};
    pool_.add_search(search_);
    for (const auto& [id, member] : members) {
        pool_.join(search_, member.spec);
    }
    pool_.let_time_pass(Timeouts().overdue + Seconds(1));
    pool_.dispatch();
    EXPECT_EQ(epoch().leases, 3U);
}

TEST_F(SimulatedPool, GivesNoLeaseAfterTheTimeLimitThoughNoThreadWaitsForTheSearch) {
    add_worker(8000);
    search_.time_limit = Seconds(1);
    search_.started = Clock::now() - std::chrono::seconds(2);
    pool_.dispatch();
    EXPECT_EQ(epoch().leases, 0U);
}

TEST_F(SimulatedPool, SharesAWorkerEquallyAmongLongSearchesWheneverTheyCame) {
    add_worker(400'000);
    play_rounds(2);
    for (int rival = 0; rival < 11; ++rival) {
        add_rival(Index{1} << 40);
    }
    std::map<const SearchState*, Index> before;
    for (int turn = 0; turn < 12 * 5; ++turn) {
        // By then none is a newcomer.
        for (const SearchState* search : turn == 12 * 2 ? pool_.searches() : std::vector<SearchState*>()) {
            before[search] = search->epochs.front()->queue->hashes();
        }
        play_one_lease();
    }
    ASSERT_EQ(before.size(), 12U);
    for (const auto& [search, hashes] : before) {
        EXPECT_NEAR(static_cast<double>(search->epochs.front()->queue->hashes() - hashes), 3 * 8192, 8192);
    }
}

TEST_F(SimulatedPool, AStreamOfShortSearchesStarvesNeitherALongOneNorEachOther) {
    add_worker(400'000);
    play_rounds(1);
    const Index head_start = epoch().queue->hashes();
    double short_hashes = 0;
    for (int turn = 0; turn < 50; ++turn) {
        while (rivals_.size() < 3) {
            add_rival(2000);
        }
        play_one_lease();
        // They are served in the order in which they came.
        if (rivals_.front().epochs.front()->queue->finished()) {
            pool_.remove_search(rivals_.front());
            rivals_.pop_front();
            short_hashes += 2000;
        }
    }
    EXPECT_GT(short_hashes, 60'000);
    EXPECT_NEAR(static_cast<double>(epoch().queue->hashes() - head_start) / short_hashes, 1, 0.3);
}

}  // namespace
}  // namespace noncegrid::test
