// The frame of a report's page, and users' text on its way into a page or a picture.
#pragma once

#include <string>
#include <string_view>

namespace noncegrid {

/// `text` as HTML or XML that shows it and does nothing else, in an element or in a quoted attribute.
std::string escape_markup(std::string_view text);

/// Printable `text`, cut to at most `characters` with an ellipsis.
std::string shorten(std::string_view text, std::size_t characters);

/// An element that holds the picture itself.
std::string html_image(std::string_view title, const std::string& svg);

/// A whole page, which needs no network and runs no script. `body` is HTML already.
std::string html_page(std::string_view title, std::string_view body);

}  // namespace noncegrid
