// Hashes with OpenSSL, or with Crypto++ where OpenSSL lacks the hash. Every result is checked with this. It
// shares no code with the search, so a bug there can't confirm itself.
#pragma once

#include <memory>
#include <vector>

#include "hashes/link.hpp"
#include "job/digest.hpp"

namespace noncegrid {

/// Reuses its library's state, so it serves one thread at a time.
class Hasher {
public:
    /// Each link of `chain` hashes a part of the digest before it, and the last digest is the result.
    explicit Hasher(HashKind kind, std::vector<Link> chain = {});

    Digest hash(ByteView message);

    /// Absorbs a prefix once, for any number of `hash_after_prefix` calls.
    void set_prefix(ByteView prefix) { judge_->set_prefix(prefix); }
    Digest hash_after_prefix(ByteView middle, ByteView end);

    /// One hash function, as one library implements it.
    class Judge {
    public:
        virtual ~Judge() = default;
        virtual Digest hash(ByteView message) = 0;
        virtual void set_prefix(ByteView prefix) = 0;
        virtual Digest hash_after_prefix(ByteView middle, ByteView end) = 0;
    };

private:
    Digest through_links(Digest digest);

    std::unique_ptr<Judge> judge_;
    std::vector<Link> links_;
};

/// Hashes one message. Despite the name, Keccak-256 comes from Crypto++.
inline Digest openssl_hash(HashKind kind, ByteView message) {
    return Hasher(kind).hash(message);
}

}  // namespace noncegrid
