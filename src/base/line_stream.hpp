// Hands over the lines of a file or a pipe as they come, in constant memory.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/bytes.hpp"
#include "base/notice.hpp"

namespace noncegrid {

struct LineStream {
    /// "-" is stdin.
    std::string path;
    std::size_t max_line_bytes;
    /// Gets each line's number, from 1, and its text without LF, CRLF or the file's byte-order mark. A line
    /// over the limit is skipped unread, and comes without a text.
    std::function<void(std::uint64_t, std::optional<ByteView>)> on_line;
    /// Called after each batch of lines, before waiting for more input: the time to flush output.
    std::function<void()> on_caught_up;
    /// Gets one warning if the text has bytes that an editor would not show.
    Notify notify;
};

/// Reads to the end. Throws an InputError that names the file if it can't be read, or is in UTF-16.
void stream_lines(const LineStream& stream);

}  // namespace noncegrid
