#include "batch/auto_hasher.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "base/error.hpp"

namespace noncegrid {
namespace {

/// Devices that answer with their name, and take a set time on a clock of the test's own.
class AutoChoice : public testing::Test {
protected:
    class Device : public BatchHasher {
    public:
        Device(ByteView name, const int& cost, Clock::time_point& now)
            : name_(name), cost_(cost), now_(now) {}

        ByteView hash(const MessageBatch& /*batch*/) override {
            if (cost_ < 0) {
                throw ResourceError("it fell off the bus");
            }
            now_ += std::chrono::milliseconds(cost_);
            return name_;
        }

    private:
        ByteView name_;
        const int& cost_;
        Clock::time_point& now_;
    };

    void SetUp() override {
        const auto open = [this]() -> BatchHasherFactory {
            ++openings_;
            if (gpu_cost_ == 0) {
                throw ResourceError("the driver is too old");
            }
            return [this] { return std::make_unique<Device>("gpu", gpu_cost_, now_); };
        };
        hasher_ =
            auto_hashers({.cpu = [this] { return std::make_unique<Device>("cpu", cpu_cost_, now_); },
                          .open_gpu = open,
                          .notify = [this](Severity, const std::string& text) { warnings_.push_back(text); },
                          .now = [this] { return now_; }})();
    }

    ByteView hash_one(double batches_left = 1e6) {
        return hasher_->hash({"abc", {&slice_, 1}, batches_left});
    }

    void hash_until_the_gpu_is_tried() {
        while (hash_one() != "gpu") {
            std::this_thread::yield();
        }
    }

    int gpu_batches_among(int batches, double batches_left = 1e6) {
        int count = 0;
        for (int i = 0; i < batches; ++i) {
            count += hash_one(batches_left) == "gpu" ? 1 : 0;
        }
        return count;
    }

    batch::Slice slice_{0, 3};
    int cpu_cost_ = 10;
    int gpu_cost_ = 5;
    Clock::time_point now_;
    std::atomic<int> openings_ = 0;
    std::vector<std::string> warnings_;
    std::unique_ptr<BatchHasher> hasher_;
};

TEST_F(AutoChoice, NeverStartsTheGpuForLittleWork) {
    EXPECT_EQ(gpu_batches_among(100, 100), 0);
    hasher_.reset();
    EXPECT_EQ(openings_, 0);
}

TEST_F(AutoChoice, FollowsWhicheverIsFaster) {
    hash_until_the_gpu_is_tried();
    EXPECT_GT(gpu_batches_among(1000), 990);
    gpu_cost_ = 20;
    EXPECT_LT(gpu_batches_among(1000), 10);
    gpu_cost_ = 5;
    EXPECT_GT(gpu_batches_among(1000), 700);
    EXPECT_EQ(openings_, 1);
}

TEST_F(AutoChoice, WarnsOfAGpuThatWillNotStart) {
    gpu_cost_ = 0;
    EXPECT_EQ(gpu_batches_among(10), 0);
    hasher_.reset();
    EXPECT_THAT(warnings_, testing::ElementsAre(testing::HasSubstr("the driver is too old")));
}

TEST_F(AutoChoice, GivesTheCpuABatchThatTheGpuFailed) {
    hash_until_the_gpu_is_tried();
    gpu_cost_ = -1;
    EXPECT_EQ(gpu_batches_among(10), 0);
    EXPECT_THAT(warnings_, testing::ElementsAre(testing::HasSubstr("fell off the bus")));
}

}  // namespace
}  // namespace noncegrid
