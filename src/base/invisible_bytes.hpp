// Finds bytes in a user's text that an editor does not show. They change the hash, so callers warn of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/bytes.hpp"

namespace noncegrid {

bool starts_as_utf16(ByteView text);

/// Describes the first zero byte, byte-order mark or carriage return without a line feed, as in "line 2 has a
/// byte-order mark: '…'". Nothing if `text` has none. Its lines are numbered from `first_line`.
std::optional<std::string> find_invisible_bytes(ByteView text, std::uint64_t first_line = 1);

}  // namespace noncegrid
