#include "tools/cli/layout_drawing.hpp"

#include <fmt/core.h>

namespace noncegrid::cli {
namespace {

constexpr std::size_t kDrawnBytesPerLine = 64;
constexpr std::size_t kDrawnBytesPerGroup = 16;

Bytes byte_roles(const Messages& messages, const Frame& frame) {
    const Pattern& pattern = frame.segment.pattern;
    Bytes nonce(pattern.blank.size(), '=');
    for (const Slot& slot : pattern.slots) {
        nonce[slot.offset] = 'n';
    }
    for (const auto& [axis, letter] : {std::pair{&frame.x, 'x'}, {&frame.y, 'y'}}) {
        for (const Digit& digit : axis->digits) {
            nonce[digit.nonce_offset] = letter;
        }
    }
    const Bytes roles = Bytes(frame.prefix_bytes, 'p') + nonce + Bytes(messages.suffix.size(), 's');
    return roles + Bytes(traits(messages.hash).padding(roles.size()).size(), '.');
}

}  // namespace

std::string draw_layout(const Messages& messages, const Frame& frame) {
    const HashTraits hash = traits(messages.hash);
    const Bytes roles = byte_roles(messages, frame);
    const std::size_t first_drawn = std::min(frame.first_block, frame.prefix_bytes / hash.block_bytes());
    const std::size_t end_drawn = frame.first_block + frame.window_blocks + (frame.tail_blocks == 1 ? 1 : 0);
    std::string drawing =
        first_drawn > 0 ? fmt::format("  ({} blocks of prefix, hashed once)\n", first_drawn) : "";
    for (std::size_t block = first_drawn; block < end_drawn; ++block) {
        const Bytes bytes = roles.substr(block * hash.block_bytes(), hash.block_bytes());
        for (std::size_t at = 0; at < bytes.size(); at += kDrawnBytesPerGroup) {
            if (at % kDrawnBytesPerLine == 0) {
                drawing += at == 0 ? fmt::format("{:<10}", fmt::format("block {}", block))
                                   : fmt::format("\n{:10}", "");
            }
            drawing += " " + bytes.substr(at, kDrawnBytesPerGroup);
        }
        drawing += '\n';
    }
    if (frame.tail_blocks > 1) {
        drawing += fmt::format("  ({} constant blocks, hashed for every nonce)\n", frame.tail_blocks);
    }
    return drawing +
           "  Each letter is a byte of the message: p prefix, s suffix, . padding, and in\n"
           "  the nonce x and y (see below), n its slower digits, = its fixed bytes.\n";
}

}  // namespace noncegrid::cli
