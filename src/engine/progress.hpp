// What the engine tells of a search, while it runs and when it has ended.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/numbers.hpp"
#include "engine/audit.hpp"

namespace noncegrid {

/// The workers that share a device name.
struct DeviceProgress {
    std::string kind;
    std::string device;
    std::string engine;
    /// Those that have not been retired.
    std::size_t workers = 0;
    /// Recent hashes a second.
    double rate = 0;
    /// In this run.
    Index hashes = 0;
    /// Recent hashes a second, going by the witnesses alone.
    double proved_rate = 0;
};

struct Progress {
    Seconds elapsed{0};
    /// Distinct nonces, earlier runs of a checkpoint included.
    Index hashes = 0;
    Index hashes_this_run = 0;
    /// Of this run.
    Proof proof;
    std::uint64_t solutions = 0;
    /// The hash that has come nearest to the target.
    std::optional<Attempt> nearest;
    std::vector<DeviceProgress> devices;

    /// The sum of the devices' recent rates.
    double rate = 0;
    /// Whether all the workers that are expected have shown their speed.
    bool rate_is_settled = false;
    /// The hashes that the search is expected to need yet.
    double expected_hashes = 0;
    /// The share that is done, where the end of the search is known.
    std::optional<double> fraction_done;
};

enum class Status { found, exhausted, time_limit, interrupted, failed };

struct Outcome {
    Status status = Status::exhausted;
    Progress progress;
    /// With Status::failed: no worker was left, or the last save failed.
    std::string failure;
    /// Whether solutions were shown below which a lower one may exist.
    bool provisional = false;
    /// Whether a worker's running total failed the audit after some of its work had been accepted.
    bool coverage_in_doubt = false;
};

}  // namespace noncegrid
