#include "experiments/resident_batch.hpp"

#include <algorithm>
#include <cstring>

namespace noncegrid {

/// One each to upload, to hash and to download.
constexpr std::size_t kResidentLanes = 3;

std::vector<BatchKernel> kernels_of(BatchLayout layout) {
    if (layout == BatchLayout::staged) {
        return {BatchKernel::stage_load, BatchKernel::stage_schedule, BatchKernel::stage_rounds,
                BatchKernel::stage_digest};
    }
    return {layout == BatchLayout::textbook ? BatchKernel::hash_textbook
            : layout == BatchLayout::one_d  ? BatchKernel::hash_1d
                                            : BatchKernel::hash_2d};
}

ResidentBatch::ResidentBatch(std::shared_ptr<const BatchDevice> device, BatchBuffer blocks,
                             std::uint32_t part)
    : device_(std::move(device)),
      limits_(device_->limits()),
      part_(part),
      host_blocks_(std::move(blocks)),
      host_digests_(device_->allocate_pinned(host_blocks_.size / kBlockBytes * kDigestBytes)),
      blocks_(device_->allocate(host_blocks_.size)),
      digests_(device_->allocate(host_digests_.size)) {
    for (std::size_t i = 0; i < kResidentLanes; ++i) {
        lanes_.push_back({{}, device_->make_stream()});
    }
}

void ResidentBatch::launch(Lane& lane, const BatchPass& pass, std::uint32_t first, std::uint32_t count) {
    const std::size_t scratch_bytes = std::size_t{count} * batch::kStagedWords * sizeof(batch::u32);
    if (pass.layout == BatchLayout::staged && lane.scratch.size < scratch_bytes) {
        lane.stream->wait();
        lane.scratch = device_->allocate(scratch_bytes);
    }
    const batch::Work work{.input = blocks_.at(first * kBlockBytes),
                           .scratch = lane.scratch.at<batch::u32>(),
                           .digests = digests_.at(first * kDigestBytes),
                           .count = count,
                           .one = 1};
    for (const BatchKernel kernel : kernels_of(pass.layout)) {
        lane.stream->launch(batch_launch(kernel, count, pass.block, limits_), work);
    }
}

Seconds ResidentBatch::hash(const BatchPass& pass, std::uint64_t repeats) {
    const std::uint32_t step = pass.layout == BatchLayout::staged ? 4 * part_ : pass.count;
    return lanes_[0].stream->time([&] {
        for (std::uint64_t i = 0; i < repeats; ++i) {
            for (std::uint32_t first = 0; first < pass.count; first += step) {
                launch(lanes_[0], pass, first, std::min(step, pass.count - first));
            }
        }
    });
}

void ResidentBatch::hash_with_copies(const BatchPass& pass) {
    std::size_t parts = 0;
    for (std::uint32_t first = 0; first < pass.count; first += part_) {
        Lane& lane = lanes_[parts++ % lanes_.size()];
        const std::uint32_t count = std::min(part_, pass.count - first);
        lane.stream->upload(blocks_.at(first * kBlockBytes), host_blocks_.at(first * kBlockBytes),
                            count * kBlockBytes);
        launch(lane, pass, first, count);
        lane.stream->download(host_digests_.at(first * kDigestBytes), digests_.at(first * kDigestBytes),
                              count * kDigestBytes);
    }
    for (std::size_t i = 0; i < std::min(parts, lanes_.size()); ++i) {
        lanes_[i].stream->wait();
    }
}

void ResidentBatch::erase_digests(std::uint32_t count) {
    lanes_[0].stream->clear(digests_.at(), count * kDigestBytes);
    std::memset(host_digests_.at(), 0, count * kDigestBytes);
    lanes_[0].stream->wait();
}

void ResidentBatch::erase_messages(std::uint32_t count) {
    lanes_[0].stream->clear(blocks_.at(), count * kBlockBytes);
    lanes_[0].stream->wait();
}

void ResidentBatch::upload(std::uint32_t count) {
    lanes_[0].stream->upload(blocks_.at(), host_blocks_.at(), count * kBlockBytes);
    lanes_[0].stream->wait();
}

void ResidentBatch::download(std::uint32_t count) {
    lanes_[0].stream->download(host_digests_.at(), digests_.at(), count * kDigestBytes);
    lanes_[0].stream->wait();
}

}  // namespace noncegrid
