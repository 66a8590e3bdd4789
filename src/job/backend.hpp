// What the controller asks of anything that hashes: a GPU, a CPU thread, the emulator or a remote worker.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "job/job.hpp"

namespace noncegrid {

/// A lease names at most this many messages.
inline constexpr std::size_t kMaxLeaseMessages = 16384;

struct Hit {
    Index index;
    MessageId message;

    friend auto operator<=>(const Hit&, const Hit&) = default;
};

/// Some of a job's messages, and the indices to try on each.
struct Lease {
    /// Ascending.
    std::vector<MessageId> messages{0};
    Range range;
    /// On the digest as hashed, not as printed. It is easier than the target, which a back end never sees.
    Filter filter;
    /// The report ends early rather than hold more hits than this (or than one index gives).
    std::size_t max_hits = 1 << 16;
    /// The hashes that the whole search is likely to need yet, which says whether compiling would pay.
    double expected_hashes = 0;
    /// If set, a back end may call it, on the scanning thread, with hits as soon as it has them, and then
    /// works in shorter launches. They prove no coverage, and the report may or may not repeat them.
    std::function<void(std::span<const Hit>)> on_hits;
};

struct ScanReport {
    /// How many of the lease's first indices were tried. 0 means "not ready yet; ask again".
    Index covered = 0;
    /// Every hit among them, ascending.
    std::vector<Hit> hits;
};

/// The report for `hits`, in any order, which hold all those of the first `covered` indices. It ends early if
/// they are more than the lease allows.
ScanReport make_report(const Lease& lease, Index covered, std::vector<Hit> hits);

struct BackendInfo {
    /// "cuda", "cpu", "emulate" or "cluster".
    std::string kind;
    /// What a user sees, such as "gpu0". Workers of one name are shown as one device.
    std::string device;
    /// The CPU engine or the GPU's model.
    std::string engine;
    /// The SHA-256 blocks for a first lease: a millisecond's work or less.
    double first_lease = 8192;
    /// The time that a lease should take once the rate is known.
    double lease_seconds = 0.25;
};

/// Used by one thread at a time. A failure is thrown as ResourceError.
class Backend {
public:
    virtual ~Backend() = default;

    /// One back end serves every hash, though not always with the same engine.
    virtual BackendInfo info(HashKind hash) const = 0;
    /// Returns within a few milliseconds of `stop`, with what it has covered. Whether it returns or throws,
    /// it leaves no work running.
    virtual ScanReport scan(const std::shared_ptr<const Messages>& messages, const Lease& lease,
                            const std::stop_token& stop) = 0;
};

}  // namespace noncegrid
