#include "batch/cuda_device.hpp"

#include <fmt/core.h>

#include <future>
#include <map>

#include "cuda/compiler.hpp"
#include "hashes/hash_constants.hpp"

namespace noncegrid::gpu {
namespace {

constexpr std::string_view kBatchSource =
#include "embedded/grid_math.hpp.inc"
// Each file relies on those before it.
#include "embedded/batch_types.cuh.inc"
//
#include "embedded/batch_hashes.cuh.inc"
//
#include "embedded/batch_kernels.cuh.inc"
//
#include "embedded/batch_entries.cu.inc"
    ;

constexpr std::array<std::string_view, kBatchKernels> kThreadFunctionNames{
    "hash_textbook", "hash_1d",       "stage_load",     "stage_schedule", "stage_rounds", "stage_digest",
    "hash_2d",       "slices_sha256", "slices_sha256d", "slices_sha1",    "slices_sha512"};

template <class Word, std::size_t N>
std::string device_table(std::string_view name, const std::array<Word, N>& words) {
    std::string table =
        fmt::format("__device__ constexpr unsigned {}{}[] = {{", sizeof(Word) == 8 ? "long long " : "", name);
    for (const Word word : words) {
        table += fmt::format("{:#x},", word);
    }
    return table + "};\n";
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
    std::string source = device_table("kSha2RoundConstants", kSha2RoundConstants) +
                         device_table("kSha2InitialState", kSha2InitialState) +
                         device_table("kSha1RoundConstants", kSha1RoundConstants) +
                         device_table("kSha1InitialState", kSha1InitialState);
    if (kernel != BatchKernel::hash_2d) {
        source +=
            fmt::format("#define BATCH_THREAD {}\n", kThreadFunctionNames[static_cast<std::size_t>(kernel)]);
    }
    return source + std::string(kBatchSource);
}

std::shared_ptr<const BatchDevice> make_batch_device(const Context& context,
                                                     const std::vector<BatchKernel>& kernels) {
    return std::make_shared<CudaBatchDevice>(context, kernels);
}

}  // namespace noncegrid::gpu
