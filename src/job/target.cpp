#include "job/target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <mutex>
#include <tuple>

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

/// Checks a pattern, and drops what stands around its digits.
std::string pattern_digits(std::string_view text, std::size_t size, bool with_case) {
    std::string digits = hex_digits(text, "?");
    require_digits_fit(digits.size(), size);
    text = trim(text);
    return with_case ? std::string(text.substr(text.size() - digits.size())) : digits;
}

bool fits_pattern(std::string_view pattern, std::string_view digits, bool with_case) {
    // Setting this bit makes a capital small, and leaves the digits 0 to 9 as they are.
    const int fold = with_case ? 0 : 0x20;
    return std::ranges::equal(
        pattern, digits, [&](char wanted, char digit) { return wanted == '?' || (wanted | fold) == digit; });
}

/// Adds `other` to `demands`. Returns false if they ask for different bits or cases.
bool add_demands(Demands& demands, const Demands& other) {
    for (std::size_t i = 0; i < demands.size(); ++i) {
        Filter& bits = demands.bits;
        if (((bits.value[i] ^ other.bits.value[i]) & bits.mask[i] & other.bits.mask[i]) != 0) {
            return false;
        }
        bits.mask[i] |= other.bits.mask[i];
        bits.value[i] |= other.bits.value[i];
    }
    demands.letter_case.resize(std::max(demands.letter_case.size(), other.letter_case.size()), '?');
    for (std::size_t i = 0; i < other.letter_case.size(); ++i) {
        char& letter = demands.letter_case[i];
        letter = letter == '?' ? other.letter_case[i] : letter;
        if (other.letter_case[i] != '?' && other.letter_case[i] != letter) {
            return false;
        }
    }
    if (other.at_most) {
        demands.at_most = std::min(*other.at_most, demands.at_most.value_or(*other.at_most));
    }
    for (std::size_t i = 0; i < other.patterns.size(); ++i) {
        assert(demands.patterns[i].empty() || other.patterns[i].empty());
        demands.patterns[i].insert(demands.patterns[i].end(), other.patterns[i].begin(),
                                   other.patterns[i].end());
    }
    demands.patterns_have_case = demands.patterns_have_case || other.patterns_have_case;
    demands.zero_bytes = std::max(demands.zero_bytes, other.zero_bytes);
    demands.ranking = std::max(demands.ranking, other.ranking);
    return true;
}

}  // namespace

struct Target::Ladder {
    std::once_flag made;
    std::vector<Filter> filters;
};

Target::Target(Demands demands)
    : demands_(std::move(demands)),
      probability_(share_meeting(demands_)),
      ladder_(std::make_shared<Ladder>()) {
    if (std::vector<PatternList> lists = demands_.lists(/*with_case=*/false); !lists.empty()) {
        lists_ = std::make_shared<const Sieve>(std::move(lists), Digest::filled(demands_.size(), 0xff), 0);
    }
    const Digest& mask = demands_.bits.mask;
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
    return Target(Demands{zeros_at(size, bits, false)});
}

Target Target::trailing_zeros(std::size_t size, std::size_t bits) {
    return Target(Demands{zeros_at(size, bits, true)});
}

Target Target::masked(const Digest& mask, const Digest& value) {
    const Filter filter{mask, value};
    if (mask.size() == 0 || mask.size() != value.size()) {
        throw InputError("the mask and the value differ in size");
    }
    if (!filter.passes(value)) {
        throw InputError("the value has bits outside the mask, so no hash can match");
    }
    return Target(Demands{filter});
}

Target Target::hex_ends(std::size_t size, std::string_view starts_with, std::string_view ends_with) {
    const auto at = [&](Place place, std::string_view text) {
        return text.empty() ? leading_zeros(size, 0) : patterns(size, place, {std::string(text)});
    };
    if (auto both = all_of(std::array{at(Place::start, starts_with), at(Place::end, ends_with)})) {
        return std::move(*both);
    }
    throw InputError("the start and the end overlap, and ask for different digits");
}

