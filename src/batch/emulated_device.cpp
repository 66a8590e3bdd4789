#include <algorithm>
#include <cstring>
#include <new>
#include <vector>

#include "batch/device.hpp"
#include "batch/launch_plan.hpp"
#include "hashes/hash_constants.hpp"
// The kernels' source relies on what is included above.
#include "batch/kernels/batch_hashes.cuh"
#include "batch/kernels/batch_kernels.cuh"

namespace noncegrid {
namespace {

/// Fresh memory holds this, so that a read of what no thread wrote spoils a digest.
constexpr int kUnwrittenByte = 0xa5;

using ThreadFunction = void (*)(const batch::Work&, const batch::Place&);

constexpr std::array<ThreadFunction, kBatchKernels> kThreadFunctions{
    batch::hash_textbook, batch::hash_1d, batch::stage_load,    batch::stage_schedule, batch::stage_rounds,
    batch::stage_digest,  nullptr,        batch::slices_sha256, batch::slices_sha256d, batch::slices_sha1,
    batch::slices_sha512};

void emulate_2d_block(const BatchLaunch& launch, const batch::Work& work, unsigned block) {
    std::vector<batch::u32> shared(launch.shared_bytes / sizeof(batch::u32));
    std::memset(shared.data(), kUnwrittenByte, launch.shared_bytes);
    std::vector<Dim3> threads;
    for_each_place(launch.block, [&](Dim3 thread) { threads.push_back(thread); });
    // Between barriers a GPU keeps no order, so every other block runs backwards.
    if (block % 2 == 1) {
        std::reverse(threads.begin(), threads.end());
    }
    for (batch::u32 phase = 0; phase < batch::kPhasesOf2d; ++phase) {
        for (const Dim3 thread : threads) {
            batch::hash_2d(work, {block, launch.block, thread}, phase, shared.data());
        }
    }
}

class EmulatedStream : public BatchStream {
public:
    void upload(void* device, const void* pinned, std::size_t bytes) override {
        std::memcpy(device, pinned, bytes);
    }
    void download(void* pinned, const void* device, std::size_t bytes) override {
        std::memcpy(pinned, device, bytes);
    }
    void clear(void* device, std::size_t bytes) override { std::memset(device, 0, bytes); }
    void wait() override {}

    void launch(const BatchLaunch& launch, const batch::Work& work) override {
        const ThreadFunction run_thread = kThreadFunctions[static_cast<std::size_t>(launch.kernel)];
        for_each_place(launch.grid, [&](Dim3 block) {
            if (launch.kernel == BatchKernel::hash_2d) {
                emulate_2d_block(launch, work, block.x);
            } else {
                for_each_place(launch.block, [&](Dim3 thread) {
                    run_thread(work, {block.x, launch.block, thread});
                });
            }
        });
    }

    Seconds time(const std::function<void()>& queue) override {
        const auto start = Clock::now();
        queue();
        return Clock::now() - start;
    }
};

class EmulatedDevice : public BatchDevice {
public:
    std::string backend() const override { return "emulate"; }
    std::string model() const override { return "emulator"; }
    DeviceLimits limits() const override { return {}; }

    BatchBuffer allocate(std::size_t bytes) const override {
        static constexpr std::align_val_t alignment{alignof(batch::Quad)};
        const std::shared_ptr<void> memory(::operator new(bytes, alignment),
                                           [](void* owned) { ::operator delete(owned, alignment); });
        std::memset(memory.get(), kUnwrittenByte, bytes);
        return {memory, bytes};
    }

    BatchBuffer allocate_pinned(std::size_t bytes) const override { return allocate(bytes); }
    std::unique_ptr<BatchStream> make_stream() const override { return std::make_unique<EmulatedStream>(); }
};

}  // namespace

std::shared_ptr<const BatchDevice> make_batch_emulator() {
    return std::make_shared<EmulatedDevice>();
}

}  // namespace noncegrid
