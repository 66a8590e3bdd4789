#include "hashes/plain_hash.hpp"

#include <algorithm>

#include "hashes/hash_rounds.hpp"

namespace noncegrid {
namespace {

template <class Word, std::size_t Count, std::size_t Available>
std::array<Word, Count> narrowed(const std::array<WideWord, Available>& wide) {
    std::array<Word, Count> words{};
    for (std::size_t i = 0; i < Count; ++i) {
        words[i] = static_cast<Word>(wide[i]);
    }
    return words;
}

}  // namespace

HashState starting_state(HashKind hash) {
    return with_rounds(hash, []<class Hash>(Hash) {
        HashState state{};
        for (std::size_t i = 0; i < Hash::kStateWords; ++i) {
            state[i] = Hash::initial(i);
        }
        return state;
    });
}

Block read_block(HashKind hash, ByteView bytes) {
    const std::size_t word_bytes = traits(hash).word_bytes;
    Block block{};
    for (std::size_t word = 0, at = 0; at < bytes.size(); ++word) {
        for (std::size_t i = 0; i < word_bytes; ++i, ++at) {
            block[word] = block[word] << 8 | (at < bytes.size() ? static_cast<std::uint8_t>(bytes[at]) : 0U);
        }
    }
    return block;
}

void absorb(HashKind hash, HashState& state, ByteView blocks) {
    with_rounds(hash, [&]<class Hash>(Hash) {
        using Word = typename Hash::Word;
        constexpr std::size_t size = kBlockWords * sizeof(Word);
        PlainOps<Word> ops;
        auto words = narrowed<Word, Hash::kStateWords>(state);
        for (std::size_t at = 0; at < blocks.size(); at += size) {
            compress<Hash>(ops, words,
                           narrowed<Word, kBlockWords>(read_block(hash, blocks.substr(at, size))));
        }
        std::copy(words.begin(), words.end(), state.begin());
    });
}

Bytes padding(HashKind hash, std::size_t message_bytes) {
    const HashTraits sizes = traits(hash);
    Bytes bytes = little_endian(8 * message_bytes,
                                sizes.padded_blocks(message_bytes) * sizes.block_bytes() - message_bytes);
    std::reverse(bytes.begin(), bytes.end());
    bytes[0] = '\x80';
    return bytes;
}

PackedWords round_inputs(HashKind hash, ByteView blocks) {
    return with_rounds(hash, [&]<class Hash>(Hash) {
        using Word = typename Hash::Word;
        constexpr std::size_t size = kBlockWords * sizeof(Word);
        PlainOps<Word> ops;
        std::vector<Word> inputs;
        inputs.reserve(blocks.size() / size * Hash::kRounds);
        for (std::size_t at = 0; at < blocks.size(); at += size) {
            auto words = narrowed<Word, kBlockWords>(read_block(hash, blocks.substr(at, size)));
            for (std::size_t t = 0; t < Hash::kRounds; ++t) {
                inputs.push_back(next_round_input<Hash>(ops, words, t));
            }
        }
        return PackedWords(std::move(inputs));
    });
}

Digest finish_hash(HashKind hash, const HashState& state) {
    const HashTraits sizes = traits(hash);
    Digest digest = Digest::filled(sizes.digest_bytes(), 0);
    for (std::size_t i = 0; i < digest.size(); ++i) {
        const std::size_t shift = 8 * (sizes.word_bytes - 1 - i % sizes.word_bytes);
        digest[i] = static_cast<std::uint8_t>(state[i / sizes.word_bytes] >> shift);
    }
    return hash == HashKind::sha256d ? plain_hash(HashKind::sha256, digest.bytes()) : digest;
}

Digest plain_hash(HashKind hash, ByteView message) {
    HashState state = starting_state(hash);
    absorb(hash, state, Bytes(message) + padding(hash, message.size()));
    return finish_hash(hash, state);
}

}  // namespace noncegrid
