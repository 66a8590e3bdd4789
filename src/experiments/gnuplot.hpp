// Drawing one SVG picture with the gnuplot program.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace noncegrid {

/// Narrow enough for its text to be legible on a phone.
inline constexpr int kPlotWidth = 520;

class Gnuplot {
public:
    Gnuplot(std::string_view title, int height);

    /// Adds a line of script. Any text in it that is not our own must come from `text`.
    void add(std::string_view commands);

    /// A quoted stand-in for `shown`, which takes its place in the finished picture. gnuplot's strings can
    /// hold formats, markup and shell commands, so it never sees the real one.
    std::string text(std::string_view shown);

    /// Throws ResourceError if gnuplot is missing or fails.
    std::string svg() const;

private:
    std::string script_;
    std::vector<std::string> texts_;
};

}  // namespace noncegrid
