#include "cli/layout_drawing.hpp"

#include <fmt/format.h>

#include "base/numbers.hpp"

namespace noncegrid::cli {
namespace {

constexpr std::size_t kDrawnBytesPerLine = 64;
constexpr std::size_t kDrawnBytesPerGroup = 16;

}  // namespace

std::string draw_layout(const Layout& layout, std::size_t block_bytes) {
    std::string drawing = layout.blocks_before > 0 ? fmt::format("  ({} of prefix, hashed once)\n",
                                                                 counted(layout.blocks_before, "block"))
                                                   : "";
    for (std::size_t first = 0; first < layout.roles.size(); first += block_bytes) {
        const std::size_t block = layout.blocks_before + first / block_bytes;
        const Bytes bytes = layout.roles.substr(first, block_bytes);
        for (std::size_t at = 0; at < bytes.size(); at += kDrawnBytesPerGroup) {
            if (at % kDrawnBytesPerLine == 0) {
                drawing += at == 0 ? fmt::format("{:<10}", fmt::format("block {}", block))
                                   : fmt::format("\n{:10}", "");
            }
            drawing += " " + bytes.substr(at, kDrawnBytesPerGroup);
        }
        drawing += '\n';
    }
    if (layout.blocks_after > 0) {
        drawing += fmt::format("  ({} constant blocks, hashed for every nonce)\n", layout.blocks_after);
    }
    return drawing +
           "  Each letter is a byte of the message: p prefix, s suffix, . padding, and in\n"
           "  the nonce x and y (see below), n its slower digits, = its fixed bytes.\n";
}

}  // namespace noncegrid::cli
