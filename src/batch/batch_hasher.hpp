// Hashing many whole messages at once, on any back end.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/bytes.hpp"
#include "batch/kernels/batch_types.cuh"
#include "hashes/hash_kind.hpp"

namespace noncegrid {

struct MessageBatch {
    ByteView bytes;
    /// Where each message lies in `bytes`. There is at least one.
    std::span<const batch::Slice> messages;
    /// How many more batches like this one the hasher is likely to get.
    double batches_left = 0;
};

/// Used by one thread at a time. A failure is thrown as ResourceError.
class BatchHasher {
public:
    virtual ~BatchHasher() = default;

    /// The digests, end to end. They stay valid until the next call.
    virtual ByteView hash(const MessageBatch& batch) = 0;
};

/// Makes a hasher for each thread. It may be called from several at once.
using BatchHasherFactory = std::function<std::unique_ptr<BatchHasher>()>;

/// OpenSSL's SHA-256. `digest` must have room for 32 bytes.
void sha256_on_cpu(ByteView message, char* digest);

/// A hasher that runs OpenSSL, or Crypto++, on the calling thread.
std::unique_ptr<BatchHasher> make_cpu_hasher(HashKind hash);

}  // namespace noncegrid
