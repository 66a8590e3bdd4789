// Reading JSON that nobody vouches for.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace noncegrid {

/// Parses `text`, refusing at once what is nested deeper than any of our formats. Throws InputError.
nlohmann::json parse_shallow_json(std::string_view text);

}  // namespace noncegrid
