#include "experiments/experiments.hpp"

#include <gmock/gmock.h>

#include <map>

#include "experiments/batch_trial.hpp"

namespace noncegrid {
namespace {

class WithoutAGpu : public testing::Test {
protected:
    std::vector<BenchResult> results_;
    Laboratory lab_{.threads = 3, .seconds = Seconds(0.001), .record = [this](const BenchResult& result) {
                        results_.push_back(result);
                    }};
};

TEST_F(WithoutAGpu, LayoutsTimeTheCpuCheckSmallKernelsAndLeaveOutLargeOnes) {
    run_layouts(lab_, 20000);
    ASSERT_EQ(results_.size(), 4U * 6);
    for (const BenchResult& result : results_) {
        const BenchStatus kernel = result.items <= 10000 ? BenchStatus::checked : BenchStatus::left_out;
        EXPECT_EQ(result.status, result.backend == "cpu" ? BenchStatus::measured : kernel) << result.name;
        EXPECT_EQ(result.rate.median > 0, result.backend == "cpu") << result.name;
    }
}

TEST_F(WithoutAGpu, TheLadderChecksEveryStepAndTimesNone) {
    run_ladder(lab_);
    ASSERT_EQ(results_.size(), 12U);
    EXPECT_EQ(results_[2].name, "shared schedule");
    EXPECT_THAT(results_, testing::Each(testing::Field(&BenchResult::status, BenchStatus::checked)));
}

TEST_F(WithoutAGpu, TheSweepRefusesShapesOverTheLimitAndChecksTheRest) {
    run_sweep(lab_);
    std::map<std::string, int> checked;
    for (const BenchResult& result : results_) {
        const auto [x, y, z] = result.block.value();
        if (x * y * z > 1024) {
            EXPECT_THAT(why_unmeasured(result), testing::MatchesRegex("refused: .*limit is 1024.*"));
        } else if (result.group == "2D batch kernel" && x == 256) {
            EXPECT_THAT(why_unmeasured(result), testing::MatchesRegex("refused: .*shared memory.*49152"));
        } else {
            EXPECT_EQ(result.status, BenchStatus::checked) << result.name;
            ++checked[result.group];
        }
    }
    EXPECT_EQ(checked.size(), 3U);
}

/// The emulator, but the 2D kernel leaves out its last message.
class ForgetfulDevice : public BatchDevice {
public:
    std::string backend() const override { return "emulate"; }
    std::string model() const override { return "a forgetful device"; }
    DeviceLimits limits() const override { return {}; }
    BatchBuffer allocate(std::size_t bytes) const override { return real_->allocate(bytes); }
    BatchBuffer allocate_pinned(std::size_t bytes) const override { return real_->allocate(bytes); }
    std::unique_ptr<BatchStream> make_stream() const override {
        return std::make_unique<Stream>(real_->make_stream());
    }

private:
    struct Stream : BatchStream {
        explicit Stream(std::unique_ptr<BatchStream> stream) : real(std::move(stream)) {}
        void upload(void* to, const void* from, std::size_t bytes) override { real->upload(to, from, bytes); }
        void download(void* to, const void* from, std::size_t bytes) override {
            real->download(to, from, bytes);
        }
        void clear(void* device, std::size_t bytes) override { real->clear(device, bytes); }
        void wait() override {}
        Seconds time(const std::function<void()>& queue) override { return real->time(queue); }

        void launch(const BatchLaunch& launch, const batch::Work& work) override {
            batch::Work less = work;
            less.count -= launch.kernel == BatchKernel::hash_2d ? 1 : 0;
            real->launch(launch, less);
        }

        std::unique_ptr<BatchStream> real;
    };

    std::shared_ptr<const BatchDevice> real_ = make_batch_emulator();
};

TEST_F(WithoutAGpu, AKernelCannotPassOnTheDigestsThatAnotherLeft) {
    BatchTrial trial(lab_, std::make_shared<ForgetfulDevice>(), 100);
    for (const bool with_copies : {false, true}) {
        EXPECT_EQ(trial.on_device({BatchLayout::one_d, {32}, 100}, with_copies).status, BenchStatus::checked);
        const auto run_2d = [&] { trial.on_device({BatchLayout::two_d, {32, 2}, 100}, with_copies); };
        EXPECT_THAT(run_2d, testing::ThrowsMessage<ResourceError>(
                                testing::HasSubstr("wrong digest for message 100")));
    }
}

}  // namespace
}  // namespace noncegrid
