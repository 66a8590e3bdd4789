// Variants of the search kernel on one job, each checked and then timed with no controller around it.
#pragma once

#include "cuda/kernel_choice.hpp"
#include "experiments/experiments.hpp"
#include "job/job.hpp"

namespace noncegrid {

/// SHA-256 with x in the first of two blocks and y in the second, whose schedule all x share.
std::shared_ptr<const Messages> two_block_messages();
/// SHA-256 with x and y in the one block, as other searchers have it.
std::shared_ptr<const Messages> one_block_messages();

struct KernelVariant {
    std::string name;
    KernelChoice choice;
};

/// Compiles the variants side by side, and records a result for each.
void try_search_kernels(const Laboratory& lab, Experiment experiment, const std::string& group,
                        const std::shared_ptr<const Messages>& messages, std::vector<KernelVariant> variants);

}  // namespace noncegrid
