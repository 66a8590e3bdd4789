#include "puzzles/hashcash.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "puzzles/puzzle_command.hpp"
#include "verify/random.hpp"

namespace noncegrid {
namespace {

using std::chrono::sys_seconds;

constexpr std::size_t kStampFields = 7;
constexpr std::size_t kMaxStampBytes = 16384;
/// 96 bits, as many as the hashcash tool draws.
constexpr std::size_t kRandomSymbols = 16;
/// The counter is the nonce, and ends the stamp. The fast layout (job/free_length.cpp) needs it to fill the
/// 55 free bytes of the hash's last block, with five symbols before them for 2^30 values of x.
constexpr std::size_t kShortestCounter = 60;
constexpr std::size_t kLongestCounter = 128;
/// How far a sender's clock may run ahead, as in the hashcash tool.
constexpr std::chrono::days kClockGrace{2};

bool is_stamp_symbols(std::string_view text) {
    const std::string symbols = std::string(Alphabet::named("base64").symbols()) + "=";
    return text.find_first_not_of(symbols) == std::string_view::npos;
}

/// `text` is UTF-8, in which U+0080 to U+009F are 0xc2 and a byte below 0xa0.
bool has_control_character(std::string_view text) {
    std::uint8_t before = 0;
    return std::any_of(text.begin(), text.end(), [&](char each) {
        const auto byte = static_cast<std::uint8_t>(each);
        return byte < ' ' || byte == 0x7f || (std::exchange(before, byte) == 0xc2 && byte < 0xa0);
    });
}

void check_stamp_field(std::string_view name, std::string_view value, std::size_t limit) {
    if (value.size() > limit) {
        throw InputError(fmt::format("{} has {} bytes; the limit is {}", name, value.size(), limit));
    }
    if (value.find(':') != std::string_view::npos) {
        throw InputError(
            fmt::format("{} {} has a colon, which separates a stamp's fields", name, quote(value)));
    }
    if (!is_utf8(value) || has_control_character(value)) {
        throw InputError(fmt::format("{} {} has a control character or is not UTF-8", name, quote(value)));
    }
}

std::chrono::year_month_day utc_day(sys_seconds time) {
    return std::chrono::floor<std::chrono::days>(time);
}

/// Today's date and a new random field, as one text: "260301" and 16 symbols of base64.
std::string fresh_stamp_memo(sys_seconds now, std::size_t date_digits) {
    const auto day = utc_day(now);
    const std::chrono::hh_mm_ss time(now - std::chrono::sys_days(day));
    std::string memo = fmt::format("{:02}{:02}{:02}{:02}{:02}{:02}", int{day.year()} % 100,
                                   unsigned{day.month()}, unsigned{day.day()}, time.hours().count(),
                                   time.minutes().count(), time.seconds().count());
    memo.resize(date_digits);
    const Alphabet base64 = Alphabet::named("base64");
    for (const unsigned char byte : secret_bytes(kRandomSymbols)) {
        memo += base64[byte % base64.radix()];
    }
    return memo;
}

bool is_stamp_memo(std::string_view memo, std::size_t date_digits) {
    return memo.size() == date_digits + kRandomSymbols && is_decimal(memo.substr(0, date_digits)) &&
           is_stamp_symbols(memo);
}

/// The moments that a stamp's date can stand for.
struct StampDate {
    sys_seconds first;
    sys_seconds last;
};

/// Reads YY[MM[DD[hh[mm[ss]]]]] in the century that brings it nearest to `now`.
StampDate parse_stamp_date(std::string_view text, sys_seconds now) {
    using namespace std::chrono;
    const auto refuse = [&] {
        return InputError(fmt::format("the stamp's date {} is not a valid YYMMDD[hhmm[ss]]", quote(text)));
    };
    std::array parts{0, 1, 1, 0, 0, 0};
    if (!is_decimal(text) || text.size() % 2 != 0 || text.size() > 2 * parts.size()) {
        throw refuse();
    }
    for (std::size_t i = 0; i < text.size() / 2; ++i) {
        parts[i] = std::stoi(std::string(text.substr(2 * i, 2)));
    }
    const auto [yy, mm, dd, hour, minute, second] = parts;
    const int earliest_year = int{utc_day(now).year()} - 50;
    const year_month_day date = year(earliest_year + (yy + 100 - earliest_year % 100) % 100) / mm / dd;
    if (!date.ok() || hour > 23 || minute > 59 || second > 60) {
        throw refuse();
    }
    const sys_seconds first = sys_days(date) + hours(hour) + minutes(minute) + seconds(second);
    // A date that names only a month or a year still counts as one day, or it would stay fresh for long.
    const std::array<seconds, 6> spans{days(1), days(1), days(1), hours(1), minutes(1), seconds(1)};
    return {first, first + spans[text.size() / 2 - 1] - seconds(1)};
}

/// Drops a mail header's name, and joins its folded lines.
std::string unfold_stamp(std::string_view text) {
    constexpr std::string_view header_name = "x-hashcash:";
    text = trim(text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
    if (lower_case(text.substr(0, header_name.size())) != header_name) {
        return std::string(text);
    }
    std::string stamp;
    for (text.remove_prefix(header_name.size()); !text.empty();) {
        const std::string_view line = text.substr(0, text.find('\n'));
        stamp += trim(line);
        text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
    return stamp;
}

struct Stamp {
    unsigned claimed_bits;
    StampDate date;
    std::string resource;
};

Stamp parse_stamp(const std::string& text, sys_seconds now) {
    if (text.size() > kMaxStampBytes) {
        throw InputError(fmt::format("the stamp has {} bytes; the limit is {}", text.size(), kMaxStampBytes));
    }
    std::vector<std::string> fields(1);
    for (const char symbol : text) {
        if (symbol == ':') {
            fields.emplace_back();
        } else {
            fields.back() += symbol;
        }
    }
    if (fields[0] != "1") {
        throw InputError(fmt::format("{} is not a version 1 stamp, which starts with '1:'", quote(text)));
    }
    if (fields.size() != kStampFields) {
        throw InputError(
            fmt::format("the stamp has {} fields, not the 7 of 1:bits:date:resource:extension:random:counter",
                        fields.size()));
    }
    const std::string& bits = fields[1];
    if (!is_decimal(bits) || bits.size() > 3 || std::stoul(bits) > kMaxStampBits) {
        throw InputError(
            fmt::format("the stamp's bits {} are not a number from 0 to {}", quote(bits), kMaxStampBits));
    }
    if (!is_stamp_symbols(fields[5] + fields[6])) {
        throw InputError("the stamp's random field and counter may hold only A-Z, a-z, 0-9, +, / and =");
    }
    return {static_cast<unsigned>(std::stoul(bits)), parse_stamp_date(fields[2], now), fields[3]};
}

std::string why_stamp_fails(const Stamp& stamp, unsigned zero_bits, const StampDemands& demands,
                            sys_seconds now) {
    if (zero_bits < stamp.claimed_bits) {
        return fmt::format("the stamp claims {}, and its hash has {}",
                           counted(stamp.claimed_bits, "zero bit"), zero_bits);
    }
    if (stamp.claimed_bits < demands.zero_bits) {
        return fmt::format("the stamp is worth the {} that it claims, not the {} that {} demands",
                           counted(stamp.claimed_bits, "bit"), demands.zero_bits, mention("zero-bits"));
    }
    if (demands.resource && lower_case(trim(*demands.resource)) != lower_case(stamp.resource)) {
        return fmt::format("the stamp is for {}, not {}", quote(stamp.resource), quote(*demands.resource));
    }
    if (demands.max_age && now - stamp.date.last > *demands.max_age) {
        return fmt::format("the stamp has expired: its age is {}", format_duration(now - stamp.date.last));
    }
    if (demands.max_age && stamp.date.first - now > kClockGrace) {
        return fmt::format("the stamp is dated {} in the future", format_duration(stamp.date.first - now));
    }
    return {};
}

}  // namespace

Puzzle hashcash_puzzle(const StampOrder& order, sys_seconds now, std::string_view memo) {
    const std::string_view resource = trim(order.resource);
    if (resource.empty()) {
        throw InputError(mention(kInputKey, "the resource") + " is empty");
    }
    check_stamp_field(mention(kInputKey, "the resource"), resource, kMaxResourceBytes);
    check_stamp_field(mention("extension"), order.extension, kMaxExtensionBytes);

    const std::string choices =
        is_stamp_memo(memo, order.date_digits) ? std::string(memo) : fresh_stamp_memo(now, order.date_digits);
    const Bytes prefix =
        fmt::format("1:{}:{}:{}:{}:{}:", order.zero_bits, choices.substr(0, order.date_digits),
                    order.keep_case ? std::string(resource) : lower_case(resource), order.extension,
                    choices.substr(order.date_digits));
    const FreeLength counter{Alphabet::named("base64"), order.counter_length.value_or(kShortestCounter),
                             order.counter_length.value_or(kLongestCounter)};
    Messages messages{HashKind::sha1, {prefix}};
    messages.spaces = fastest_spaces(messages, counter);

    const Target target = Target::leading_zeros(traits(HashKind::sha1).digest_bytes(), order.zero_bits);
    const auto render = [prefix](const Solution& solution) {
        Rendering rendering{prefix + solution.nonce(), nonce_fields(solution.nonce())};
        rendering.fields.push_back({"stamp", rendering.plain});
        return rendering;
    };
    return {Job{messages, target, {}, counter}, render, choices};
}

Verdict verify_stamp(std::string_view text, const StampDemands& demands, sys_seconds now) {
    const std::string unfolded = unfold_stamp(text);
    const Stamp stamp = parse_stamp(unfolded, now);
    const Digest hash = openssl_hash(HashKind::sha1, unfolded);
    return {hash, why_stamp_fails(stamp, hash.leading_zero_bits(), demands, now)};
}

namespace {

std::chrono::sys_seconds current_second() {
    return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

unsigned read_stamp_bits(const Arguments& arguments) {
    return static_cast<unsigned>(arguments.number("zero-bits", 0, kMaxStampBits).value_or(kUsualZeroBits));
}

std::size_t parse_date_width(std::string_view text) {
    text = trim(text);
    if (text != "6" && text != "10" && text != "12") {
        throw InputError(quote(text) + " is not 6 (YYMMDD), 10 (with hhmm) or 12 (with hhmmss)");
    }
    return parse_number(text, 6, 12);
}

Puzzle make_hashcash(const Arguments& arguments, const std::string& memo) {
    StampOrder order{arguments.input("RESOURCE, such as a mail address,")};
    order.zero_bits = read_stamp_bits(arguments);
    order.extension = arguments.text("extension").value_or("");
    order.keep_case = arguments.has("keep-case");
    order.date_digits = arguments.read("date-width", parse_date_width).value_or(order.date_digits);
    order.counter_length = arguments.number("length", 1, kMaxNonceBytes);
    return hashcash_puzzle(order, current_second(), memo);
}

/// A valid stamp may still be stale or meant for somebody else, so its verdict says what was not checked.
Judgement with_unchecked(Judgement judgement, const StampDemands& demands) {
    if (!judgement.valid()) {
        return judgement;
    }
    std::vector<std::string> unchecked;
    std::vector<std::string> flags;
    for (const auto& [name, is_checked] :
         {std::pair{"resource", demands.resource.has_value()}, {"max-age", demands.max_age.has_value()}}) {
        if (!is_checked) {
            unchecked.push_back(fmt::format(R"("{}")", name));
            flags.push_back(mention(name));
        }
    }
    judgement.achievement = counted(judgement.hash.leading_zero_bits(), "zero bit");
    if (!flags.empty()) {
        judgement.achievement += fmt::format("; not checked: {}", fmt::join(flags, ", "));
    }
    judgement.fields.push_back({"unchecked", fmt::format("[{}]", fmt::join(unchecked, ",")), true});
    return judgement;
}

LineJudge stamp_judge(const Arguments& arguments) {
    const StampDemands demands{arguments.text("resource"), read_stamp_bits(arguments),
                               arguments.read("max-age", parse_duration)};
    return [demands](std::string_view stamp) {
        return with_unchecked(verify_stamp(stamp, demands, current_second()), demands);
    };
}

Judgement verify_given_stamp(const Arguments& arguments) {
    const LineJudge judge = stamp_judge(arguments);
    const std::string& stamp = arguments.input("STAMP");
    return naming(mention(kInputKey, "STAMP"), [&] { return judge(stamp); });
}

}  // namespace

PuzzleCommand hashcash_command() {
    return {
        .name = "hashcash",
        .summary = "A hashcash stamp (version 1), the proof of work for e-mail",
        .input = Input{takes::text().called("RESOURCE"),
                       "What the stamp is for, such as a mail address; each gets its own stamp", true},
        .groups =
            {{"Stamp",
              {{"zero-bits", takes::number(), "How many zero bits the stamp's hash starts with (default 20)"},
               {"extension", takes::text(), "Text for the stamp's extension field (default: none)"},
               {"keep-case", takes::nothing(), "Don't put the resource in lower case"},
               {"date-width", takes::one_of({"6", "10", "12"}).called("N"),
                "The date's digits, which end with the day, the minute or the second"},
               {"length", takes::number(),
                "The length of the stamp's last field, its nonce (default: the fastest, 60 or more)"}}}},
        .example = "alice@example.org --zero-bits 22",
        .make = make_hashcash,
        .search_each_input = true,
        .verify_input = Input{takes::text().called("STAMP"), "The stamp, or a whole X-Hashcash mail header"},
        .verify_groups = {{"Demands (the resource and the age are checked only if given)",
                           {{"resource", takes::text(), "The stamp is for S; capitals don't matter"},
                            {"zero-bits", takes::number(),
                             "The stamp claims at least N zero bits (default 20)"},
                            {"max-age", takes::duration(), "The stamp is no older than this, such as 28d"}}}},
        .verify_example =
            "--resource alice@example.org --zero-bits 20 "
            "1:20:261225:alice@example.org::4LPM+M4uRO6yZ4AX:0tus",
        .verify = verify_given_stamp,
        .make_line_judge = stamp_judge,
        .common = {"zero-bits", "resource"}};
}

}  // namespace noncegrid
