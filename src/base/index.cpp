#include "base/index.hpp"

#include <fmt/format.h>

namespace noncegrid {

std::string to_decimal(Index value) {
    return fmt::to_string(value);
}

Index to_count(double hashes) {
    if (hashes >= 0x1p128) {
        return kMaxIndex;
    }
    return hashes >= 1 ? static_cast<Index>(hashes) : 1;
}

}  // namespace noncegrid
