// Hashing by OpenSSL: the judge of every result. It shares no code with the planner or the engines.
#pragma once

#include <memory>

#include "hashes/hash_kind.hpp"
#include "job/digest.hpp"

struct evp_md_st;
struct evp_md_ctx_st;

namespace noncegrid {

/// Reuses its OpenSSL contexts, so it serves one thread at a time.
class Hasher {
public:
    explicit Hasher(HashKind kind);

    Digest hash(ByteView message);

    /// Absorbs a prefix once, for any number of `hash_after_prefix` calls.
    void set_prefix(ByteView prefix);
    Digest hash_after_prefix(ByteView middle, ByteView end);

private:
    struct Free {
        void operator()(evp_md_st* method) const;
        void operator()(evp_md_ctx_st* context) const;
    };

    void start(evp_md_ctx_st* context, ByteView bytes);
    Digest finish();

    HashKind kind_;
    std::unique_ptr<evp_md_st, Free> method_;
    std::unique_ptr<evp_md_ctx_st, Free> context_;
    std::unique_ptr<evp_md_ctx_st, Free> prefix_;
};

inline Digest openssl_hash(HashKind kind, ByteView message) {
    return Hasher(kind).hash(message);
}

}  // namespace noncegrid
