#include "grid/launch.hpp"

#include <algorithm>

namespace noncegrid {
namespace {

constexpr std::uint64_t kMostCandidates = 1U << 31;
/// From this many rows on, hashing the unwanted ends of the first and last is cheaper than two more launches.
constexpr std::uint64_t kRowsWorthRounding = 8;

/// Sets the rectangle for the offsets [first, last] of one block of X·Y numerals, and returns the last one
/// held.
std::uint64_t fit_rectangle(Launch& launch, std::uint64_t first, std::uint64_t last) {
    const Frame& frame = *launch.frame;
    const std::uint64_t row = frame.low().size;
    const std::uint64_t most_x = kMostCandidates / launch.messages.size();
    Extent& low = frame.x_is_low ? launch.x : launch.y;
    Extent& high = frame.x_is_low ? launch.y : launch.x;
    high.first = static_cast<std::uint32_t>(first / row);
    if (!frame.x_is_low) {
        last = std::min(last, (high.first + most_x) * row - 1);
    }

    const std::uint64_t rows_touched = last / row - high.first + 1;
    const bool round_out =
        launch.messages.size() == 1 && !frame.x_is_low && rows_touched >= kRowsWorthRounding;
    const bool row_fits = !frame.x_is_low || row <= most_x;
    if (round_out || (row_fits && first % row == 0 && last - first + 1 >= row)) {
        high.count = static_cast<std::uint32_t>(round_out ? rows_touched : (last - first + 1) / row);
        low = {0, static_cast<std::uint32_t>(row)};
        return std::min(last, (high.first + std::uint64_t{high.count}) * row - 1);
    }
    const std::uint64_t count = std::min({last - first + 1, row - first % row, row_fits ? row : most_x});
    low = {static_cast<std::uint32_t>(first % row), static_cast<std::uint32_t>(count)};
    return first + count - 1;
}

void fill_heads(Launch& launch, const std::shared_ptr<const Messages>& messages, Index numeral,
                FrameCache& cache) {
    const Frame& frame = *launch.frame;
    Bytes nonce = frame.segment.pattern.write(numeral);
    for (const Axis* axis : {&frame.x, &frame.y}) {
        for (const Digit& digit : axis->digits) {
            nonce[digit.nonce_offset] = '\0';
        }
    }
    const std::size_t size = traits(frame.hash).block_bytes();
    const std::size_t absorbed = frame.prefix_bytes - frame.prefix_bytes % size;
    const std::size_t window = frame.first_block * size - absorbed;
    Bytes rest = Bytes(frame.prefix_bytes - absorbed, '\0') + nonce + frame.window_end;
    if (frame.window_blocks == 2) {
        launch.second_block = read_block(frame.hash, ByteView(rest).substr(window + size, size));
    }
    launch.heads.reserve(launch.messages.size());
    for (const MessageId message : launch.messages) {
        const Bytes& prefix = messages->prefixes[message];
        std::copy(prefix.begin() + static_cast<std::ptrdiff_t>(absorbed), prefix.end(), rest.begin());
        Head head{cache.prefix_state(messages, message),
                  read_block(frame.hash, ByteView(rest).substr(window, size))};
        absorb(frame.hash, head.state, ByteView(rest).substr(0, window));
        launch.heads.push_back(head);
    }
}

}  // namespace

Hit Launch::locate(const GridHit& hit) const {
    const std::uint64_t x_value = x.first + hit.candidate % x.count;
    const std::uint64_t offset =
        frame->x_is_low ? std::uint64_t{hit.y} * frame->x.size + x_value : x_value * frame->y.size + hit.y;
    return {origin + offset, messages.at(hit.candidate / x.count)};
}

unsigned Launch::tested_words() const {
    unsigned words = 0;
    for (std::size_t i = 0; i < mask.size(); ++i) {
        words |= mask[i] != 0 ? 1U << i : 0;
    }
    return words;
}

void Launch::set_filter(const Filter& filter) {
    std::copy_n(read_block(frame->hash, filter.mask.bytes()).begin(), mask.size(), mask.begin());
    std::copy_n(read_block(frame->hash, filter.value.bytes()).begin(), value.size(), value.begin());
}

Launch first_launch(const std::shared_ptr<const Messages>& messages, std::span<const MessageId> group,
                    Range range, const SplitPolicy& policy, FrameCache& cache) {
    Launch launch{.frame = cache.frame(messages, group[0], range.first, policy),
                  .messages = {group.begin(), group.end()}};
    launch.from_list = messages->prefixes.size() > 1;
    const Frame& frame = *launch.frame;
    range.last = std::min(range.last, frame.segment.indices.last);

    const Index numeral = range.first + messages->space(group[0]).first_numeral();
    const std::uint64_t area = std::uint64_t{frame.x.size} * frame.y.size;
    const auto first = static_cast<std::uint64_t>(numeral % area);
    const auto wanted = static_cast<std::uint64_t>(range.head(area - first).size());
    launch.indices = range.head(fit_rectangle(launch, first, first + wanted - 1) - first + 1);
    launch.origin = range.first - first;
    fill_heads(launch, messages, numeral, cache);
    return launch;
}

}  // namespace noncegrid
