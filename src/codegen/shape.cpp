#include "codegen/shape.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace noncegrid {

std::string Shape::key() const {
    return fmt::format("{}-w{}-x{:x}-y{:x}-z{:x}-m{:d}-t{}-d{:x}", traits(hash).name, window_blocks, x_words,
                       y_words, zero_words, many_messages, static_cast<int>(tail), tested_words);
}

Shape specialised_shape(const Launch& launch) {
    const Frame& frame = *launch.frame;
    // A list's first block is read whole for each x, so prefixes of all lengths can share one kernel.
    const std::uint32_t list_words = launch.from_list && frame.shares_schedule() ? 0xffff : 0;
    return {.hash = frame.hash,
            .window_blocks = frame.window_blocks,
            .x_words = frame.x.word_mask() | list_words,
            .y_words = frame.y.word_mask(),
            .zero_words = frame.zero_words,
            .many_messages = launch.from_list,
            .tail = frame.tail_blocks == 0   ? TailKind::none
                    : frame.tail_blocks == 1 ? TailKind::one_block
                                             : TailKind::looped,
            .tested_words = std::max(launch.tested_words(), 1U)};
}

Shape generic_shape(const Launch& launch) {
    const Frame& frame = *launch.frame;
    const std::uint32_t every_word = frame.window_blocks == 1 ? 0xffff : 0xffffffff;
    return {.hash = frame.hash,
            .window_blocks = frame.window_blocks,
            .x_words = every_word,
            .y_words = every_word,
            .many_messages = true,
            .tail = TailKind::looped,
            .tested_words = (1U << traits(frame.hash).state_words) - 1};
}

}  // namespace noncegrid
