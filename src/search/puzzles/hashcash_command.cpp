// The options of the `hashcash` puzzle.
#include "puzzles/hashcash.hpp"
#include "search/puzzle_command.hpp"

namespace noncegrid {
namespace {

std::chrono::sys_seconds current_second() {
    return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

std::optional<unsigned> read_stamp_bits(const Arguments& arguments) {
    const auto bits = arguments.number("zero-bits", 0, kMaxStampBits);
    return bits ? std::optional(static_cast<unsigned>(*bits)) : std::nullopt;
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
    order.zero_bits = read_stamp_bits(arguments).value_or(order.zero_bits);
    order.extension = arguments.text("extension").value_or("");
    order.keep_case = arguments.has("keep-case");
    order.date_digits = arguments.read("date-width", parse_date_width).value_or(order.date_digits);
    order.counter_length = arguments.number("length", 1, kMaxNonceBytes);
    return hashcash_puzzle(order, current_second(), memo);
}

LineJudge stamp_judge(const Arguments& arguments) {
    const StampDemands demands{arguments.text("resource"), read_stamp_bits(arguments),
                               arguments.read("max-age", parse_duration)};
    return [demands](std::string_view stamp) { return verify_stamp(stamp, demands, current_second()); };
}

Judgement verify_given_stamp(const Arguments& arguments) {
    return stamp_judge(arguments)(arguments.input("STAMP"));
}

}  // namespace

PuzzleCommand hashcash_command() {
    return {
        .name = "hashcash",
        .summary = "A hashcash stamp (version 1), the proof of work for e-mail",
        .input = {"RESOURCE", "What the stamp is for, such as a mail address; each gets its own stamp", true},
        .groups =
            {{"Stamp",
              {{"zero-bits", "N", "How many zero bits the stamp's hash starts with (default 20)"},
               {"extension", "S", "Text for the stamp's extension field (default: none)"},
               {"keep-case", "", "Don't put the resource in lower case"},
               {"date-width", "N", "The date's digits: 6 (the default), 10 with minutes, or 12 with seconds"},
               {"length", "N",
                "The length of the stamp's last field, its nonce (default: the fastest, 60 or more)"}}}},
        .example = "alice@example.org --zero-bits 22",
        .make = make_hashcash,
        .search_each_input = true,
        .verify_input = {"STAMP", "The stamp, or a whole X-Hashcash mail header"},
        .verify_groups = {{"Demands (each is checked only if given)",
                           {{"resource", "S", "The stamp is for S; capitals don't matter"},
                            {"zero-bits", "N", "The stamp claims at least N zero bits"},
                            {"max-age", "DURATION", "The stamp is no older than this, such as 28d"}}}},
        .verify_example =
            "--resource alice@example.org --zero-bits 20 "
            "1:20:261225:alice@example.org::4LPM+M4uRO6yZ4AX:0tus",
        .verify = verify_given_stamp,
        .make_line_judge = stamp_judge};
}

}  // namespace noncegrid
