// Cuts a file or a pipe of any size into chunks of whole lines.
#pragma once

#include <cstdint>
#include <stop_token>
#include <string>

#include "base/files.hpp"

namespace noncegrid {

inline constexpr std::size_t kMaxLineBytes = 64 << 20;

/// A chunk ends near kChunkBytes or kChunkLines, whichever comes first. Only a very long line makes it
/// oversized.
inline constexpr std::size_t kChunkBytes = 1 << 20;
inline constexpr std::size_t kOversizedChunkBytes = 2 * kChunkBytes;
inline constexpr std::size_t kChunkLines = 1 << 14;

struct LineChunk {
    /// Lines with their ends; the last of the input may lack one.
    Bytes text;
    /// From 1.
    std::uint64_t first_line = 1;
    /// How many chunks like this one follow: known for a file, and guessed for a pipe.
    double chunks_left = 0;

    bool oversized() const { return text.size() > kOversizedChunkBytes; }
};

class LineReader {
public:
    /// "-" is stdin. Throws InputError.
    explicit LineReader(const std::string& path);

    /// For error messages.
    const std::string& name() const { return name_; }

    /// False at the end, or soon after `stop`. It does not wait for more lines while it has some, so a
    /// program can write a line and read its digest. Throws InputError.
    bool next(LineChunk& chunk, const std::stop_token& stop);

private:
    ByteView unread() const { return ByteView(buffer_).substr(taken_); }
    bool readable(int milliseconds) const;
    void read_more();
    void drop_byte_order_mark();

    std::string name_;
    FileDescriptor file_;
    /// 0 for a pipe.
    std::uint64_t file_bytes_ = 0;
    std::uint64_t bytes_given_ = 0;
    std::uint64_t next_line_ = 1;
    bool ended_ = false;
    Bytes buffer_;
    /// The bytes at the start of `buffer_` that have been handed out already.
    std::size_t taken_ = 0;
};

}  // namespace noncegrid
