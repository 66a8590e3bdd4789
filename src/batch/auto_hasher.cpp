#include "batch/auto_hasher.hpp"

#include <atomic>
#include <future>
#include <mutex>

#include "base/error.hpp"

namespace noncegrid {
namespace {

/// The GPU that all threads share. The CPU goes on hashing while it starts.
class LateGpu {
public:
    explicit LateGpu(AutoHashing choice) : choice_(std::move(choice)) {}

    const AutoHashing& choice() const { return choice_; }

    void start() {
        std::call_once(started_, [this] {
            try {
                opening_ = std::async(std::launch::async, [this] { open(); });
            } catch (const std::system_error& error) {
                give_up(ResourceError("can't start a thread for the GPU: " + error.code().message()));
            }
        });
    }

    bool ready() const { return ready_; }
    std::unique_ptr<BatchHasher> make_hasher() const { return factory_(); }

    void give_up(const ResourceError& error) {
        ready_ = false;
        std::call_once(warned_, [&] {
            choice_.notify(Severity::warning, std::string("hashing on the CPU alone: ") + error.what());
        });
    }

private:
    void open() {
        try {
            factory_ = choice_.open_gpu();
            ready_ = static_cast<bool>(factory_);
        } catch (const ResourceError& error) {
            give_up(error);
        }
    }

    AutoHashing choice_;
    BatchHasherFactory factory_;
    std::atomic<bool> ready_ = false;
    std::once_flag started_;
    std::once_flag warned_;
    /// Last, since its destructor waits for a thread that uses the others.
    std::future<void> opening_;
};

class AutoHasher : public BatchHasher {
public:
    explicit AutoHasher(std::shared_ptr<LateGpu> gpu) : late_(std::move(gpu)) {
        cpu_.hasher = late_->choice().cpu();
    }

    ByteView hash(const MessageBatch& batch) override {
        if (late_->ready() && gpu_is_next()) {
            try {
                if (!gpu_.hasher) {
                    gpu_.hasher = late_->make_hasher();
                }
                return timed(gpu_, batch);
            } catch (const ResourceError& error) {
                late_->give_up(error);
            }
        }
        const ByteView digests = timed(cpu_, batch);
        const Seconds ahead(cpu_.seconds_per_byte * static_cast<double>(batch.bytes.size()) *
                            batch.batches_left);
        if (cpu_.batches >= kTrialBatches && ahead > late_->choice().worth_starting) {
            late_->start();
        }
        return digests;
    }

private:
    /// The CPU, and then the GPU, is timed on this many batches before they are compared.
    static constexpr std::uint64_t kTrialBatches = 3;
    /// The slower one still gets one batch in this many, since the lines may change along the file.
    static constexpr std::uint64_t kRetrialPeriod = 256;

    struct Contender {
        std::unique_ptr<BatchHasher> hasher;
        std::uint64_t batches = 0;
        double seconds_per_byte = 0;
    };

    bool gpu_is_next() const {
        if (cpu_.batches < kTrialBatches || gpu_.batches < kTrialBatches) {
            return cpu_.batches >= kTrialBatches;
        }
        const bool retrial = (cpu_.batches + gpu_.batches) % kRetrialPeriod == 0;
        return (gpu_.seconds_per_byte < cpu_.seconds_per_byte) != retrial;
    }

    ByteView timed(Contender& contender, const MessageBatch& batch) const {
        const auto start = late_->choice().now();
        const ByteView digests = contender.hasher->hash(batch);
        const double cost =
            Seconds(late_->choice().now() - start).count() / static_cast<double>(batch.bytes.size());
        // Noise only ever adds time (the first batch allocates), so a low figure is believed at once.
        double& known = contender.seconds_per_byte;
        known = contender.batches++ == 0 || cost < known ? cost : (3 * known + cost) / 4;
        return digests;
    }

    std::shared_ptr<LateGpu> late_;
    Contender cpu_;
    Contender gpu_;
};

}  // namespace

BatchHasherFactory auto_hashers(AutoHashing choice) {
    return [gpu = std::make_shared<LateGpu>(std::move(choice))] { return std::make_unique<AutoHasher>(gpu); };
}

}  // namespace noncegrid
