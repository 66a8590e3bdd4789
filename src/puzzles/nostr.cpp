// The id is the SHA-256 of the text below. The nonce tag comes last, so that the fewest blocks follow it.
//
//   [0,"pubkey",created_at,kind,[other tags,["nonce","1DDDDDDDDDDDDDDDDDD","bits"]],"content"]
//
// The leading 1 keeps the nonce at one width without leading zeros, so one kernel serves the whole search.
#include "puzzles/nostr.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "base/numbers.hpp"
#include "puzzles/puzzle_command.hpp"

namespace noncegrid {
namespace {

using Tag = std::vector<std::string>;

/// JavaScript rounds a larger number, and would compute another id.
constexpr std::uint64_t kLargestSafeInteger = (std::uint64_t{1} << 53) - 1;
/// In seconds this is past the year 5000; in milliseconds it is 1973.
constexpr std::uint64_t kLikelyMilliseconds = 100'000'000'000;
constexpr std::uint64_t kLargestKind = 65535;
constexpr std::size_t kPubkeyDigits = 64;
/// The nonce's digits after its leading 1. With 18 it stays below 2^63; with 13 it lasts a GPU some minutes.
constexpr std::size_t kMostNonceDigits = 18;
constexpr std::size_t kFewestNonceDigits = 13;
/// With 2^6 times the expected number of nonces, one event in e^64 has no solution.
constexpr double kSpareNonceBits = 6;

struct NostrEvent {
    std::string pubkey;
    std::uint64_t created_at = 0;
    std::uint64_t kind = 0;
    std::vector<Tag> tags;
    std::string content;
};

Json parse_event_object(std::string_view json) {
    if (trim(json).empty()) {
        throw InputError("the input is empty; an event is a JSON object");
    }
    Json object = parse_json(json);
    if (!object.is_object()) {
        throw InputError(fmt::format("an event is one JSON object; this is of type {}", object.type_name()));
    }
    return object;
}

const Json& event_member(const Json& object, const char* name) {
    if (!object.contains(name)) {
        throw InputError(fmt::format("the event has no \"{}\"", name));
    }
    return object[name];
}

std::string event_string(const Json& object, const char* name) {
    const Json& value = event_member(object, name);
    if (!value.is_string()) {
        throw InputError(fmt::format("\"{}\" must be a string, not {}", name, quote(value.dump())));
    }
    return value.get<std::string>();
}

/// 1.0 and 1e3 are whole numbers too, as they are to JavaScript.
std::uint64_t event_number(const Json& object, const char* name, std::uint64_t most) {
    const Json& value = event_member(object, name);
    const double number = value.is_number() ? value.get<double>() : -1;
    if (number < 0 || number > static_cast<double>(most) || number != std::floor(number)) {
        throw InputError(fmt::format("\"{}\" must be a whole number from 0 to {}, not {}", name, most,
                                     quote(value.dump())));
    }
    return static_cast<std::uint64_t>(number);
}

std::string event_pubkey(const Json& object) {
    const std::string given = event_string(object, "pubkey");
    // The value is not shown: it may be a private key, pasted by mistake.
    if (given.starts_with("npub1") || given.starts_with("nsec1")) {
        throw InputError("\"pubkey\" must be the public key in hex, not an npub or nsec");
    }
    std::string digits = naming("\"pubkey\"", [&] { return hex_digits(given); });
    if (digits.size() != kPubkeyDigits) {
        throw InputError(fmt::format("\"pubkey\" must have 64 hex digits, not {}", digits.size()));
    }
    return digits;
}

std::vector<Tag> event_tags(const Json& object) {
    const Json& given = event_member(object, "tags");
    if (!given.is_array()) {
        throw InputError(fmt::format("\"tags\" must be an array, not {}", quote(given.dump())));
    }
    std::vector<Tag> tags;
    for (const Json& tag : given) {
        const auto is_string = [](const Json& item) { return item.is_string(); };
        if (!tag.is_array() || !std::all_of(tag.begin(), tag.end(), is_string)) {
            throw InputError(fmt::format("tag {} must be an array of strings, not {}", tags.size() + 1,
                                         quote(tag.dump())));
        }
        tags.push_back(tag.get<Tag>());
    }
    return tags;
}

/// NIP-01 has short escapes for five control characters, and wants the others raw. JSON.stringify escapes
/// those too, so implementations disagree on the id of an event that has one.
bool has_disputed_control(const std::string& text) {
    return std::any_of(text.begin(), text.end(), [](char c) {
        return static_cast<unsigned char>(c) < 0x20 &&
               std::string_view("\n\r\t\b\f").find(c) == std::string::npos;
    });
}

NostrEvent read_event(const Json& object, const Notify& notify) {
    NostrEvent event{event_pubkey(object), event_number(object, "created_at", kLargestSafeInteger),
                     event_number(object, "kind", kLargestKind), event_tags(object),
                     event_string(object, "content")};
    const auto is_disputed = [](const Tag& tag) {
        return std::any_of(tag.begin(), tag.end(), has_disputed_control);
    };
    if (has_disputed_control(event.content) ||
        std::any_of(event.tags.begin(), event.tags.end(), is_disputed)) {
        notify(
            Severity::warning,
            "the event has a control character, hashed as \\u00xx as nostr-tools does; NIP-01 wants it raw, "
            "so some relays may compute another id");
    }
    return event;
}

/// nlohmann escapes the same characters as JSON.stringify, and in the same way.
std::string serialise_event(const NostrEvent& event) {
    return Json::array({0, event.pubkey, event.created_at, event.kind, event.tags, event.content}).dump();
}

bool is_nonce_tag(const Tag& tag) {
    return !tag.empty() && tag[0] == "nonce";
}

/// The longest nonce among those that need the fewest blocks hashed for each try. If the text has 123 bytes
/// with 18 digits, 14 are taken: 119 bytes just fit in two blocks. A hard target may need more digits.
std::size_t nonce_digits(std::size_t prefix_bytes, std::size_t suffix_bytes, unsigned zero_bits) {
    const HashTraits hash = traits(HashKind::sha256);
    // The last digits change with every try, so hashing starts again at the block where they begin.
    constexpr std::size_t y_digits = 3;
    const auto blocks = [&](std::size_t digits) {
        const std::size_t end = prefix_bytes + digits;
        return hash.padded_blocks(end + suffix_bytes) - (end - y_digits) / hash.block_bytes();
    };
    const auto needed = static_cast<std::size_t>(std::ceil((zero_bits + kSpareNonceBits) * std::log10(2.0)));
    std::size_t best = kMostNonceDigits;
    for (std::size_t digits = best; digits >= std::max(needed, kFewestNonceDigits); --digits) {
        best = blocks(digits) < blocks(best) ? digits : best;
    }
    return best;
}

/// The lowest target that a nonce tag commits to: a miner who names several has promised no more.
std::optional<unsigned> committed_bits(const NostrEvent& event) {
    std::optional<unsigned> lowest;
    for (const Tag& tag : event.tags) {
        if (!is_nonce_tag(tag) || tag.size() < 3) {
            continue;
        }
        const char* const end = tag[2].data() + tag[2].size();
        unsigned bits = 0;
        const auto read = std::from_chars(tag[2].data(), end, bits);
        if (read.ec != std::errc() || read.ptr != end) {
            throw InputError(fmt::format("the nonce tag's target {} is not a number of bits", quote(tag[2])));
        }
        lowest = std::min(bits, lowest.value_or(bits));
    }
    return lowest;
}

std::string why_event_fails(const Json& object, const NostrEvent& event, const Digest& id,
                            unsigned zero_bits) {
    if (event_string(object, "pubkey") != event.pubkey) {
        return "the pubkey is not in plain lower-case hex, as NIP-01 demands";
    }
    if (!object.contains("id")) {
        return "the event has no id";
    }
    if (const std::string given = event_string(object, "id"); given != id.hex()) {
        return fmt::format("the event's id {} is not the hash of its fields", quote(given));
    }
    const std::optional<unsigned> committed = committed_bits(event);
    if (committed && id.leading_zero_bits() < *committed) {
        return fmt::format("the event commits to {}, and its id has {}", counted(*committed, "zero bit"),
                           id.leading_zero_bits());
    }
    if (committed.value_or(0) >= zero_bits) {
        return {};
    }
    return fmt::format(
        "{}, not the {} that {} demands",
        committed ? fmt::format("the event is worth the {} that it commits to", counted(*committed, "bit"))
                  : "the event has no nonce tag that commits to a target, so it is worth 0 bits",
        zero_bits, mention("zero-bits"));
}

}  // namespace

Puzzle nostr_puzzle(std::string_view json, unsigned zero_bits, const Notify& notify) {
    Json object = parse_event_object(json);
    NostrEvent event = read_event(object, notify);
    if (event.created_at >= kLikelyMilliseconds) {
        throw InputError(
            fmt::format("\"created_at\" looks like milliseconds, but relays read it as seconds; write {}",
                        event.created_at / 1000));
    }
    std::erase_if(event.tags, is_nonce_tag);
    event.tags.push_back({"nonce", "1", std::to_string(zero_bits)});

    const std::string text = serialise_event(event);
    const Bytes suffix = fmt::format(R"(","{}"]],{}])", zero_bits, Json(event.content).dump());
    const Bytes prefix = text.substr(0, text.size() - suffix.size());
    const std::size_t digits = nonce_digits(prefix.size(), suffix.size(), zero_bits);
    Messages messages{HashKind::sha256, {prefix}, suffix};
    messages.spaces = fastest_spaces(messages, {Alphabet::named("digits"), digits, digits});
    messages.validate();

    object.erase("sig");
    object["pubkey"] = event.pubkey;
    object["created_at"] = event.created_at;
    object["kind"] = event.kind;
    object["tags"] = event.tags;
    const auto render = [object](const Solution& solution) {
        const std::string nonce = "1" + solution.nonce();
        Json mined = object;
        mined["tags"].back()[1] = nonce;
        mined["id"] = solution.hash().hex();
        Rendering rendering{mined.dump(), nonce_fields(nonce)};
        rendering.fields.push_back({"event", rendering.plain, true});
        return rendering;
    };
    return {Job{messages, Target::leading_zeros(traits(HashKind::sha256).digest_bytes(), zero_bits)}, render};
}

