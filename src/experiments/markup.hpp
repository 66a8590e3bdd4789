// Users' text on its way into a page or a picture.
#pragma once

#include <string>
#include <string_view>

namespace noncegrid {

/// `text` as HTML or XML that shows it and does nothing else, in an element or in a quoted attribute.
std::string escape_markup(std::string_view text);

/// Printable `text`, cut to at most `characters` with an ellipsis.
std::string shorten(std::string_view text, std::size_t characters);

}  // namespace noncegrid
