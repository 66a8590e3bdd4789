// The only maker of solutions: nothing is shown to a user that OpenSSL has not hashed.
#pragma once

#include <optional>
#include <string>

#include "job/backend.hpp"
#include "verify/hasher.hpp"

namespace noncegrid {

/// A nonce with its hash, in the printed order.
struct Attempt {
    Hit hit;
    Bytes nonce;
    Digest hash;
};

/// An attempt that meets the job's target.
class Solution {
public:
    const Hit& hit() const { return attempt_.hit; }
    Index index() const { return attempt_.hit.index; }
    MessageId message() const { return attempt_.hit.message; }
    const Bytes& nonce() const { return attempt_.nonce; }
    const Digest& hash() const { return attempt_.hash; }

private:
    friend class Verifier;
    explicit Solution(Attempt attempt) : attempt_(std::move(attempt)) {}

    Attempt attempt_;
};

/// Serves one thread at a time.
class Verifier {
public:
    struct Finding {
        Attempt attempt;
        std::optional<Solution> solution;
    };

    explicit Verifier(std::shared_ptr<const Job> job);

    /// `hit` must lie within the job.
    Finding examine(const Hit& hit);

private:
    std::shared_ptr<const Job> job_;
    Hasher hasher_;
    std::optional<MessageId> absorbed_;
};

/// The hex digits of an Ethereum address with the capitals of EIP-55, which are its checksum.
std::string eip55_digits(ByteView address);

/// The answer of `verify`.
struct Verdict {
    /// In the printed order.
    Digest hash;
    /// Why it is invalid; empty if it is valid.
    std::string reason;

    bool valid() const { return reason.empty(); }
};

/// `digest` is in the printed order.
Verdict judge(const Target& target, const Digest& digest);
Verdict judge(HashKind hash, DigestView view, const Target& target, ByteView message);

}  // namespace noncegrid
