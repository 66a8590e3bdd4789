// Reading JSON from untrusted sources, where deep nesting could overflow the stack.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace noncegrid {

/// Parses `text`, refusing at once what is nested deeper than any of our formats. Throws InputError.
nlohmann::json parse_shallow_json(std::string_view text);

}  // namespace noncegrid
