// A target in words: what it demands, and why a hash meets it or does not.
#include <fmt/ranges.h>

#include "base/numbers.hpp"
#include "job/target.hpp"

namespace noncegrid {
namespace {

unsigned trailing_zero_bits(const Digest& digest) {
    unsigned zeros = 0;
    while (zeros < digest.bits() && !digest.bit(digest.bits() - 1 - zeros)) {
        ++zeros;
    }
    return zeros;
}

std::string describe_list(const Demands& demands, Place place) {
    constexpr std::size_t most_shown = 4;
    constexpr std::array verbs{"starts with", "ends with", "contains"};
    std::vector<std::string> shown = demands.at(place);
    if (const std::size_t count = shown.size(); count > most_shown) {
        shown.resize(most_shown - 1);
        shown.push_back(fmt::format("one of {} more", count - shown.size()));
    }
    return fmt::format("{} {}{}", verbs[static_cast<std::size_t>(place)], list_choices(shown, false),
                       demands.patterns_have_case ? " in that case" : "");
}

}  // namespace

std::string Target::why_not(const Digest& digest, std::string_view spelled) const {
    if (accepts(digest, spelled)) {
        return {};
    }
    if (demands_.at_most && digest > *demands_.at_most) {
        return "the hash is above the target " + demands_.at_most->hex();
    }
    if (!demands_.bits.passes(digest)) {
        if (!is_leading_zeros() && !is_trailing_zeros()) {
            return "the hash does not match the target: " + describe_bits();
        }
        return fmt::format("the hash has {}; {} {} required",
                           is_leading_zeros() ? counted(digest.leading_zero_bits(), "leading zero bit")
                                              : counted(trailing_zero_bits(digest), "trailing zero bit"),
                           easing_order_.size(), easing_order_.size() == 1 ? "is" : "are");
    }
    if (digest.zero_bytes() < demands_.zero_bytes) {
        return fmt::format("the hash has {}; the target is {}", counted(digest.zero_bytes(), "zero byte"),
                           demands_.zero_bytes);
    }
    if (const auto place = unmatched_place(digest, spelled)) {
        return fmt::format("{} does not match the target: {}",
                           spelled.empty() ? "the hash" : fmt::format("its spelling {}", spelled),
                           describe_list(demands_, *place));
    }
    return fmt::format("it is spelled {}, but the case must be that of {}", spelled, demands_.letter_case);
}

std::string Target::why_it_wins(const Digest& digest) const {
    if (demands_.needs_sieve()) {
        return demands_.counts_zero_bytes() ? counted(digest.zero_bytes(), "zero byte") : describe();
    }
    if (demands_.at_most) {
        return describe();
    }
    if (is_leading_zeros()) {
        return counted(digest.leading_zero_bits(), "zero bit");
    }
    if (is_trailing_zeros()) {
        return counted(trailing_zero_bits(digest), "trailing zero bit");
    }
    return "matches " + describe();
}

std::string Target::describe() const {
    std::vector<std::string> parts;
    if (demands_.at_most) {
        parts.push_back("at most " + demands_.at_most->hex());
    }
    const std::size_t implied_bits = demands_.at_most ? demands_.at_most->leading_zero_bits() : 0;
    if (easing_order_.size() > implied_bits || (!demands_.at_most && !demands_.needs_sieve())) {
        parts.push_back(describe_bits());
    }
    for (const Place place : kPlaces) {
        if (!demands_.at(place).empty()) {
            parts.push_back(describe_list(demands_, place));
        }
    }
    if (demands_.counts_zero_bytes()) {
        parts.push_back(demands_.zero_bytes == 0 ? "any number of zero bytes"
                                                 : "at least " + counted(demands_.zero_bytes, "zero byte"));
    }
    return fmt::format("{}", fmt::join(parts, ", and "));
}

std::string Target::describe_bits() const {
    if (is_leading_zeros()) {
        return counted(easing_order_.size(), "leading zero bit");
    }
    if (is_trailing_zeros()) {
        return counted(easing_order_.size(), "trailing zero bit");
    }
    const std::string& letters = demands_.letter_case;
    const std::string mask = demands_.bits.mask.hex();
    std::string digits = demands_.bits.value.hex();
    if (mask.find_first_not_of("0f") != std::string::npos) {
        return fmt::format("mask {} value {}{}", mask, digits,
                           letters.empty() ? "" : " in the case of " + letters);
    }
    for (std::size_t i = 0; i < mask.size(); ++i) {
        digits[i] = mask[i] == 'f' ? digits[i] : '?';
        if (!letters.empty() && letters[i] != '?') {
            digits[i] = letters[i];
        }
    }
    return letters.empty() ? digits : digits + " in that case";
}

}  // namespace noncegrid
