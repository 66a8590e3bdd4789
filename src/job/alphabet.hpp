// The symbols that one digit of a nonce runs through.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"

namespace noncegrid {

/// 2 to 256 distinct bytes, in counting order. Copies are cheap.
class Alphabet {
public:
    explicit Alphabet(ByteView symbols);
    /// Throws InputError unless `name` is one of `names()`.
    static Alphabet named(std::string_view name);
    static std::vector<std::string> names();
    static Alphabet all_bytes();

    std::uint32_t radix() const { return static_cast<std::uint32_t>(symbols_->size()); }
    char operator[](std::size_t digit) const { return (*symbols_)[digit]; }
    ByteView symbols() const { return *symbols_; }

    friend bool operator==(const Alphabet& a, const Alphabet& b) { return a.symbols() == b.symbols(); }

private:
    std::shared_ptr<const Bytes> symbols_;
};

}  // namespace noncegrid
