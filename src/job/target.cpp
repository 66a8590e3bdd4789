#include "job/target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/numbers.hpp"

namespace noncegrid {
namespace {

Filter zeros_at(std::size_t size, std::size_t bits, bool from_the_end) {
    if (bits > 8 * size) {
        throw InputError(fmt::format("{} is more than the hash's {} bits", bits, 8 * size));
    }
    Filter filter{Digest::filled(size, 0), Digest::filled(size, 0)};
    for (std::size_t i = 0; i < bits; ++i) {
        filter.mask.set_bit(from_the_end ? 8 * size - 1 - i : i);
    }
    return filter;
}

void require_digits_fit(std::size_t digits, std::size_t size) {
    if (digits == 0) {
        throw InputError("no hex digits given");
    }
    if (digits > 2 * size) {
        throw InputError(fmt::format("{} hex digits, but the hash has only {}", digits, 2 * size));
    }
}

void require_digits(Filter& filter, std::size_t first_nibble, std::string_view digits) {
    for (std::size_t i = 0; i < digits.size(); ++i) {
        if (digits[i] == '?') {
            continue;
        }
        const std::size_t byte = (first_nibble + i) / 2;
        const unsigned shift = (first_nibble + i) % 2 == 0 ? 4 : 0;
        const auto mask = static_cast<std::uint8_t>(15U << shift);
        const auto value = static_cast<std::uint8_t>(hex_value(digits[i]) << shift);
        if ((filter.mask[byte] & mask) != 0 && (filter.value[byte] & mask) != value) {
            throw InputError("the start and the end overlap, and ask for different digits");
        }
        filter.mask[byte] |= mask;
        filter.value[byte] |= value;
    }
}

unsigned trailing_zero_bits(const Digest& digest) {
    unsigned zeros = 0;
    while (zeros < digest.bits() && !digest.bit(digest.bits() - 1 - zeros)) {
        ++zeros;
    }
    return zeros;
}

}  // namespace

bool Filter::passes(const Digest& digest) const {
    for (std::size_t i = 0; i < mask.size(); ++i) {
        if ((digest[i] & mask[i]) != value[i]) {
            return false;
        }
    }
    return true;
}

Target::Target(const Filter& filter, const std::optional<Digest>& threshold)
    : filter_(filter), threshold_(threshold) {
    const Digest& mask = filter_.mask;
    for (std::size_t i = 0; i < mask.bits(); ++i) {
        if (mask.bit(i)) {
            easing_order_.push_back(static_cast<std::uint16_t>(i));
        }
    }
    if (!mask.bit(0) && mask.bit(mask.bits() - 1)) {
        std::reverse(easing_order_.begin(), easing_order_.end());
    }
}

Target Target::leading_zeros(std::size_t size, std::size_t bits) {
    return {zeros_at(size, bits, false), std::nullopt};
}

Target Target::trailing_zeros(std::size_t size, std::size_t bits) {
    return {zeros_at(size, bits, true), std::nullopt};
}

Target Target::masked(const Digest& mask, const Digest& value) {
    const Filter filter{mask, value};
    if (mask.size() == 0 || mask.size() != value.size()) {
        throw InputError("the mask and the value differ in size");
    }
    if (!filter.passes(value)) {
        throw InputError("the value has bits outside the mask, so no hash can match");
    }
    return {filter, std::nullopt};
}

Target Target::hex_ends(std::size_t size, std::string_view starts_with, std::string_view ends_with) {
    Filter filter = zeros_at(size, 0, false);
    if (!starts_with.empty()) {
        const std::string digits = hex_digits(starts_with, "?");
        require_digits_fit(digits.size(), size);
        require_digits(filter, 0, digits);
    }
    if (!ends_with.empty()) {
        const std::string digits = hex_digits(ends_with, "?");
        require_digits_fit(digits.size(), size);
        require_digits(filter, 2 * size - digits.size(), digits);
    }
    return {filter, std::nullopt};
}

Target Target::at_most(const Digest& threshold) {
    return {zeros_at(threshold.size(), threshold.leading_zero_bits(), false), threshold};
}

Target Target::with_letter_case(std::string letters) const {
    Target target = *this;
    if (letters.find_first_not_of('?') != std::string::npos) {
        target.letter_case_ = std::move(letters);
    }
    return target;
}

bool Target::accepts(const Digest& digest, std::string_view spelled) const {
    const auto fits = [](char wanted, char digit) { return wanted == '?' || wanted == digit; };
    return (threshold_ ? digest <= *threshold_ : filter_.passes(digest)) &&
           (letter_case_.empty() || std::ranges::equal(letter_case_, spelled, fits));
}

std::string Target::why_not(const Digest& digest, std::string_view spelled) const {
    if (accepts(digest, spelled)) {
        return {};
    }
    if (!letter_case_.empty() && filter_.passes(digest)) {
        return fmt::format("it is spelled {}, but the case must be that of {}", spelled, letter_case_);
    }
    if (threshold_) {
        return "the hash is above the target " + threshold_->hex();
    }
    if (is_leading_zeros()) {
        return fmt::format("the hash has {} leading zero bits; {} are required", digest.leading_zero_bits(),
                           easing_order_.size());
    }
    if (is_trailing_zeros()) {
        return fmt::format("the hash has {} trailing zero bits; {} are required", trailing_zero_bits(digest),
                           easing_order_.size());
    }
    return "the hash does not match the target: " + describe();
}

std::string Target::why_it_wins(const Digest& digest) const {
    if (threshold_) {
        return describe();
    }
    if (is_leading_zeros()) {
        return fmt::format("{} zero bits", digest.leading_zero_bits());
    }
    if (is_trailing_zeros()) {
        return fmt::format("{} trailing zero bits", trailing_zero_bits(digest));
    }
    return "matches " + describe();
}

double Target::probability() const {
    if (!threshold_) {
        // A letter's case is one more bit.
        const auto letters = std::ranges::count_if(letter_case_, [](char digit) { return digit != '?'; });
        return std::ldexp(1, -static_cast<int>(std::ssize(easing_order_) + letters));
    }
    // (threshold + 1) / 2^bits, worked out from the last byte up.
    double winners = 1;
    for (std::size_t i = threshold_->size(); i-- > 0;) {
        winners = (winners + (*threshold_)[i]) / 256;
    }
    return winners;
}

Filter Target::eased(unsigned bits) const {
    Filter filter = zeros_at(filter_.mask.size(), 0, false);
    for (std::size_t i = 0; i < std::min<std::size_t>(bits, easing_order_.size()); ++i) {
        filter.mask.set_bit(easing_order_[i]);
        if (filter_.value.bit(easing_order_[i])) {
            filter.value.set_bit(easing_order_[i]);
        }
    }
    return filter;
}

bool Target::nearer(const Digest& a, const Digest& b) const {
    for (const std::size_t bit : easing_order_) {
        const bool a_matches = a.bit(bit) == filter_.value.bit(bit);
        const bool b_matches = b.bit(bit) == filter_.value.bit(bit);
        if (!a_matches || !b_matches) {
            return a_matches != b_matches ? a_matches : a < b;
        }
    }
    return a < b;
}

bool Target::is_leading_zeros() const {
    return easing_order_.empty() || (filter_.value.count_ones() == 0 && easing_order_.front() == 0 &&
                                     easing_order_.back() + 1U == easing_order_.size());
}

bool Target::is_trailing_zeros() const {
    return filter_ == zeros_at(filter_.mask.size(), easing_order_.size(), true);
}

std::string Target::describe() const {
    if (threshold_) {
        return "at most " + threshold_->hex();
    }
    if (is_leading_zeros()) {
        return fmt::format("{} leading zero bits", easing_order_.size());
    }
    if (is_trailing_zeros()) {
        return fmt::format("{} trailing zero bits", easing_order_.size());
    }
    const std::string mask = filter_.mask.hex();
    std::string digits = filter_.value.hex();
    if (mask.find_first_not_of("0f") != std::string::npos) {
        return fmt::format("mask {} value {}{}", mask, digits,
                           letter_case_.empty() ? "" : " in the case of " + letter_case_);
    }
    for (std::size_t i = 0; i < mask.size(); ++i) {
        digits[i] = mask[i] == 'f' ? digits[i] : '?';
        if (!letter_case_.empty() && letter_case_[i] != '?') {
            digits[i] = letter_case_[i];
        }
    }
    return letter_case_.empty() ? digits : digits + " in that case";
}

Digest parse_hex_number(std::size_t size, std::string_view text) {
    const std::string digits = hex_digits(text);
    require_digits_fit(digits.size(), size);
    return Digest(parse_hex(std::string(2 * size - digits.size(), '0') + digits));
}

Digest parse_highest_below(std::size_t size, std::string_view text) {
    // N may be as high as 2^bits, which takes one byte more than a digest.
    std::optional<Bytes> number = parse_big_endian(text, size + 1);
    const std::size_t lowest = number ? number->find_last_not_of('\0') : 0;
    if (lowest == Bytes::npos) {
        throw InputError("no hash is below 0");
    }
    if (number) {
        // Subtracts 1: 12 00 00 becomes 11 ff ff.
        --(*number)[lowest];
        number->replace(lowest + 1, Bytes::npos, size - lowest, '\xff');
    }
    if (!number || number->front() != '\0') {
        throw InputError(
            fmt::format("{} is more than 2^{}, which every hash is below", quote(text), 8 * size));
    }
    return Digest(ByteView(*number).substr(1));
}

Digest expand_compact_bits(std::uint32_t compact) {
    constexpr std::size_t size = 32;
    const std::size_t length = compact >> 24;
    std::uint32_t mantissa = compact & 0x7fffff;
    if (length < 3) {
        mantissa >>= 8 * (3 - length);
    }
    const auto refuse = [&](std::string_view cause) {
        return InputError(fmt::format("the compact target {:08x} {}", compact, cause));
    };
    if (mantissa == 0) {
        throw refuse("is zero");
    }
    if ((compact & 0x800000) != 0) {
        throw refuse("is negative");
    }
    Digest threshold = Digest::filled(size, 0);
    for (std::size_t place = length < 3 ? 0 : length - 3; mantissa != 0; ++place, mantissa >>= 8) {
        if (place >= size) {
            throw refuse("overflows 256 bits");
        }
        threshold[size - 1 - place] = static_cast<std::uint8_t>(mantissa);
    }
    return threshold;
}

std::uint32_t parse_compact_bits(std::string_view text) {
    const std::string digits = hex_digits(text);
    if (digits.size() != 8) {
        throw InputError(
            "a compact target has 8 hex digits, such as 1d00ffff; to count zeros use --zero-bits");
    }
    return static_cast<std::uint32_t>(std::stoul(digits, nullptr, 16));
}

}  // namespace noncegrid
