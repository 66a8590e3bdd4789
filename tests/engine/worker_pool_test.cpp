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
    void enlist(double hashes_per_second, bool is_helper = false) {
        const auto note = [this, id = speeds_.size()](const Lease& lease, ScanReport&,
                                                      const std::stop_token&) {
            const std::scoped_lock lock(mutex_);
            leases_[id].push_back(lease.range);
        };
        Recruit recruit = mock("gpu" + std::to_string(speeds_.size()), note);
        recruit.is_helper = is_helper;
        speeds_.push_back(hashes_per_second);
        pool_.enlist(recruit);
    }

    std::pair<WorkerId, ScanResult> next_result() {
        std::unique_lock lock(mutex_);
        delivered_.wait(lock, [&] { return !results_.empty(); });
        auto result = results_.extract(results_.begin());
        result.mapped().seconds =
            static_cast<double>(result.mapped().inspection.covered) / speeds_[result.key()];
        return {result.key(), std::move(result.mapped())};
    }

    /// In each round, every worker that is of use scans one lease.
    void play_rounds(int rounds) {
        for (int round = 0; round < rounds; ++round) {
            for (pool_.dispatch(); pool_.any_busy();) {
                auto [id, result] = next_result();
                pool_.receive(id, std::move(result));
            }
            pool_.let_time_pass(Seconds(0));
        }
    }

    std::mutex mutex_;
    std::condition_variable delivered_;
    std::map<WorkerId, ScanResult> results_;
    std::map<WorkerId, std::vector<Range>> leases_;
    std::vector<double> speeds_;
    Request request_ = request_for(counter_job(10), Index{1} << 40);
    std::unique_ptr<WorkQueue> queue_ = make_work_queue(request_, false);
    WorkerPool pool_{request_,
                     *queue_,
                     {},
                     [](Severity, const std::string&) {},
                     [this](WorkerId id, ScanResult result) {
                         const std::scoped_lock lock(mutex_);
                         results_.emplace(id, std::move(result));
                         delivered_.notify_one();
                     }};
};

TEST_F(SimulatedPool, SizesLeasesToEachSpeedAndLeasesNoRangeTwice) {
    for (const double speed : {1000, 8000, 64'000}) {
        enlist(speed);
    }
    play_rounds(3);
    Ledger ledger(kMaxIndex);
    Progress progress;
    pool_.describe(progress);
    for (WorkerId id = 0; id < 3; ++id) {
        EXPECT_NEAR(static_cast<double>(leases_[id].back().size()), speeds_[id] * BackendInfo().lease_seconds,
                    1);
        EXPECT_NEAR(progress.devices[id].rate, speeds_[id], 1);
        for (const Range lease : leases_[id]) {
            EXPECT_EQ(ledger.cover(lease), lease.size());
        }
    }
    EXPECT_EQ(ledger.first_uncovered(), queue_->hashes());
}

TEST_F(SimulatedPool, ParksHelpersThatAddNextToNothing) {
    enlist(40'000);
    for (int helper = 0; helper < 3; ++helper) {
        enlist(100, true);
    }
    play_rounds(3);
    EXPECT_EQ(leases_[0].size(), 3U);
    EXPECT_EQ(leases_[1].size() + leases_[2].size() + leases_[3].size(), 3U);
}

TEST_F(SimulatedPool, KeepsUsefulHelpersButSparesACoreForTheGpuAndOneForItself) {
    enlist(8000);
    for (int helper = 0; helper < 3; ++helper) {
        enlist(2000, true);
    }
    play_rounds(3);
    EXPECT_EQ(leases_[1].size() + leases_[2].size(), 2U);
    EXPECT_EQ(leases_[3].size(), 3U);
}

TEST_F(SimulatedPool, CountsARangeOnceWhenALateWorkerReportsItAfterAnother) {
    enlist(8000);
    pool_.dispatch();
    auto [late, late_result] = next_result();
    enlist(8000);
    pool_.let_time_pass(Timeouts().overdue + Seconds(1));
    pool_.dispatch();
    auto [other, other_result] = next_result();
    ASSERT_EQ(leases_[late], leases_[other]);
    pool_.receive(other, std::move(other_result));
    pool_.receive(late, std::move(late_result));
    const Index count = leases_[late][0].size();
    EXPECT_EQ(queue_->hashes(), count);
    EXPECT_EQ(hits_of(queue_->take_final()), true_solutions(request_for(*request_.job, count)));
}

}  // namespace
}  // namespace noncegrid::test
