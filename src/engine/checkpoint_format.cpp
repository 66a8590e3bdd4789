#include "engine/checkpoint_format.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "engine/spaces_json.hpp"
#include "verify/hasher.hpp"

namespace noncegrid {
namespace {

constexpr std::string_view kCheckpointMagic = "noncegrid-checkpoint ";
constexpr std::uint64_t kCheckpointVersion = 1;
constexpr int kDeepestCheckpoint = 16;
/// Far more JSON objects than a real checkpoint has. The parser's time grows with the square of their number.
constexpr std::size_t kMostObjects = 4096;

std::string message_digest(const Messages& messages) {
    Bytes all;
    const auto append = [&](const Bytes& part) { (all += little_endian(part.size(), 8)) += part; };
    std::for_each(messages.prefixes.begin(), messages.prefixes.end(), append);
    append(messages.suffix);
    for (const Link& link : messages.chain) {
        append(link.before);
        append(little_endian(link.offset, 8) + little_endian(link.length, 8));
        append(link.after);
    }
    return openssl_hash(HashKind::sha256, all).hex();
}

std::string checkpoint_header(ByteView body) {
    return fmt::format("{}{} {}\n", kCheckpointMagic, kCheckpointVersion,
                       openssl_hash(HashKind::sha256, body).hex());
}

Index index_from(const nlohmann::json& decimal) {
    return parse_index(decimal.get_ref<const std::string&>());
}

Hit hit_from(const nlohmann::json& pair) {
    if (!pair.at(0).is_number_unsigned() || pair.at(0).get<std::uint64_t>() >= kMaxMessages) {
        throw InputError("it is damaged: a solution names a message that does not exist");
    }
    return {index_from(pair.at(1)), pair.at(0).get<MessageId>()};
}

/// Each solution goes to `solutions` as soon as it is read: a tree of them all would take ten times the
/// memory.
nlohmann::json parse_body(ByteView body, std::vector<Hit>& solutions) {
    using Event = nlohmann::json::parse_event_t;
    bool in_solutions = false;
    std::size_t objects = 0;
    return nlohmann::json::parse(body, [&](int depth, Event event, const nlohmann::json& parsed) {
        if (depth > kDeepestCheckpoint || (event == Event::object_start && ++objects > kMostObjects)) {
            throw InputError("it is damaged: its JSON is nested too deeply, or has too many objects");
        }
        if (depth == 1 && event == Event::key) {
            in_solutions = parsed == "solutions";
        }
        const bool is_solution = in_solutions && depth == 2 && event == Event::array_end;
        if (is_solution) {
            solutions.push_back(hit_from(parsed));
        }
        return !is_solution;
    });
}

void read_state(const nlohmann::json& checkpoint, SavedState& state) {
    if (!checkpoint.at("search").is_object() || !checkpoint.at("memo").is_string() ||
        !checkpoint.at("layout").is_array() || checkpoint.at("solutions") != nlohmann::json::array()) {
        throw InputError("it is damaged: a part is malformed");
    }
    state.hashes = index_from(checkpoint.at("hashes"));
    state.coverage_in_doubt = checkpoint.value("coverage_in_doubt", false);
    for (const auto& cohort : checkpoint.at("covered")) {
        state.covered.emplace_back();
        for (const auto& range : cohort) {
            state.covered.back().push_back({index_from(range.at(0)), index_from(range.at(1))});
        }
    }
    if (checkpoint.contains("nearest")) {
        const Bytes hash = parse_hex(checkpoint.value("nearest_hash", ""));
        if (hash.size() > Digest::kMaxBytes) {
            throw InputError("it is damaged: its best hash is too long");
        }
        state.nearest = {hit_from(checkpoint.at("nearest")), parse_hex(checkpoint.value("nearest_nonce", "")),
                         Digest(hash)};
    }
}

}  // namespace

nlohmann::json describe_search(const Request& request) {
    const Job& job = *request.job;
    const Filter& filter = job.target.implied_filter();
    nlohmann::json target{{"mask", filter.mask.hex()},
                          {"value", filter.value.hex()},
                          {"reversed", job.view.reversed},
                          {"best", request.goal.order == Goal::Order::records}};
    if (job.target.threshold()) {
        target["at_most"] = job.target.threshold()->hex();
    }
    if (!job.target.letter_case().empty()) {
        target["letter_case"] = job.target.letter_case();
    }
    // With --any, a solved message is dropped even from ranges below its solution. Those count as covered, so
    // a search for the lowest solutions must not resume from them.
    if (job.messages.prefixes.size() > 1 && request.goal.order == Goal::Order::any) {
        target["any"] = true;
    }
    const auto& free = job.free_length;
    return {{"message", message_digest(job.messages)},
            {"hash", traits(job.messages.hash).name},
            {"target", target},
            {"nonce space", free ? nlohmann::json{{"alphabet", to_hex(free->alphabet.symbols())},
                                                  {"shortest", free->shortest},
                                                  {"longest", free->longest}}
                                 : spaces_to_json(job.messages.spaces)},
            {"range",
             {{"first", to_decimal(request.shard.range().first)},
              {"last", to_decimal(request.shard.range().last)}}},
            {"shard", {request.shard.choice().part, request.shard.choice().parts}}};
}

Bytes encode_checkpoint(const std::string& description, const SavedState& state) {
    // The JSON is written by hand, in place of the description's closing brace. A JSON tree of a million
    // solutions would take ten times the memory, and delay the exit after Ctrl-C.
    std::string body = description.substr(0, description.size() - 1);
    const auto out = std::back_inserter(body);
    const auto list = [&](const auto& items, const auto& write) {
        body += '[';
        for (const auto& item : items) {
            body += &item == items.data() ? "" : ",";
            write(item);
        }
        body += ']';
    };
    const auto write_hit = [&](const Hit& hit) {
        std::array<char, 64> text{};
        const char* end = fmt::format_to(text.data(), FMT_COMPILE(R"([{},"{}"])"), hit.message, hit.index);
        body.append(text.data(), end - text.data());
    };
    const auto write_range = [&](const Range& range) {
        fmt::format_to(out, R"(["{}","{}"])", range.first, range.last);
    };
    fmt::format_to(out, R"(,"hashes":"{}","covered":)", state.hashes);
    list(state.covered, [&](const std::vector<Range>& ranges) { list(ranges, write_range); });
    if (state.nearest) {
        body += R"(,"nearest":)";
        write_hit(state.nearest->hit);
        fmt::format_to(out, R"(,"nearest_nonce":"{}","nearest_hash":"{}")", to_hex(state.nearest->nonce),
                       state.nearest->hash.hex());
    }
    if (state.coverage_in_doubt) {
        body += R"(,"coverage_in_doubt":true)";
    }
    body += R"(,"solutions":)";
    list(state.solutions, write_hit);
    body += "}\n";
    return checkpoint_header(body) + body;
}

StoredSearch decode_checkpoint(ByteView file) {
    if (!file.starts_with(kCheckpointMagic)) {
        throw InputError("it is not a noncegrid checkpoint");
    }
    const ByteView rest = file.substr(kCheckpointMagic.size());
    const ByteView version = rest.substr(0, rest.find_first_not_of("0123456789"));
    if (!version.empty() && parse_unbounded(version).value_or(kMaxIndex) > kCheckpointVersion) {
        throw InputError(fmt::format("its format {} is newer than this noncegrid reads ({})", quote(version),
                                     kCheckpointVersion));
    }
    const ByteView body = file.substr(file.find('\n') + 1);
    if (!file.starts_with(checkpoint_header(body))) {
        throw InputError("it is damaged: its checksum is wrong");
    }
    try {
        StoredSearch stored;
        stored.description = std::make_shared<nlohmann::json>(parse_body(body, stored.state.solutions));
        read_state(*stored.description, stored.state);
        return stored;
    } catch (const nlohmann::json::exception& error) {
        throw InputError("it is damaged: " + printable(ByteView(error.what()).substr(0, 200)));
    }
}

}  // namespace noncegrid
