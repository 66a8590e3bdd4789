// One batch of messages with OpenSSL's digests of them, and the checked timing of each way to hash it.
#pragma once

#include "experiments/experiments.hpp"
#include "experiments/resident_batch.hpp"

namespace noncegrid {

class BatchTrial {
public:
    /// `device` can run every layout that will be asked for.
    BatchTrial(const Laboratory& lab, std::shared_ptr<const BatchDevice> device, std::uint32_t messages);

    /// These hash the batch's first messages, and leave the result's experiment, name and group to the
    /// caller.
    BenchResult on_cpu(unsigned threads, std::uint32_t count) const;
    BenchResult on_device(const BatchPass& pass, bool also_with_copies);

private:
    void require_right(ByteView digests, std::string_view maker) const;

    const Laboratory& lab_;
    std::shared_ptr<const BatchDevice> device_;
    BatchBuffer blocks_;
    Bytes expected_;
    std::optional<ResidentBatch> resident_;
};

/// The laboratory's GPU with these layouts compiled, or else the emulator.
std::shared_ptr<const BatchDevice> open_batch_device(const Laboratory& lab,
                                                     const std::vector<BatchLayout>& layouts);

}  // namespace noncegrid
