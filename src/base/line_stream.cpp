#include "base/line_stream.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/invisible_bytes.hpp"

namespace noncegrid {
namespace {

class LineSplitter {
public:
    explicit LineSplitter(const LineStream& stream) : stream_(stream) {}

    void add(ByteView bytes) {
        const std::size_t last_end = bytes.rfind('\n');
        if (last_end != ByteView::npos) {
            unfinished_ += bytes.substr(0, last_end + 1);
            hand_over();
        }
        unfinished_ += bytes.substr(last_end + 1);
        // The slack is for a byte-order mark and a CR, which don't count.
        if (unfinished_.size() > stream_.max_line_bytes + kByteOrderMark.size() + 1) {
            is_cut_ = true;
            unfinished_.clear();
        }
    }

    /// Passes on the lines in `unfinished_`. Its last line must be complete, unless the input has ended.
    void hand_over() {
        ByteView text = unfinished_;
        if (lines_ == 0 && !is_cut_ && starts_as_utf16(text)) {
            throw InputError(file_name(stream_.path) + ": the text is UTF-16; save it as UTF-8");
        }
        text.remove_prefix(lines_ == 0 && text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
        if (const auto found = has_warned_ ? std::nullopt : find_invisible_bytes(text, lines_ + 1)) {
            has_warned_ = true;
            stream_.notify(Severity::warning, file_name(stream_.path) + ": " + *found);
        }
        for (; !text.empty() || is_cut_; is_cut_ = false) {
            ByteView line = text.substr(0, text.find('\n'));
            text.remove_prefix(std::min(line.size() + 1, text.size()));
            line.remove_suffix(line.ends_with('\r') ? 1 : 0);
            const bool fits = !is_cut_ && line.size() <= stream_.max_line_bytes;
            stream_.on_line(++lines_, fits ? std::optional(line) : std::nullopt);
        }
        unfinished_.clear();
        stream_.on_caught_up();
    }

private:
    const LineStream& stream_;
    Bytes unfinished_;
    /// Whether the start of the unfinished line was dropped for its length.
    bool is_cut_ = false;
    bool has_warned_ = false;
    std::uint64_t lines_ = 0;
};

}  // namespace

void stream_lines(const LineStream& stream) {
    const FileDescriptor file = open_input(stream.path);
    LineSplitter splitter(stream);
    Bytes chunk(1 << 14, '\0');
    for (ssize_t count = -1; count != 0;) {
        count = read(file.get(), chunk.data(), chunk.size());
        if (count > 0) {
            splitter.add(ByteView(chunk).substr(0, count));
        } else if (count < 0 && errno == EAGAIN) {
            // Some parents, such as Node.js, leave a pipe in non-blocking mode.
            pollfd request{file.get(), POLLIN, 0};
            poll(&request, 1, -1);
        } else if (count < 0 && errno != EINTR) {
            throw InputError(fmt::format("can't read {}: {}", file_name(stream.path), errno_text()));
        }
    }
    splitter.hand_over();
}

}  // namespace noncegrid
