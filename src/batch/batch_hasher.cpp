#include "batch/batch_hasher.hpp"

// On a short message OpenSSL's EVP layer costs more than the hash, so this file calls what lies under it.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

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

class CpuHasher : public BatchHasher {
public:
    explicit CpuHasher(HashKind hash) : hash_(hash) {}

    ByteView hash(const MessageBatch& batch) override {
        const std::size_t size = traits(hash_).digest_bytes();
        digests_.resize(batch.messages.size() * size);
        char* digest = digests_.data();
        for (const batch::Slice& message : batch.messages) {
            hash_on_cpu(hash_, batch.bytes.substr(message.offset, message.size), digest);
            digest += size;
        }
        return digests_;
    }

private:
    HashKind hash_;
    Bytes digests_;
};

}  // namespace

void hash_on_cpu(HashKind hash, ByteView message, char* digest) {
    if (hash == HashKind::sha1) {
        digest_directly(SHA1_Init, SHA1_Update, SHA1_Final, message, digest);
    } else if (hash == HashKind::sha512) {
        digest_directly(SHA512_Init, SHA512_Update, SHA512_Final, message, digest);
    } else {
        digest_directly(SHA256_Init, SHA256_Update, SHA256_Final, message, digest);
    }
    if (hash == HashKind::sha256d) {
        digest_directly(SHA256_Init, SHA256_Update, SHA256_Final, {digest, SHA256_DIGEST_LENGTH}, digest);
    }
}

std::unique_ptr<BatchHasher> make_cpu_hasher(HashKind hash) {
    return std::make_unique<CpuHasher>(hash);
}

}  // namespace noncegrid
