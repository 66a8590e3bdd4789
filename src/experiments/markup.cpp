#include "experiments/markup.hpp"

#include <vector>

#include "base/bytes.hpp"

namespace noncegrid {

std::string escape_markup(std::string_view text) {
    std::string escaped;
    for (const char byte : printable(text)) {
        if (std::string_view("&<>\"'").find(byte) != std::string_view::npos) {
            escaped += "&#" + std::to_string(static_cast<int>(byte)) + ";";
        } else {
            escaped += byte;
        }
        // XML forbids U+FFFE and U+FFFF, so they become the replacement character.
        if (escaped.ends_with("\xef\xbf\xbe") || escaped.ends_with("\xef\xbf\xbf")) {
            escaped.back() = '\xbd';
        }
    }
    return escaped;
}

std::string shorten(std::string_view text, std::size_t characters) {
    std::string shown = printable(text);
    std::vector<std::size_t> starts;
    for (std::size_t i = 0; i < shown.size() && starts.size() <= characters; ++i) {
        if ((shown[i] & 0xc0) != 0x80) {
            starts.push_back(i);
        }
    }
    return starts.size() <= characters ? shown : shown.substr(0, starts[characters - 1]) + "…";
}

}  // namespace noncegrid
