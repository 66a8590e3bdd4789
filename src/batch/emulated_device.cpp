// The batch kernels' own source, compiled as C++ and run on the CPU one thread after another.
#include <algorithm>
#include <cstring>
#include <new>
#include <vector>

#include "batch/device.hpp"
#include "batch/launch_plan.hpp"
#include "hashes/plain_hash.hpp"
#include "hashes/table.hpp"

// The kernels' source relies on what is included above, and each file on those before it.
#include "cuda/kernels/words.cuh"
//
#include "batch/kernels/batch_messages.cuh"

// The kernels call the functions below. A GPU gets them as generated code; here they call the hashes' own
// code, from which that is generated.
namespace noncegrid::batch {
namespace {

template <class Definition>
struct HostHash : Definition {
    using Word = std::conditional_t<sizeof(typename Definition::Word) == 8, u64, u32>;
    static constexpr u32 kDigestWords = Definition::kDigestBytes / sizeof(Word);
    static constexpr bool kIsBigEndian = Definition::kOrder == std::endian::big;

    HashKind kind;

    void start(Word* state) const {
        std::copy(Definition::kInitial.begin(), Definition::kInitial.end(), state);
    }

    void compress(Word* state, const Word* words, u32 /*one*/) const {
        HashState wide{};
        Block block{};
        std::copy_n(state, Definition::kStateWords, wide.begin());
        std::copy_n(words, Definition::kBlockWords, block.begin());
        absorb(kind, wide, block);
        std::copy_n(wide.begin(), Definition::kStateWords, state);
    }

    void finish(Word* state, u32 /*one*/) const {
        HashState wide{};
        std::copy_n(state, Definition::kStateWords, wide.begin());
        std::copy_n(read_block(kind, finish_hash(kind, wide, own_links(kind))).begin(), kDigestWords, state);
    }
};

constexpr auto kInitialState = Sha256::kInitial;
constexpr auto kRoundConstants = Sha256::constants();

void hash_one_block(const u32* /*state*/, const u32* block, u32* results, op::Multipliers /*times*/) {
    const HostHash<Sha256> hash{{}, HashKind::sha256};
    hash.start(results);
    hash.compress(results, block, 1);
}

void extend_schedule(const u32* /*state*/, const u32* before, u32* results, op::Multipliers /*times*/) {
    PlainOps<u32> ops;
    std::array<u32, Sha256::kBlockWords> words{};
    std::copy_n(before, words.size(), words.begin());
    *results = Sha256::schedule(ops, words, 0);
}

void one_round(const u32* before, const u32* input, u32* results, op::Multipliers /*times*/) {
    PlainOps<u32> ops;
    std::array<u32, 8> state{};
    std::copy_n(before, state.size(), state.begin());
    Sha256::round(ops, state, 0, *input);
    std::copy(state.begin(), state.end(), results);
}

}  // namespace
}  // namespace noncegrid::batch

#include "batch/kernels/batch_kernels.cuh"

namespace noncegrid {
namespace {

/// Fresh memory holds this, so that a read of what no thread wrote spoils a digest.
constexpr int kUnwrittenByte = 0xa5;

void run_thread(BatchKernel kernel, const batch::Work& work, const batch::Place& place) {
    constexpr std::array layouts{batch::hash_textbook,  batch::hash_1d,      batch::stage_load,
                                 batch::stage_schedule, batch::stage_rounds, batch::stage_digest};
    if (const auto kind = hash_of(kernel)) {
        with_hash(*kind, [&]<class Hash>(Hash) {
            batch::hash_padded_message(work, place, batch::HostHash<Hash>{{}, *kind});
        });
    } else {
        layouts.at(static_cast<std::size_t>(kernel))(work, place);
    }
}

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
        for_each_place(launch.grid, [&](Dim3 block) {
            if (launch.kernel == BatchKernel::hash_2d) {
                emulate_2d_block(launch, work, block.x);
            } else {
                for_each_place(launch.block, [&](Dim3 thread) {
                    run_thread(launch.kernel, work, {block.x, launch.block, thread});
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
