#include "batch/device.hpp"

#include <fmt/core.h>

#include <cstring>

#include "base/error.hpp"
#include "batch/launch_plan.hpp"

namespace noncegrid {
namespace {

/// Small blocks spread a batch of few long messages over many multiprocessors.
constexpr Dim3 kSlicesBlock{64};

class DeviceHasher : public BatchHasher {
public:
    DeviceHasher(std::shared_ptr<const BatchDevice> device, HashKind hash)
        : device_(std::move(device)), hash_(hash), stream_(device_->make_stream()) {}

    ByteView hash(const MessageBatch& batch) override {
        const auto count = static_cast<std::uint32_t>(batch.messages.size());
        const std::size_t slice_bytes = batch.messages.size_bytes();
        const std::size_t input_bytes = slice_bytes + batch.bytes.size();
        const std::size_t digest_bytes = count * traits(hash_).digest_bytes();
        reserve(input_, input_bytes);
        reserve(digests_, digest_bytes);

        std::memcpy(input_.host.at(), batch.messages.data(), slice_bytes);
        batch.bytes.copy(input_.host.at<char>(slice_bytes), batch.bytes.size());
        stream_->upload(input_.device.at(), input_.host.at(), input_bytes);
        stream_->launch(batch_launch(slices_kernel(hash_), count, kSlicesBlock, device_->limits()),
                        {.input = input_.device.at(slice_bytes),
                         .slices = input_.device.at<batch::Slice>(),
                         .digests = digests_.device.at(),
                         .count = count,
                         .one = 1});
        stream_->download(digests_.host.at(), digests_.device.at(), digest_bytes);
        stream_->wait();
        if (input_bytes > kLargestKeptInput) {
            input_ = {};
        }
        return {digests_.host.at<char>(), digest_bytes};
    }

private:
    /// Room for a very long line is given back, or every thread would come to hold that much.
    static constexpr std::size_t kLargestKeptInput = 4 << 20;

    struct Mirrored {
        BatchBuffer host;
        BatchBuffer device;
    };

    void reserve(Mirrored& buffers, std::size_t bytes) const {
        if (buffers.host.size < bytes) {
            const std::size_t roomy = bytes + bytes / 8;
            buffers = {device_->allocate_pinned(roomy), device_->allocate(roomy)};
        }
    }

    std::shared_ptr<const BatchDevice> device_;
    HashKind hash_;
    Mirrored input_;
    Mirrored digests_;
    std::unique_ptr<BatchStream> stream_;
};

}  // namespace

BatchKernel slices_kernel(HashKind hash) {
    constexpr std::array kernels{BatchKernel::slices_sha256, BatchKernel::slices_sha256d,
                                 BatchKernel::slices_sha1, BatchKernel::slices_sha512};
    return kernels[static_cast<std::size_t>(hash)];
}

BatchLaunch batch_launch(BatchKernel kernel, std::uint32_t messages, Dim3 block, const DeviceLimits& limits) {
    if (kernel != BatchKernel::hash_2d) {
        return {kernel, plan_launch({messages, 1, 1}, block, limits).grid, block};
    }
    require_block_fits(block, limits);
    if (block.y * block.z < 2) {
        throw InputError("the 2D kernel needs at least two threads along y");
    }
    const std::size_t shared_bytes = std::size_t{block.x} * batch::kSharedRowWords * sizeof(batch::u32);
    if (shared_bytes > limits.shared_bytes_per_block) {
        throw InputError(
            fmt::format("a block of {} needs {} bytes of shared memory; the device's limit is {}",
                        format_dimensions(block), shared_bytes, limits.shared_bytes_per_block));
    }
    return {kernel, plan_launch({messages, 1, 1}, {block.x}, limits).grid, block, shared_bytes};
}

BatchHasherFactory device_hashers(std::shared_ptr<const BatchDevice> device, HashKind hash) {
    return [device = std::move(device), hash] { return std::make_unique<DeviceHasher>(device, hash); };
}

}  // namespace noncegrid
