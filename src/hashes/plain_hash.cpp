#include "hashes/plain_hash.hpp"

#include "hashes/table.hpp"

namespace noncegrid {
namespace {

Bytes hash_with_links(HashKind hash, ByteView message, std::span<const Link> links) {
    HashState state = traits(hash).initial;
    absorb(hash, state, Bytes(message) + traits(hash).padding(message.size()));
    return finish_hash(hash, state, links);
}

/// The host hashes few blocks, so long runs of steps stay loops.
template <class Hash>
struct HostOps : PlainOps<typename Hash::Word> {
    static constexpr bool kWritesStepsOut = Hash::kSteps == 0;
};

template <class Hash>
void compress_wide(Hash /*hash*/, HashState& wide, const Block& block) {
    using Word = typename Hash::Word;
    std::array<Word, Hash::kStateWords> state;
    std::array<Word, Hash::kBlockWords> words;
    const auto narrow = [](WideWord word) { return static_cast<Word>(word); };
    std::transform(wide.begin(), wide.begin() + state.size(), state.begin(), narrow);
    std::transform(block.begin(), block.begin() + words.size(), words.begin(), narrow);
    HostOps<Hash> ops;
    Hash::compress(ops, state, words);
    std::copy(state.begin(), state.end(), wide.begin());
}

}  // namespace

Block read_block(HashKind hash, ByteView bytes) {
    const HashTraits& sizes = traits(hash);
    Block block{};
    for (std::size_t word = 0, at = 0; at < bytes.size(); ++word) {
        for (std::size_t i = 0; i < sizes.word_bytes && at < bytes.size(); ++i, ++at) {
            block[word] |= WideWord{static_cast<std::uint8_t>(bytes[at])} << sizes.shift_of(i);
        }
    }
    return block;
}

void absorb(HashKind hash, HashState& state, const Block& block) {
    with_hash(hash, [&](auto definition) { compress_wide(definition, state, block); });
}

void absorb(HashKind hash, HashState& state, ByteView blocks) {
    const std::size_t size = traits(hash).block_bytes();
    assert(blocks.size() % size == 0);
    for (std::size_t at = 0; at < blocks.size(); at += size) {
        absorb(hash, state, read_block(hash, blocks.substr(at, size)));
    }
}

Bytes finish_hash(HashKind hash, const HashState& state, std::span<const Link> links) {
    const HashTraits& sizes = traits(hash);
    Bytes digest(sizes.digest_bytes(), '\0');
    for (std::size_t i = 0; i < digest.size(); ++i) {
        digest[i] = static_cast<char>(state[i / sizes.word_bytes] >> sizes.shift_of(i % sizes.word_bytes));
    }
    return links.empty() ? digest : hash_with_links(hash, links[0].message(digest), links.subspan(1));
}

Bytes plain_hash(HashKind hash, ByteView message) {
    return hash_with_links(hash, message, own_links(hash));
}

LinkBlock link_block(HashKind hash, const Link& link) {
    const Bytes blank = link.before + Bytes(link.length, '\0') + link.after;
    return {link.before.size(), link.offset, link.length,
            read_block(hash, blank + traits(hash).padding(blank.size()))};
}

}  // namespace noncegrid
