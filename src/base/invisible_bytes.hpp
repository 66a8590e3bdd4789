// One rule for all text that users give: bytes that an editor does not show are kept, and get a warning.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/bytes.hpp"

namespace noncegrid {

bool starts_as_utf16(ByteView text);

/// Words that name and show the first zero byte, byte-order mark or carriage return without a line feed in
/// `text`, which starts with line `first_line`. Nothing if it has none.
std::optional<std::string> find_invisible_bytes(ByteView text, std::uint64_t first_line = 1);

}  // namespace noncegrid