Target Target::at_most(const Digest& threshold) {
    return Target(Demands{zeros_at(threshold.size(), threshold.leading_zero_bits(), false), threshold});
}

Target Target::patterns(std::size_t size, Place place, std::vector<std::string> texts, bool with_case) {
    if (texts.size() > kMaxPatterns) {
        throw InputError(fmt::format("{} patterns, but the limit is {}", texts.size(), kMaxPatterns));
    }
    for (std::size_t i = 0; i < texts.size(); ++i) {
        const auto read = [&] { return pattern_digits(texts[i], size, with_case); };
        texts[i] = texts.size() == 1 ? read() : naming(fmt::format("pattern {}", i + 1), read);
    }
    std::ranges::sort(texts);
    texts.erase(std::unique(texts.begin(), texts.end()), texts.end());
    Demands demands{zeros_at(size, 0, false)};
    if (texts.size() != 1 || place == Place::anywhere) {
        demands.patterns[static_cast<std::size_t>(place)] = std::move(texts);
        demands.patterns_have_case = with_case;
        return Target(std::move(demands));
    }
    // One pattern at an end is a mask, which is the fastest test.
    std::string& text = texts[0];
    const std::size_t first = place == Place::start ? 0 : 2 * size - text.size();
    for (std::size_t i = first; i < first + text.size(); ++i) {
        const DigitTest test = DigitTest::of(text[i - first], /*with_case=*/false);
        const unsigned shift = i % 2 == 0 ? 4 : 0;
        demands.bits.mask[i / 2] |= static_cast<std::uint8_t>(test.mask << shift);
        demands.bits.value[i / 2] |= static_cast<std::uint8_t>(test.value << shift);
    }
    std::ranges::replace_if(
        text, [](char digit) { return digit < 'A'; }, '?');
    if (with_case && text.find_first_not_of('?') != std::string::npos) {
        demands.letter_case = std::string(2 * size, '?').replace(first, text.size(), text);
    }
    return Target(std::move(demands));
}

Target Target::zero_bytes(std::size_t size, std::size_t count, Ranking ranking) {
    if (count > size) {
        throw InputError(fmt::format("{} is more than the hash's {} bytes", count, size));
    }
    Demands demands{zeros_at(size, 0, false)};
    demands.zero_bytes = static_cast<unsigned>(count);
    demands.ranking = ranking;
    return Target(std::move(demands));
}

std::optional<Target> Target::all_of(std::span<const Target> parts) {
    if (parts.size() == 1) {
        return parts[0];
    }
    Demands demands = parts[0].demands_;
    for (const Target& part : parts.subspan(1)) {
        if (!add_demands(demands, part.demands_)) {
            return std::nullopt;
        }
    }
    Target all(std::move(demands));
    return all.probability_ > 0 ? std::optional(std::move(all)) : std::nullopt;
}

bool Target::meets_bits(const Digest& digest) const {
    return demands_.bits.passes(digest) && (!demands_.at_most || digest <= *demands_.at_most);
}

std::optional<Place> Target::unmatched_place(const Digest& digest, std::string_view spelled) const {
    const bool with_case = demands_.patterns_have_case && !spelled.empty();
    for (const Place place : kPlaces) {
        if (demands_.at(place).empty()) {
            continue;
        }
        const std::string digits = with_case ? std::string(spelled) : digest.hex();
        const auto matches = [&](const std::string& pattern) {
            const std::size_t spare = digits.size() - pattern.size();
            for (std::size_t at = place == Place::end ? spare : 0; at <= (place == Place::start ? 0 : spare);
                 ++at) {
                if (fits_pattern(pattern, std::string_view(digits).substr(at, pattern.size()), with_case)) {
                    return true;
                }
            }
            return false;
        };
        if (std::ranges::none_of(demands_.at(place), matches)) {
            return place;
        }
    }
    return std::nullopt;
}

bool Target::wins_in_some_case(const Digest& digest) const {
    // The automaton only saves time: it turns most hashes away before each pattern is tried on its own.
    return meets_bits(digest) && (demands_.zero_bytes == 0 || digest.zero_bytes() >= demands_.zero_bytes) &&
           (!lists_ || lists_->passes(digest)) && !unmatched_place(digest, {});
}

