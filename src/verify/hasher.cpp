#include "verify/hasher.hpp"

#include <openssl/err.h>
#include <openssl/evp.h>

#include "base/error.hpp"

namespace noncegrid {
namespace {

void require_openssl(bool succeeded) {
    if (!succeeded) {
        const char* reason = ERR_reason_error_string(ERR_get_error());
        throw ResourceError(std::string("OpenSSL can't hash: ") +
                            (reason != nullptr ? reason : "no reason given"));
    }
}

const char* openssl_name(HashKind kind) {
    return kind == HashKind::sha1 ? "SHA1" : kind == HashKind::sha512 ? "SHA512" : "SHA256";
}

Digest final_digest(EVP_MD_CTX* context) {
    std::array<char, EVP_MAX_MD_SIZE> bytes{};
    unsigned size = 0;
    require_openssl(EVP_DigestFinal_ex(context, reinterpret_cast<unsigned char*>(bytes.data()), &size) == 1);
    return Digest({bytes.data(), size});
}

}  // namespace

void Hasher::Free::operator()(EVP_MD* method) const {
    EVP_MD_free(method);
}

void Hasher::Free::operator()(EVP_MD_CTX* context) const {
    EVP_MD_CTX_free(context);
}

Hasher::Hasher(HashKind kind)
    : kind_(kind),
      method_(EVP_MD_fetch(nullptr, openssl_name(kind), nullptr)),
      context_(EVP_MD_CTX_new()),
      prefix_(EVP_MD_CTX_new()) {
    require_openssl(method_ && context_ && prefix_);
    set_prefix({});
}

void Hasher::start(EVP_MD_CTX* context, ByteView bytes) {
    require_openssl(EVP_DigestInit_ex2(context, method_.get(), nullptr) == 1 &&
                    EVP_DigestUpdate(context, bytes.data(), bytes.size()) == 1);
}

Digest Hasher::finish() {
    const Digest first = final_digest(context_.get());
    if (kind_ != HashKind::sha256d) {
        return first;
    }
    start(context_.get(), first.bytes());
    return final_digest(context_.get());
}

Digest Hasher::hash(ByteView message) {
    start(context_.get(), message);
    return finish();
}

void Hasher::set_prefix(ByteView prefix) {
    start(prefix_.get(), prefix);
}

Digest Hasher::hash_after_prefix(ByteView middle, ByteView end) {
    require_openssl(EVP_MD_CTX_copy_ex(context_.get(), prefix_.get()) == 1 &&
                    EVP_DigestUpdate(context_.get(), middle.data(), middle.size()) == 1 &&
                    EVP_DigestUpdate(context_.get(), end.data(), end.size()) == 1);
    return finish();
}

}  // namespace noncegrid
