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
        const HashTraits& hash = traits(hash_);
        const auto count = static_cast<std::uint32_t>(batch.messages.size());
        const std::size_t slice_bytes = batch.messages.size_bytes();
        const std::size_t digest_bytes = count * hash.digest_bytes();
        // No padding is as long as two blocks.
        reserve(input_, slice_bytes + std::min(batch.bytes.size(), count * kLongestDeviceMessage) +
                            count * 2 * hash.block_bytes());
        reserve(digests_, digest_bytes);

        // One upload holds a Slice for each message, and then the padded messages. A message that is too long
        // for the device gets an empty slice, and the CPU fills in its digest at the end.
        std::size_t input_bytes = slice_bytes;
        for (std::uint32_t i = 0; i < count; ++i) {
            const ByteView message = batch.bytes.substr(batch.messages[i].offset, batch.messages[i].size);
            const std::size_t start = input_bytes;
            if (message.size() <= kLongestDeviceMessage) {
                input_bytes += message.copy(input_.host.at<char>(input_bytes), message.size());
                input_bytes +=
                    hash.padding(message.size()).copy(input_.host.at<char>(input_bytes), Bytes::npos);
            }
            input_.host.at<batch::Slice>()[i] = {static_cast<batch::u32>(start - slice_bytes),
                                                 static_cast<batch::u32>(input_bytes - start)};
        }
        stream_->upload(input_.device.at(), input_.host.at(), input_bytes);
        stream_->launch(batch_launch(slices_kernel(hash_), count, kSlicesBlock, device_->limits()),
                        {.input = input_.device.at(slice_bytes),
                         .slices = input_.device.at<batch::Slice>(),
                         .digests = digests_.device.at(),
                         .count = count,
                         .one = 1});
        stream_->download(digests_.host.at(), digests_.device.at(), digest_bytes);
        stream_->wait();
        for (std::uint32_t i = 0; i < count; ++i) {
            if (batch.messages[i].size > kLongestDeviceMessage) {
                const ByteView digest = on_cpu_->hash({batch.bytes, batch.messages.subspan(i, 1)});
                digest.copy(digests_.host.at<char>(i * digest.size()), digest.size());
            }
        }
        return {digests_.host.at<char>(), digest_bytes};
    }

private:
    /// One GPU thread needs some milliseconds for this much. Longer messages go to the CPU, which hashes one
    /// many times faster. So no launch lasts long enough for a display's watchdog to kill it.
    static constexpr std::size_t kLongestDeviceMessage = 128 << 10;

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
    std::unique_ptr<BatchHasher> on_cpu_ = make_cpu_hasher(hash_);
    Mirrored input_;
    Mirrored digests_;
    std::unique_ptr<BatchStream> stream_;
};

}  // namespace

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