bool Target::needs_spelling(const Digest& digest) const {
    return (demands_.patterns_have_case || !demands_.letter_case.empty()) && wins_in_some_case(digest);
}

bool Target::accepts(const Digest& digest, std::string_view spelled) const {
    return wins_in_some_case(digest) &&
           (demands_.letter_case.empty() || fits_pattern(demands_.letter_case, spelled, true)) &&
           (!demands_.patterns_have_case || (!spelled.empty() && !unmatched_place(digest, spelled)));
}

bool Target::beats(const Digest& a, const Digest& b) const {
    return demands_.ranking == Ranking::zero_bytes ? a.zero_bytes() > b.zero_bytes() : a < b;
}

Target Target::raised_to(const Digest& record) const {
    const bool by_bytes = demands_.ranking == Ranking::zero_bytes;
    const Target zeros = by_bytes ? zero_bytes(record.size(), record.zero_bytes())
                                  : leading_zeros(record.size(), record.leading_zero_bits());
    // Most records have no more zeros than the last, and a new target would have to make its filters again.
    Demands raised = demands_;
    if (add_demands(raised, zeros.demands_) && raised.bits == demands_.bits &&
        raised.zero_bytes == demands_.zero_bytes) {
        return *this;
    }
    return Target(std::move(raised));
}

double Target::chance_to_beat(const Digest& record) const {
    Demands better = demands_;
    if (demands_.ranking == Ranking::lowest) {
        better.at_most = record;
        return share_meeting(better);
    }
    better.zero_bytes = record.zero_bytes() + 1;
    return better.zero_bytes <= record.size() ? share_meeting(better) : 0;
}

const std::vector<Filter>& Target::sieved() const {
    std::call_once(ladder_->made, [this] { ladder_->filters = sieved_filters(demands_); });
    return ladder_->filters;
}

const Filter& Target::hardest_filter() const {
    return sieved().empty() ? demands_.bits : sieved().back();
}

Filter Target::eased(unsigned bits) const {
    Filter filter = zeros_at(demands_.size(), 0, false);
    for (std::size_t i = 0; i < std::min<std::size_t>(bits, easing_order_.size()); ++i) {
        filter.mask.set_bit(easing_order_[i]);
        if (demands_.bits.value.bit(easing_order_[i])) {
            filter.value.set_bit(easing_order_[i]);
        }
    }
    for (const Filter& step : sieved()) {
        if (std::abs(step.bits() - bits) < std::abs(filter.bits() - bits)) {
            filter = step;
        }
    }
    return filter;
}

bool Target::nearer(const Digest& a, const Digest& b) const {
    const auto closeness = [&](const Digest& digest) {
        const auto matches = [&](std::size_t bit) { return digest.bit(bit) == demands_.bits.value.bit(bit); };
        const auto passes = [&](const Filter& filter) { return filter.passes(digest); };
        return std::tuple(std::ranges::find_if_not(easing_order_, matches) - easing_order_.begin(),
                          std::min(digest.zero_bytes(), demands_.zero_bytes),
                          std::ranges::find_if_not(sieved(), passes) - sieved().begin(),
                          wins_in_some_case(digest));
    };
    const auto order = closeness(a) <=> closeness(b);
    return std::is_eq(order) ? beats(a, b) : std::is_gt(order);
}

bool Target::is_leading_zeros() const {
    return easing_order_.empty() || (demands_.bits.value.count_ones() == 0 && easing_order_.front() == 0 &&
                                     easing_order_.back() + 1U == easing_order_.size());
}

bool Target::is_trailing_zeros() const {
    return demands_.bits == zeros_at(demands_.bits.mask.size(), easing_order_.size(), true);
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
        throw InputError("a compact target has 8 hex digits, such as 1d00ffff; to count zeros use " +
                         mention("zero-bits"));
    }
    return static_cast<std::uint32_t>(std::stoul(digits, nullptr, 16));
}

}  // namespace noncegrid
