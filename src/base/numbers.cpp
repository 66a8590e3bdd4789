#include "base/numbers.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "base/bytes.hpp"
#include "base/error.hpp"

namespace noncegrid {
namespace {

struct TimeUnit {
    std::string_view name;
    double seconds;
};

constexpr double kYear = 365.25 * 86400;

std::optional<Index> read_digits(std::string_view digits, unsigned base) {
    Index value = 0;
    for (const char digit : digits) {
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, hex_value(digit), &value)) {
            return std::nullopt;
        }
    }
    return value;
}

bool is_decimal(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Two significant digits, with commas between thousands.
std::string round_figure(double value) {
    if (value < 9.95) {
        return fmt::format("{:.2g}", value);
    }
    const double step = std::pow(10, std::floor(std::log10(value)) - 1);
    std::string digits = fmt::format("{:.0f}", std::round(value / step) * step);
    for (std::size_t at = digits.size(); at > 3; at -= 3) {
        digits.insert(at - 3, ",");
    }
    return digits;
}

}  // namespace

std::optional<Index> parse_unbounded(std::string_view text) {
    text = trim(text);
    if (is_decimal(text)) {
        return read_digits(text, 10);
    }
    if (text.size() > 2 && (text.starts_with("0x") || text.starts_with("0X"))) {
        return read_digits(hex_digits(text), 16);
    }
    if (text.starts_with("2^") && is_decimal(text.substr(2))) {
        const auto power = read_digits(text.substr(2), 10);
        return power && *power < 128 ? std::optional(Index{1} << *power) : std::nullopt;
    }
    throw InputError(quote(text) + " is not a whole number of 0 or more (decimal, 0x... or 2^K)");
}

Index parse_index(std::string_view text) {
    const auto value = parse_unbounded(text);
    if (!value) {
        throw InputError(quote(text) + " is beyond the highest index, 2^128-1");
    }
    return *value;
}

std::uint64_t parse_number(std::string_view text, std::uint64_t least, std::uint64_t most) {
    const auto value = parse_unbounded(text);
    if (!value || *value < least || *value > most) {
        throw InputError(fmt::format("{} is not between {} and {}", quote(text), least, most));
    }
    return static_cast<std::uint64_t>(*value);
}

Seconds parse_duration(std::string_view text) {
    constexpr std::array<TimeUnit, 6> units{
        {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}}};
    text = trim(text);
    const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
    double value = 0;
    const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), value);
    if (error == std::errc() && end == number.data() + number.size()) {
        for (const TimeUnit& unit : units) {
            if (unit.name != trim(text.substr(number.size()))) {
                continue;
            }
            const double seconds = value * unit.seconds;
            if (seconds <= 0 || seconds > 100 * kYear) {
                throw InputError(quote(text) + " must be more than zero and at most 100 years");
            }
            return Seconds(seconds);
        }
    }
    throw InputError(quote(text) + " is not a duration such as 500ms, 30s, 5m, 2h or 7d");
}

std::string format_amount(double amount, std::string_view unit) {
    double scaled = amount;
    for (const std::string_view prefix : {"", "k", "M", "G", "T", "P", "E"}) {
        if (scaled < 999.5) {
            return std::string(trim(fmt::format("{:.3g} {}{}", scaled, prefix, unit)));
        }
        scaled /= 1000;
    }
    return std::string(trim(fmt::format("{:.2e} {}", amount, unit)));
}

std::string format_rate(double hashes_per_second) {
    return format_amount(hashes_per_second, "H/s");
}

std::string format_duration(Seconds duration) {
    constexpr std::array<TimeUnit, 5> units{
        {{"years", kYear}, {"days", 86400}, {"hours", 3600}, {"minutes", 60}, {"s", 0.5}}};
    const double seconds = duration.count();
    if (seconds >= 1e12 * kYear) {
        return fmt::format("{:.1e} years", seconds / kYear);
    }
    for (const TimeUnit& unit : units) {
        if (seconds >= 2 * unit.seconds) {
            return fmt::format("{} {}", round_figure(seconds / std::max(unit.seconds, 1.0)), unit.name);
        }
    }
    return round_figure(seconds * 1000) + " ms";
}

std::string format_chance(double probability) {
    if (probability >= 0.995 && probability < 1) {
        return ">99%";
    }
    return probability >= 0.1 ? fmt::format("{:.0f}%", 100 * probability)
                              : fmt::format("{:.2g}%", 100 * probability);
}

}  // namespace noncegrid
