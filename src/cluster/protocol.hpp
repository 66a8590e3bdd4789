// What the controller and the workers say to each other; docs/cluster.md has the formats.
// The decoders trust nothing, and throw InputError.
#pragma once

#include <string>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "job/backend.hpp"

namespace noncegrid::cluster {

inline constexpr unsigned kProtocolVersion = 1;

inline constexpr std::size_t kMaxJobBytes = 1 << 30;
inline constexpr std::size_t kJobChunkBytes = 512 << 10;
/// A hit takes at most 24 bytes, so this many fit one NATS message.
inline constexpr std::size_t kMaxReportHits = 1 << 15;

/// How often a controller announces its search, and asks after an unanswered lease.
inline constexpr Seconds kHeartbeat{1};

class VersionMismatch : public InputError {
public:
    using InputError::InputError;
};

/// From a controller to all workers.
struct Announcement {
    bool ended = false;
    /// Of the encoded job.
    std::size_t job_bytes = 0;
    std::string job_sha256;

    std::size_t chunks() const { return (job_bytes + kJobChunkBytes - 1) / kJobChunkBytes; }
};

/// From a controller to one worker.
struct Order {
    enum class Kind {
        /// Scan this lease. Repeated, it asks for a sign of life or for the report again.
        lease,
        /// Stop, and report what is covered.
        cut,
        /// There will be no more work in this search.
        dismissed,
    };

    Kind kind = Kind::lease;
    /// A secret that only the lease's holder can repeat.
    std::string ticket;
    Lease lease;
    std::string reason;
};

/// From a worker to a controller.
struct Status {
    enum class Kind { ready, busy, leaving };

    Kind kind = Kind::ready;
    /// If ready: what the worker hashes with, and the SHA-256 blocks for its first lease.
    std::string engine;
    std::uint64_t first_lease = 1;
    /// Otherwise: the ticket of its last lease, if it had one.
    std::string ticket;
    /// If leaving.
    std::string reason;
};

struct Report {
    std::string ticket;
    ScanReport scan;
};

Bytes encode(const Announcement& announcement);
Bytes encode(const Order& order);
Bytes encode(const Status& status);
Bytes encode(const Report& report);
/// Throws InputError if the job is beyond kMaxJobBytes.
Bytes encode(const Messages& messages);

Announcement decode_announcement(ByteView message);
Order decode_order(ByteView message);
Status decode_status(ByteView message);
Report decode_report(ByteView message);
Messages decode_job(ByteView message);

Announcement announce(ByteView encoded_job);

/// Throws InputError unless the lease lies within the job, and its filter fits the job's hash.
void require_lease_fits(const Lease& lease, const Messages& messages);

}  // namespace noncegrid::cluster
