#include <gmock/gmock.h>

#include <map>

#include "base/error.hpp"
#include "hashes/plain_hash.hpp"
#include "tests/support/exact_hits.hpp"
#include "verify/hasher.hpp"

namespace noncegrid {
namespace {

struct Vector {
    const char* message;
    const char* digest;
};

/// From NIST's examples for FIPS 180-4 and FIPS 202, RFC 1321, the Bitcoin wiki's "Protocol documentation",
/// and EIP-1052.
const std::map<std::string_view, Vector> kPublished{
    {"sha256", {"abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"}},
    {"sha256d", {"hello", "9595c9df90075148eb06860365df33584b75bff782a510c6cd4883a419833d50"}},
    {"sha1", {"abc", "a9993e364706816aba3e25717850c26c9cd0d89d"}},
    {"sha512",
     {"abc",
      "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a"
      "2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f"}},
    {"keccak256", {"", "c5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470"}},
    {"md5", {"abc", "900150983cd24fb0d6963f7d28e17f72"}},
    {"sha224", {"abc", "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7"}},
    {"sha384",
     {"abc",
      "cb00753f45a35e8bb5a03d699ac65007272c32ab0eded163"
      "1a8b605a43ff5bed8086072ba1e7cc2358baeca134c825a7"}},
    {"sha3-256", {"", "a7ffc6f8bf1ed76651c14756a061d662f580ff4de43b49fa82d80a4b80f8434a"}},
};

TEST(TableOfHashes, EveryRowAndItsJudgeGiveAPublishedDigest) {
    for (const HashKind hash : all_hashes()) {
        const std::string_view name = traits(hash).name;
        ASSERT_TRUE(kPublished.contains(name)) << "add a published vector for " << name;
        const auto [message, digest] = kPublished.at(name);
        EXPECT_EQ(to_hex(plain_hash(hash, message)), digest) << name;
        EXPECT_EQ(openssl_hash(hash, message).hex(), digest) << name;
    }
}

TEST(TableOfHashes, EveryRowAgreesWithItsJudgeAtEveryLength) {
    std::mt19937_64 random(1);
    for (const HashKind hash : all_hashes()) {
        Hasher judge(hash);
        for (std::size_t size = 0; size < 3 * traits(hash).block_bytes(); ++size) {
            const Bytes message = test::random_bytes(random, size);
            judge.set_prefix(message.substr(0, size / 2));
            ASSERT_EQ(to_hex(plain_hash(hash, message)),
                      judge.hash_after_prefix(message.substr(size / 2), {}).hex())
                << traits(hash).name << ", " << size << " bytes";
        }
    }
}

TEST(TableOfHashes, NamesAreReadAsPeopleWriteThem) {
    EXPECT_EQ(parse_hash_kind(" SHA-256 "), HashKind::sha256);
    EXPECT_EQ(parse_hash_kind("Keccak-256"), HashKind::keccak256);
    EXPECT_EQ(traits(parse_hash_kind("sha3_256")).name, "sha3-256");
    EXPECT_THAT([] { parse_hash_kind("sha3"); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("sha3-256")));
}

TEST(Chain, IsRefusedUnlessEachLinkTakesPartOfADigestIntoOneBlock) {
    const auto validate = [](HashKind hash, std::vector<Link> chain) {
        Messages{hash, {""}, "", {NonceSpace::binary(4, std::endian::big)}, std::move(chain)}.validate();
    };
    const Link whole{"", 0, 32, ""};
    EXPECT_NO_THROW(validate(HashKind::sha256, {whole, {Bytes(23, 'b'), 0, 32, ""}}));
    EXPECT_THROW(validate(HashKind::sha256, {{Bytes(24, 'b'), 0, 32, ""}}), InputError);
    EXPECT_THROW(validate(HashKind::sha256, {{"", 1, 32, ""}}), InputError);
    EXPECT_THROW(validate(HashKind::sha256, {{"", 1, 0, ""}}), InputError);
    EXPECT_THROW(validate(HashKind::sha256, std::vector(kMaxLinks + 1, whole)), InputError);
    EXPECT_THROW(validate(HashKind::sha256d, {whole}), InputError);
}

}  // namespace
}  // namespace noncegrid
