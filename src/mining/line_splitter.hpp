// Cuts a stream of bytes into lines, in bounded memory.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace noncegrid::mining {

class LineSplitter {
public:
    explicit LineSplitter(std::size_t longest) : longest_(longest) {}

    /// Calls `on_line` with each line that `bytes` completes, without its LF. A line over the limit is
    /// skipped: `on_line` gets std::nullopt for it once, as soon as it passes the limit.
    template <class OnLine>
    void feed(std::string_view bytes, OnLine&& on_line) {
        while (!bytes.empty()) {
            const std::string_view piece = bytes.substr(0, bytes.find('\n'));
            if (!skipping_ && line_.size() + piece.size() > longest_) {
                skipping_ = true;
                line_.clear();
                on_line(std::optional<std::string_view>());
            } else if (!skipping_) {
                line_ += piece;
            }
            if (piece.size() == bytes.size()) {
                return;
            }
            if (!skipping_) {
                on_line(std::optional<std::string_view>(line_));
            }
            skipping_ = false;
            line_.clear();
            bytes.remove_prefix(piece.size() + 1);
        }
    }

    /// What has come since the last LF.
    std::string_view unfinished() const { return line_; }

private:
    std::size_t longest_;
    std::string line_;
    bool skipping_ = false;
};

}  // namespace noncegrid::mining
