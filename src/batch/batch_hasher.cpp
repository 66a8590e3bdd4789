#include "batch/batch_hasher.hpp"

// On a short message OpenSSL's EVP layer costs more than the hash, so this file calls what lies under it.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include "verify/hasher.hpp"

namespace noncegrid {
namespace {

template <class Context>
void digest_directly(int (*start)(Context*), int (*update)(Context*, const void*, std::size_t),
                     int (*finish)(unsigned char*, Context*), ByteView message, char* digest) {
    Context context;
    start(&context);
    update(&context, message.data(), message.size());
    finish(reinterpret_cast<unsigned char*>(digest), &context);
}

using DirectHash = void (*)(ByteView message, char* digest);

/// Null for a hash that has no short cut.
DirectHash direct_hash(std::string_view judge) {
    if (judge == "SHA1") {
        return [](ByteView message, char* digest) {
            digest_directly(SHA1_Init, SHA1_Update, SHA1_Final, message, digest);
        };
    }
    if (judge == "SHA256") {
        return sha256_on_cpu;
    }
    if (judge == "SHA512") {
        return [](ByteView message, char* digest) {
            digest_directly(SHA512_Init, SHA512_Update, SHA512_Final, message, digest);
        };
    }
    return nullptr;
}

class CpuHasher : public BatchHasher {
public:
    explicit CpuHasher(HashKind hash)
        : hash_(traits(hash)), direct_(direct_hash(hash_.judge)), general_(hash) {}

    ByteView hash(const MessageBatch& batch) override {
        const std::size_t size = hash_.digest_bytes();
        digests_.resize(batch.messages.size() * size);
        char* digest = digests_.data();
        for (const batch::Slice& slice : batch.messages) {
            const ByteView message = batch.bytes.substr(slice.offset, slice.size);
            if (direct_ == nullptr) {
                general_.hash(message).bytes().copy(digest, size);
            } else {
                direct_(message, digest);
                if (hash_.twice) {
                    direct_({digest, size}, digest);
                }
            }
            digest += size;
        }
        return digests_;
    }

private:
    const HashTraits& hash_;
    DirectHash direct_;
    Hasher general_;
    Bytes digests_;
};

}  // namespace

void sha256_on_cpu(ByteView message, char* digest) {
    digest_directly(SHA256_Init, SHA256_Update, SHA256_Final, message, digest);
}

std::unique_ptr<BatchHasher> make_cpu_hasher(HashKind hash) {
    return std::make_unique<CpuHasher>(hash);
}

}  // namespace noncegrid
