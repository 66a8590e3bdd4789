#include "batch/cuda_device.hpp"

#include <fmt/format.h>

#include <future>
#include <map>

#include "codegen/record.hpp"
#include "cuda/compiler.hpp"
#include "cuda/emitter.hpp"
#include "hashes/sha2.hpp"

namespace noncegrid::gpu {
namespace {

constexpr std::string_view kCommonSource =
#include "embedded/batch_types.cuh.inc"
//
#include "embedded/batch_messages.cuh.inc"
    ;
constexpr std::string_view kLayoutsSource =
#include "embedded/batch_kernels.cuh.inc"
    ;
constexpr std::string_view kEntrySource =
#include "embedded/batch_entries.cu.inc"
    ;

constexpr std::array<std::string_view, kLayoutKernels - 1> kThreadFunctionNames{
    "hash_textbook", "hash_1d", "stage_load", "stage_schedule", "stage_rounds", "stage_digest"};

std::string device_function(const std::string& name, const Program& program) {
    return emit_function(name, lower(program, {}));
}

/// What batch_messages.cuh needs of a hash.
std::string hash_definition(HashKind kind) {
    const HashTraits& hash = traits(kind);
    return fmt::format(
        "using Word = u{};\n{}{}struct Hash {{\n"
        "    using Word = batch::Word;\n"
        "    static constexpr u32 kStateWords = {}, kBlockWords = {}, kDigestWords = {};\n"
        "    static constexpr bool kIsBigEndian = {};\n"
        "    NONCEGRID_DEVICE static void start(Word* state) {{\n"
        "        const Word initial[] = {{{:#x}}};\n"
        "        for (u32 i = 0; i < kStateWords; ++i) state[i] = initial[i];\n"
        "    }}\n"
        "    NONCEGRID_DEVICE static void compress(Word* state, const Word* block, u32 one) {{\n"
        "        hash_block(state, block, state, {{one}});\n"
        "    }}\n"
        "    NONCEGRID_DEVICE static void finish(Word* state, u32 one) {{ own_links(state, nullptr, state, "
        "{{one}}); }}\n"
        "}};\n#define BATCH_THREAD hash_padded_message<Hash>\n",
        8 * hash.word_bytes, device_function("hash_block", record_block(kind)),
        device_function("own_links", record_own_links(kind)), hash.state_words, hash.block_words,
        hash.digest_words, hash.order == std::endian::big,
        fmt::join(std::span(hash.initial).first(hash.state_words), ", "));
}

/// What batch_kernels.cuh needs of SHA-256.
std::string sha256_pieces() {
    const auto inputs = []<std::size_t kCount>(Dataflow& flow, Op source, std::array<Sum, kCount>& words) {
        for (std::size_t i = 0; i < kCount; ++i) {
            words[i] = flow.input(source, Stage::xy, i);
        }
    };
    Dataflow schedule(HashKind::sha256);
    std::array<Sum, Sha256::kBlockWords> before;
    inputs(schedule, Op::window, before);
    const Sum next = Sha256::schedule(schedule, before, 0);

    Dataflow round(HashKind::sha256);
    std::array<Sum, Sha256::kStateWords> state;
    inputs(round, Op::midstate, state);
    Sha256::round(round, state, 0, round.input(Op::window, Stage::xy, 0));

    return fmt::format(
        "using Word = u32;\n__device__ constexpr u32 kInitialState[] = {{{:#x}}}, kRoundConstants[] = "
        "{{{:#x}}};\n{}{}{}",
        fmt::join(Sha256::kInitial, ", "), fmt::join(Sha256::constants(), ", "),
        device_function("hash_one_block", record_block(HashKind::sha256, true)),
        device_function("extend_schedule", Program(schedule.finish({&next, 1}))),
        device_function("one_round", Program(round.finish(state))));
}

using BatchFunctions = std::map<BatchKernel, Function>;

class CudaBatchStream : public BatchStream {
public:
    CudaBatchStream(const Context& context, const BatchFunctions& functions)
        : context_(context), functions_(functions), stream_(context.make_stream()) {}

    void upload(void* device, const void* pinned, std::size_t bytes) override {
        context_.upload(stream_, device, pinned, bytes);
    }
    void download(void* pinned, const void* device, std::size_t bytes) override {
        context_.download(stream_, pinned, device, bytes);
    }
    void clear(void* device, std::size_t bytes) override { context_.clear(stream_, device, bytes); }
    void wait() override { context_.wait(stream_); }

    void launch(const BatchLaunch& launch, const batch::Work& work) override {
        batch::Work argument = work;
        std::array<void*, 1> arguments{&argument};
        context_.launch(stream_, functions_.at(launch.kernel), launch.grid, launch.block, arguments,
                        launch.shared_bytes);
    }

    Seconds time(const std::function<void()>& queue) override {
        const Event start = context_.make_event();
        const Event end = context_.make_event();
        context_.record(stream_, start);
        queue();
        context_.record(stream_, end);
        return Seconds(context_.seconds_between(start, end));
    }

private:
    const Context& context_;
    const BatchFunctions& functions_;
    Stream stream_;
};

class CudaBatchDevice : public BatchDevice {
public:
    CudaBatchDevice(Context context, const std::vector<BatchKernel>& kernels) : context_(std::move(context)) {
        std::map<BatchKernel, std::future<Bytes>> images;
        for (const BatchKernel kernel : kernels) {
            images[kernel] = std::async(std::launch::async, compile, batch_kernel_source(kernel),
                                        context_.device().model.architecture);
        }
        for (auto& [kernel, image] : images) {
            functions_[kernel] = context_.function(context_.load(image.get()), "batch_kernel");
        }
    }

    std::string backend() const override { return "cuda"; }
    std::string model() const override { return context_.device().name; }
    DeviceLimits limits() const override { return context_.device().limits; }

    BatchBuffer allocate(std::size_t bytes) const override { return {context_.allocate(bytes).data, bytes}; }
    BatchBuffer allocate_pinned(std::size_t bytes) const override {
        return {context_.allocate_pinned(bytes).data, bytes};
    }
    std::unique_ptr<BatchStream> make_stream() const override {
        return std::make_unique<CudaBatchStream>(context_, functions_);
    }

private:
    Context context_;
    BatchFunctions functions_;
};

}  // namespace

std::string batch_kernel_source(BatchKernel kernel) {
    const auto hash = hash_of(kernel);
    const bool has_own_entry = hash || kernel == BatchKernel::hash_2d;
    return fmt::format("{}{}namespace noncegrid::batch {{\n{}}}\n{}{}{}", kernel_prelude(), kCommonSource,
                       hash ? hash_definition(*hash) : sha256_pieces(), hash ? "" : kLayoutsSource,
                       has_own_entry ? ""
                                     : fmt::format("#define BATCH_THREAD {}\n",
                                                   kThreadFunctionNames[static_cast<std::size_t>(kernel)]),
                       kEntrySource);
}

std::shared_ptr<const BatchDevice> make_batch_device(const Context& context,
                                                     const std::vector<BatchKernel>& kernels) {
    return std::make_shared<CudaBatchDevice>(context, kernels);
}

}  // namespace noncegrid::gpu
