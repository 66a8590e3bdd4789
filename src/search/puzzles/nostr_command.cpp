// The options of the `nostr` puzzle.
#include "base/files.hpp"
#include "puzzles/nostr.hpp"
#include "search/puzzle_command.hpp"

namespace noncegrid {
namespace {

constexpr const char* kSignatureNotice = "the id and its proof of work are checked; the signature is not";

unsigned read_event_bits(const Arguments& arguments) {
    return static_cast<unsigned>(arguments.number("zero-bits", 0, kMaxEventBits).value_or(0));
}

/// Calls `use` with the event's text and --zero-bits, and names the file in any complaint.
template <class Use>
auto with_event(const Arguments& arguments, Use use) {
    const unsigned zero_bits = read_event_bits(arguments);
    const std::string path = arguments.input("FILE, an event in JSON,");
    const std::string json = read_text_file(path, kMaxEventFileBytes);
    return naming(file_name(path), [&] { return use(json, zero_bits, arguments.notify); });
}

Puzzle make_nostr(const Arguments& arguments, const std::string& /*memo*/) {
    if (arguments.has("best")) {
        throw InputError(
            "--best: an event is worth only the target that it commits to in its nonce tag, so a lucky id "
            "adds nothing; search with a higher --zero-bits each time instead");
    }
    arguments.require("zero-bits");
    return with_event(arguments, nostr_puzzle);
}

Verdict verify_given_event(const Arguments& arguments) {
    Verdict verdict = with_event(arguments, verify_event);
    arguments.notify(Severity::info, kSignatureNotice);
    return verdict;
}

LineJudge event_judge(const Arguments& arguments) {
    arguments.notify(Severity::info, kSignatureNotice);
    return [zero_bits = read_event_bits(arguments), notify = arguments.notify](std::string_view json) {
        return verify_event(json, zero_bits, notify);
    };
}

}  // namespace

PuzzleCommand nostr_command() {
    return {
        .name = "nostr",
        .summary = "Proof of work for a Nostr event (NIP-13), without its signature",
        .input = {"FILE", "The unsigned event in JSON; - is stdin"},
        .groups = {{"Target",
                    {{"zero-bits", "N", "The event's id starts with N zero bits, and its nonce tag says so"},
                     {"best", "",
                      "Not for Nostr: an event is worth only the bits that its nonce tag names"}}}},
        .example = "note.json --zero-bits 24",
        .make = make_nostr,
        .verify_input = {"FILE", "The event in JSON; - is stdin. Its signature is not checked"},
        .verify_groups = {{"Target",
                           {{"zero-bits", "N", "The event's nonce tag names at least N zero bits"}}}},
        .verify_example = "mined.json --zero-bits 24",
        .verify = verify_given_event,
        .make_line_judge = event_judge};
}

}  // namespace noncegrid
