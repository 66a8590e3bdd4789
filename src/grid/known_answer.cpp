#include "grid/known_answer.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace noncegrid {
namespace {

constexpr double kKnownAnswerBlocks = 128;
/// A warp, and every lane of the widest CPU engine.
constexpr std::uint32_t kKnownAnswerX = 32;
constexpr std::size_t kSuffixPieceBytes = 4096;

Launch corner_of(const Launch& launch) {
    Launch corner = launch;
    const auto hashes = static_cast<std::uint32_t>(to_count(kKnownAnswerBlocks / launch.frame->cost()));
    corner.heads.resize(std::min<std::size_t>({launch.heads.size(), 2, hashes}));
    corner.messages.resize(corner.heads.size());
    corner.x.count = std::min(launch.x.count, std::clamp(hashes / 2, 1U, kKnownAnswerX));
    corner.y.count = std::min(launch.y.count, std::max(hashes / corner.candidates(), 1U));

    // Only a word that the real filter looks at, since the kernel may compute no other.
    const unsigned words = launch.tested_words();
    const int word = words == 0 ? 0 : std::countr_zero(words);
    corner.mask = corner.value = {};
    corner.mask[word] = 0x80000001;
    corner.value[word] = 1;
    return corner;
}

/// Applies the filter to the hash of the message's own bytes, so that it checks the launch's layout too.
class PlainCheck {
public:
    PlainCheck(const Launch& corner, const Messages& messages) : corner_(corner), messages_(messages) {}

    bool passes(const Hit& hit) {
        const HashKind hash = messages_.hash;
        const ByteView prefix = messages_.prefixes[hit.message];
        const std::size_t whole = prefix.size() - prefix.size() % traits(hash).block_bytes();
        if (absorbed_ != hit.message) {
            prefix_state_ = starting_state(hash);
            absorb(hash, prefix_state_, prefix.substr(0, whole));
            absorbed_ = hit.message;
        }
        const Bytes nonce =
            corner_.frame->segment.pattern.write(hit.index + messages_.space(hit.message).first_numeral());
        HashState state = prefix_state_;
        // In pieces: every thread runs this test, and a copy of a long suffix for each would add up.
        Bytes rest = Bytes(prefix.substr(whole)) + nonce;
        for (std::size_t at = 0; at < messages_.suffix.size(); at += kSuffixPieceBytes) {
            rest.append(messages_.suffix, at, kSuffixPieceBytes);
            const std::size_t ready = rest.size() - rest.size() % traits(hash).block_bytes();
            absorb(hash, state, ByteView(rest).substr(0, ready));
            rest.erase(0, ready);
        }
        absorb(hash, state, rest + padding(hash, prefix.size() + nonce.size() + messages_.suffix.size()));
        const Block words = read_block(hash, finish_hash(hash, state).bytes());
        for (std::size_t i = 0; i < corner_.mask.size(); ++i) {
            if ((words[i] & corner_.mask[i]) != corner_.value[i]) {
                return false;
            }
        }
        return true;
    }

private:
    const Launch& corner_;
    const Messages& messages_;
    std::optional<MessageId> absorbed_;
    HashState prefix_state_{};
};

}  // namespace

void require_known_answer(Executor& executor, std::uint64_t kernel, const Launch& launch,
                          const Messages& messages) {
    const Launch corner = corner_of(launch);
    // At the top of the index space, rows that were rounded out wrap around. Their numerals mean nothing.
    const Index first_numeral = messages.space(launch.messages[0]).first_numeral();
    const auto wraps = [&](const Hit& hit) {
        return hit.index + first_numeral < launch.origin + first_numeral;
    };

    executor.submit(corner, kernel);
    std::vector<Hit> got;
    for (const GridHit& hit : executor.collect().value_or(std::vector<GridHit>{})) {
        got.push_back(corner.locate(hit));
    }
    std::vector<Hit> expected;
    PlainCheck check(corner, messages);
    for (std::uint32_t candidate = 0; candidate < corner.candidates(); ++candidate) {
        for (std::uint32_t y = 0; y < corner.y.count; ++y) {
            if (const Hit hit = corner.locate({candidate, corner.y.first + y}); check.passes(hit)) {
                expected.push_back(hit);
            }
        }
    }
    for (auto* hits : {&got, &expected}) {
        std::erase_if(*hits, wraps);
        std::sort(hits->begin(), hits->end());
    }
    if (got != expected) {
        throw ResourceError("it failed its known-answer test for " + std::string(traits(messages.hash).name));
    }
}

}  // namespace noncegrid
