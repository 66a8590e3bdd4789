#include "base/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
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

/// An exponent beyond this makes a number that no caller has room for.
constexpr std::size_t kLargestExponent = 9999;

/// The number as `size` big-endian bytes; nothing if it does not fit.
std::optional<Bytes> read_digits(std::string_view digits, unsigned base, std::size_t size) {
    Bytes number(size, '\0');
    for (const char digit : digits) {
        unsigned carry = hex_value(digit);
        for (std::size_t i = size; i-- > 0;) {
            carry += base * static_cast<std::uint8_t>(number[i]);
            number[i] = static_cast<char>(carry & 0xff);
            carry >>= 8;
        }
        if (carry != 0) {
            return std::nullopt;
        }
    }
    return number;
}

std::size_t read_exponent(std::string_view digits) {
    std::size_t exponent = kLargestExponent;
    std::from_chars(digits.data(), digits.data() + digits.size(), exponent);
    return std::min(exponent, kLargestExponent);
}

/// "1_000" and "1.0e3" give "1000". Nothing unless `text` is a whole number in such a form.
std::optional<std::string> plain_digits(std::string_view text) {
    const std::size_t e = text.find_first_of("eE");
    std::string_view exponent = e == std::string_view::npos ? "0" : text.substr(e + 1);
    exponent.remove_prefix(exponent.starts_with('+') ? 1 : 0);
    // Without an exponent a point is refused: in much of Europe, 1.000 is a thousand.
    const std::size_t point = e == std::string_view::npos ? e : std::min(text.find('.'), e);
    std::string whole(text.substr(0, point));
    std::string_view fraction = point < e ? text.substr(point + 1, e - point - 1) : "";
    fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
    if (whole.starts_with('_') || whole.ends_with('_')) {
        return std::nullopt;
    }
    std::erase(whole, '_');
    whole += fraction;
    if (text.starts_with('.') || !is_decimal(whole) || !is_decimal(exponent) ||
        fraction.size() > read_exponent(exponent)) {
        return std::nullopt;
    }
    return whole.append(read_exponent(exponent) - fraction.size(), '0');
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

/// The largest unit that the duration has two of, though seconds start at one.
TimeUnit unit_for(Seconds duration) {
    constexpr std::array<TimeUnit, 4> units{
        {{"years", kYear}, {"days", 86400}, {"hours", 3600}, {"minutes", 60}}};
    for (const TimeUnit& unit : units) {
        if (duration.count() >= 2 * unit.seconds) {
            return unit;
        }
    }
    return duration.count() >= 1 ? TimeUnit{"s", 1} : TimeUnit{"ms", 1e-3};
}

std::string figure_in(TimeUnit unit, Seconds duration) {
    const double figure = duration.count() / unit.seconds;
    return figure >= 1e12 ? fmt::format("{:.1e}", figure) : round_figure(figure);
}

constexpr std::array<std::string_view, 7> kPrefixes{"", "k", "M", "G", "T", "P", "E"};

/// The power of 1000 that leaves a figure of at most three digits, or one beyond every name for it.
std::size_t thousands_in(double amount) {
    std::size_t power = 0;
    for (; amount >= 999.5 && power <= kPrefixes.size(); amount /= 1000) {
        ++power;
    }
    return power;
}

}  // namespace