Verdict verify_event(std::string_view json, unsigned zero_bits, const Notify& notify) {
    const Json object = parse_event_object(json);
    const NostrEvent event = read_event(object, notify);
    const Digest id = openssl_hash(HashKind::sha256, serialise_event(event));
    return {id, why_event_fails(object, event, id, zero_bits)};
}

namespace {

constexpr const char* kSignatureNotice = "the id and its proof of work are checked; the signature is not";

unsigned read_event_bits(const Arguments& arguments) {
    return static_cast<unsigned>(arguments.number("zero-bits", 0, kMaxEventBits).value_or(kUsualZeroBits));
}

/// Calls `use` with the event's text and --zero-bits, and names the file in any complaint.
template <class Use>
auto with_event(const Arguments& arguments, Use use) {
    const unsigned zero_bits = read_event_bits(arguments);
    const std::string& given = arguments.input("FILE, an event in JSON,");
    const std::string json = arguments.text_file(kInputKey, given, kMaxEventFileBytes);
    return naming(
        mention(kInputKey, arguments.given_whole.contains(kInputKey) ? "the event" : file_name(given)),
        [&] { return use(json, zero_bits, arguments.notify); });
}

Puzzle make_nostr(const Arguments& arguments, const std::string& /*memo*/) {
    if (arguments.has("best")) {
        throw InputError(
            mention("best") +
            ": an event is worth only the target that it commits to in its nonce tag, so a lucky id "
            "adds nothing; search with a higher " +
            mention("zero-bits") + " each time instead");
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
    return {.name = "nostr",
            .summary = "Proof of work for a Nostr event (NIP-13), without its signature",
            .input = Input{takes::file(), "The unsigned event in JSON"},
            .groups = {{"Target",
                        {{"zero-bits", takes::number(),
                          "The event's id starts with N zero bits, and its nonce tag says so"},
                         {"best", takes::nothing(),
                          "Not for Nostr: an event is worth only the bits that its nonce tag names"}}}},
            .example = "note.json --zero-bits 24",
            .make = make_nostr,
            .verify_input = Input{takes::file(), "The event in JSON. Its signature is not checked"},
            .verify_groups = {{"Target",
                               {{"zero-bits", takes::number(),
                                 "The event's nonce tag names at least N zero bits (default 20)"}}}},
            .verify_example = "mined.json --zero-bits 24",
            .verify = verify_given_event,
            .make_line_judge = event_judge,
            .common = {"zero-bits"}};
}

}  // namespace noncegrid
