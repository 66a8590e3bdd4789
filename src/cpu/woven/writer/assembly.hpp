// What the two kinds of code that are woven together have in common.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cpu/woven/routines.hpp"
#include "hashes/sha2.hpp"

namespace noncegrid::woven {

/// One instruction of the SHA extensions runs a pair of rounds.
inline constexpr std::size_t kPairs = Sha256::kSteps / 2;

/// Instructions, in Intel's syntax.
using Lines = std::vector<std::string>;

/// `offset` bytes after where a field of the routine's Work points. `field` is that field's offset in Work.
struct Address {
    std::size_t field;
    std::size_t offset;
};

inline std::size_t field_of_group(std::size_t group, std::size_t member) {
    return offsetof(Work, groups) + group * sizeof(Work::Group) + member;
}

/// One kind's instructions. It keeps the fields of Work that it needs in integer registers of its own.
class Listing {
public:
    explicit Listing(std::vector<std::string> registers)
        : registers_(std::move(registers)), fields_(registers_.size()) {}

    template <class... Arguments>
    void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        lines_.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
    }

    /// The operand for an address, which holds until the next call.
    std::string at(Address address) {
        auto held = std::find(fields_.begin(), fields_.end(), address.field);
        if (held == fields_.end()) {
            held = fields_.begin() + static_cast<std::ptrdiff_t>(loads_++ % fields_.size());
            *held = address.field;
            add("mov {}, [rdi+{}]", registers_[held - fields_.begin()], address.field);
        }
        return fmt::format("[{}+{}]", registers_[held - fields_.begin()], address.offset);
    }

    const Lines& lines() const { return lines_; }

private:
    std::vector<std::string> registers_;
    /// The field in each register. They are reused in turn.
    std::vector<std::optional<std::size_t>> fields_;
    std::size_t loads_ = 0;
    Lines lines_;
};

}  // namespace noncegrid::woven
