// What every puzzle lowers to. Back ends know nothing else about it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "hashes/hash_kind.hpp"
#include "hashes/link.hpp"
#include "job/free_length.hpp"
#include "job/nonce_space.hpp"
#include "job/target.hpp"

namespace noncegrid {

/// A prefix and the suffix together.
inline constexpr std::size_t kMaxMessageBytes = 4 << 20;
inline constexpr std::size_t kMaxMessages = 10'000'000;

inline constexpr std::size_t kMaxLinks = 3;

using MessageId = std::uint32_t;

/// The bytes prefix + nonce + suffix for each prefix and index, and the hash that is taken of them.
struct Messages {
    HashKind hash = HashKind::sha256;
    /// Usually one.
    std::vector<Bytes> prefixes;
    Bytes suffix;
    /// One space for all; or, where a free length depends on the prefix, one for each of its sizes modulo
    /// the block's.
    std::vector<NonceSpace> spaces;
    /// Further hashes, each of a part of the digest before it.
    std::vector<Link> chain;

    const NonceSpace& space(MessageId id) const { return spaces[prefixes[id].size() % spaces.size()]; }
    Bytes bytes(MessageId id, Index index) const { return prefixes[id] + space(id).nonce(index) + suffix; }

    /// The chain, or the one link of a hash that is taken twice.
    std::vector<Link> links() const { return chain.empty() ? own_links(hash) : chain; }
    /// The last index that every message has.
    Index last_index() const;
    /// The rough time for one hash, in SHA-256 blocks.
    double cost() const;
    /// Throws InputError if a limit is passed or the parts don't fit each other.
    void validate() const;
};

struct Job {
    Messages messages;
    Target target;
    DigestView view;
    /// Set if the spaces were chosen from this freedom, so that a checkpoint may keep an earlier choice.
    std::optional<FreeLength> free_length;

    /// Targets speak of the printed hash, and back ends of the whole digest. These convert between the two.
    Filter whole_filter(const Filter& printed) const;
    Filter printed_filter(const Filter& whole) const { return {view.of(whole.mask), view.of(whole.value)}; }
};

/// The fastest spaces for `messages`, whose other fields are set.
std::vector<NonceSpace> fastest_spaces(const Messages& messages, const FreeLength& free);

/// The job's messages, kept alive by the job.
inline std::shared_ptr<const Messages> messages_of(const std::shared_ptr<const Job>& job) {
    return {job, &job->messages};
}

}  // namespace noncegrid
