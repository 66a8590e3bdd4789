// noncegrid verify
#include <algorithm>

#include "search/run_options.hpp"
#include "search/verification.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/log.hpp"
#include "tools/cli/output.hpp"

namespace noncegrid::cli {
namespace {

/// `line` is the result's place in the file of --each, or 0.
std::string verdict_record(const Judgement& judgement, std::uint64_t line) {
    Record record;
    record.json("type", "\"verdict\"");
    if (line != 0) {
        record.json("line", std::to_string(line));
    }
    record.flag("valid", judgement.valid());
    for (const Field& field : judgement.fields) {
        field.is_json ? record.json(field.name, field.value) : record.text(field.name, field.value);
    }
    record.json("hash", '"' + judgement.hash.hex() + '"')
        .json("zero_bits", std::to_string(judgement.hash.leading_zero_bits()));
    // The JSON library would take longer over a reason than OpenSSL does over the hash.
    const std::string& reason = judgement.reason;
    const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
    return (std::all_of(reason.begin(), reason.end(), is_plain) ? record.json("reason", '"' + reason + '"')
                                                                : record.text("reason", reason))
        .line();
}

void append_verdict(std::string& lines, const Judgement& judgement, std::uint64_t line, bool as_json) {
    if (as_json) {
        lines += verdict_record(judgement, line);
        return;
    }
    lines.append(judgement.valid() ? "valid\t" : "invalid\t").append(judgement.hash.hex()).append(1, '\t');
    lines.append(judgement.valid() ? judgement.achievement : printable(judgement.reason)).append(1, '\n');
}

int run_verify(const PuzzleCommand& command, const Arguments& arguments) {
    const bool as_json = arguments.has("json");
    std::string lines;
    if (!arguments.has("each")) {
        const Judgement judgement = verify_result(command, arguments);
        append_verdict(lines, judgement, 0, as_json);
        print(lines);
        return judgement.valid() ? 0 : 1;
    }
    const auto collect = [&](std::uint64_t line, const Judgement& judgement) {
        append_verdict(lines, judgement, line, as_json);
    };
    const auto flush = [&] {
        print_in_bulk(lines);
        lines.clear();
    };
    return verify_each(command, arguments, {collect, flush}) ? 0 : 1;
}

}  // namespace

Command verify_command() {
    return {.name = "verify",
            .summary = "Check a result with code that the search does not use, and say why it fails",
            .example = "noncegrid verify text --prefix abc --nonce 1010 --zero-bits 10",
            .groups = {config_options()},
            .subcommands = verify_subcommands({config_options(), output_options()}, run_verify)};
}

}  // namespace noncegrid::cli