bool is_decimal(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<std::string> parse_big_endian(std::string_view text, std::size_t size) {
    text = trim(text);
    if (text.size() > 2 && (text.starts_with("0x") || text.starts_with("0X"))) {
        return read_digits(hex_digits(text), 16, size);
    }
    if (text.starts_with("2^") && is_decimal(text.substr(2))) {
        return read_digits("1" + std::string(read_exponent(text.substr(2)), '0'), 2, size);
    }
    if (const auto digits = plain_digits(text)) {
        return read_digits(*digits, 10, size);
    }
    throw InputError(quote(text) +
                     " is not a whole number of 0 or more, such as 1000, 1_000, 1e3, 0x3e8 or 2^10");
}

std::optional<Index> parse_unbounded(std::string_view text) {
    const auto bytes = parse_big_endian(text, sizeof(Index));
    if (!bytes) {
        return std::nullopt;
    }
    Index value = 0;
    for (const char byte : *bytes) {
        value = value << 8 | static_cast<std::uint8_t>(byte);
    }
    return value;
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
    constexpr std::string_view number_symbols = "0123456789.";
    constexpr std::array<TimeUnit, 5> units{{{"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}, {"ms", 1e-3}}};
    text = trim(text);
    const bool is_bare = text.find_first_not_of(number_symbols) == std::string_view::npos;
    double seconds = 0;
    // Units must get smaller from left to right (1h30m, not 30m1h), so each is looked up after the last.
    const auto* unit = units.begin();
    std::string_view rest = text;
    do {
        const std::string_view number = rest.substr(0, rest.find_first_not_of(number_symbols));
        rest.remove_prefix(number.size());
        const std::string_view name = rest.substr(0, rest.find_first_of(number_symbols));
        rest.remove_prefix(name.size());
        unit = std::find_if(unit, units.end(),
                            [&](const TimeUnit& each) { return each.name == (is_bare ? "s" : trim(name)); });
        double value = 0;
        const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), value);
        if (error != std::errc() || end != number.data() + number.size() || unit == units.end()) {
            throw InputError(quote(text) + " is not a duration such as 500ms, 30s, 5m, 2h, 7d or 1h30m");
        }
        seconds += value * unit++->seconds;
    } while (!rest.empty());
    if (seconds <= 0 || seconds > 100 * kYear) {
        throw InputError(quote(text) + " must be more than zero and at most 100 years");
    }
    return Seconds(seconds);
}

std::string format_amount(double amount, std::string_view unit) {
    const std::size_t power = thousands_in(amount);
    return std::string(
        trim(power < kPrefixes.size()
                 ? fmt::format("{:.3g} {}{}", amount / std::pow(1000, power), kPrefixes[power], unit)
                 : fmt::format("{:.2e} {}", amount, unit)));
}

std::string amount_in_words(double amount) {
    constexpr std::array<std::string_view, 8> words{
        "", " thousand", " million", " billion", " trillion", " quadrillion", " quintillion", " sextillion"};
    const std::size_t power = thousands_in(amount);
    return power < words.size() ? fmt::format("{:.3g}{}", amount / std::pow(1000, power), words[power])
                                : fmt::format("{:.2e}", amount);
}

std::string counted(Index count, std::string_view noun) {
    return to_decimal(count).append(1, ' ').append(noun).append(count == 1 ? "" : "s");
}

std::string format_rate(double hashes_per_second) {
    return format_amount(hashes_per_second, "H/s");
}

std::string format_rate_range(double low, double high) {
    if (format_rate(low) == format_rate(high)) {
        return format_rate(high);
    }
    const std::size_t power = thousands_in(high);
    return fmt::format("{:.3g} to {}", power < kPrefixes.size() ? low / std::pow(1000, power) : low,
                       format_rate(high));
}

std::string format_duration(Seconds duration) {
    const TimeUnit unit = unit_for(duration);
    return fmt::format("{} {}", figure_in(unit, duration), unit.name);
}

std::string format_duration_range(Seconds low, Seconds high) {
    // The ends may be far apart, and the unit of their geometric mean suits both best.
    const TimeUnit unit = unit_for(Seconds(std::sqrt(low.count() * high.count())));
    return fmt::format("{} to {} {}", figure_in(unit, low), figure_in(unit, high), unit.name);
}

std::string format_chance(double probability) {
    if (probability >= 0.995 && probability < 1) {
        return ">99%";
    }
    return probability >= 0.1 ? fmt::format("{:.0f}%", 100 * probability)
                              : fmt::format("{:.2g}%", 100 * probability);
}

}  // namespace noncegrid
