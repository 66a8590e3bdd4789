#include "tools/cli/layout_drawing.hpp"

#include <fmt/core.h>

namespace noncegrid::cli {
namespace {

constexpr std::size_t kDrawnBytesPerLine = 64;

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
    // A block that is longer than a line is cut into equal parts, as near as its words allow.
    const std::size_t lines = (hash.block_bytes() + kDrawnBytesPerLine - 1) / kDrawnBytesPerLine;
    const std::size_t width = (hash.block_words + lines - 1) / lines * hash.word_bytes;
    for (std::size_t at = first_drawn * hash.block_bytes(), size = 0; at < end_drawn * hash.block_bytes();
         at += size) {
        size = std::min(width, hash.block_bytes() - at % hash.block_bytes());
        drawing += fmt::format(
            "  {:<8}", at % hash.block_bytes() == 0 ? fmt::format("block {}", at / hash.block_bytes()) : "");
        for (std::size_t word = 0; word < size; word += hash.word_bytes) {
            drawing += " " + roles.substr(at + word, hash.word_bytes);
        }
        drawing += '\n';
    }
    if (frame.tail_blocks > 1) {
        drawing += fmt::format("  ({} constant blocks, hashed for every nonce)\n", frame.tail_blocks);
    }
    return drawing + "  p prefix, s suffix, . padding; x and y digits, n higher digits, = fixed\n";
}

}  // namespace noncegrid::cli
