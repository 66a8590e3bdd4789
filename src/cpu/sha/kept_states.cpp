#include "cpu/sha/kept_states.hpp"

#include <algorithm>

namespace noncegrid {
namespace {

/// The states of this many x take 4 MiB with SHA-256.
constexpr std::uint32_t kMostKeptX = 1 << 16;

/// Whether the launches that follow this one are likely to need the same states, and those are few enough to
/// keep.
bool repeats_every_x(const Launch& launch) {
    const Frame& frame = *launch.frame;
    return frame.x_is_low && frame.shares_schedule() && launch.heads.size() == 1 &&
           launch.x.count == frame.x.size && launch.x.count <= kMostKeptX && launch.y.count > 1;
}

}  // namespace

KeptStates::Visit::Visit(KeptStates& kept, const Launch& launch, bool x_across_lanes, std::size_t lanes)
    : kept_(kept), groups_((launch.x.count + lanes - 1) / lanes) {
    if (!x_across_lanes || !repeats_every_x(launch)) {
        return;
    }
    filled_.inputs = {launch.frame, launch.heads[0].state, launch.heads[0].block, launch.second_block};
    const std::scoped_lock lock(kept.tables_mutex_);
    for (const auto& table : kept.tables_) {
        if (table && table->inputs == filled_.inputs) {
            found_ = table;
            return;
        }
    }
    filling_ = std::unique_lock(kept.filling_mutex_, std::try_to_lock);
}

bool KeptStates::Visit::restore(std::span<std::byte> states) {
    if (found_) {
        std::copy_n(&found_->bytes[group_++ * states.size()], states.size(), states.data());
    }
    return found_ != nullptr;
}

void KeptStates::Visit::keep(std::span<const std::byte> states) {
    if (!filling_) {
        return;
    }
    filled_.bytes.reserve(groups_ * states.size());
    filled_.bytes.insert(filled_.bytes.end(), states.begin(), states.end());
    if (++group_ == groups_) {
        const std::scoped_lock lock(kept_.tables_mutex_);
        kept_.tables_ = {std::make_shared<const Table>(std::move(filled_)), kept_.tables_[0]};
        filling_.unlock();
    }
}

}  // namespace noncegrid
