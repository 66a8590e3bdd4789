// What a user asks of a search, and what a search has to remember.
#pragma once

#include <any>
#include <memory>
#include <optional>
#include <vector>

#include "base/numbers.hpp"
#include "engine/shard.hpp"
#include "job/backend.hpp"
#include "verify/verifier.hpp"

namespace noncegrid {

struct Goal {
    enum class Order {
        /// Solutions in index order, each final only once all below it is covered.
        lowest,
        /// As the leases that hold them end.
        any,
        /// As the launches that find them end, before any audit of coverage. For a job of one message.
        at_once,
        /// In index order, those whose hash is lower than every one before.
        records,
    };
    Order order = Order::lowest;
    /// Unset for all of them. A job of many messages takes one for each.
    std::optional<std::uint64_t> solutions = 1;
};

/// What a miner asks for.
inline constexpr Goal kEverySolutionAtOnce{Goal::Order::at_once, std::nullopt};

struct Request {
    std::shared_ptr<const Job> job;
    Shard shard;
    Goal goal;
    std::optional<Seconds> time_limit;
    /// The caller's own. It comes back with the solutions, and tells which job they belong to.
    std::any tag;
};

/// From `start` to where the job's space ends. Throws InputError if that is nothing.
Range range_from(const Job& job, Index start);
/// At most `count` indices of `range`. Throws InputError for none.
Range limit_range(Range range, std::optional<Index> count);

struct SavedState {
    /// Covered positions: one list for each cohort of messages.
    std::vector<std::vector<Range>> covered;
    /// All that the covered positions hold, as far as they can still matter.
    std::vector<Hit> solutions;
    Index hashes = 0;
    /// The hash that came nearest to the target. A resumed search believes only its `hit`.
    std::optional<Attempt> nearest;
    /// Some of it was covered by a worker that later failed the audit.
    bool coverage_in_doubt = false;
};

}  // namespace noncegrid
