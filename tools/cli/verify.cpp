// noncegrid verify
#include <fmt/core.h>

#include "search/run_options.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/log.hpp"
#include "tools/cli/output.hpp"

namespace noncegrid::cli {
namespace {

int print_verdict(const Verdict& verdict, bool as_json) {
    if (as_json) {
        Record record("verdict");
        record.flag("valid", verdict.valid())
            .text("hash", verdict.hash.hex())
            .number("zero_bits", verdict.hash.leading_zero_bits());
        print(record.text("reason", verdict.reason).line());
    } else {
        print(fmt::format("{}\t{}\t{}\n", verdict.valid() ? "valid" : "invalid", verdict.hash.hex(),
                          verdict.valid() ? fmt::format("{} zero bits", verdict.hash.leading_zero_bits())
                                          : printable(verdict.reason)));
    }
    return verdict.valid() ? 0 : 1;
}

}  // namespace

Command verify_command() {
    Command verify{.name = "verify",
                   .summary = "Check a result with OpenSSL alone, and say why it fails",
                   .example = "noncegrid verify text --prefix abc --nonce 1010 --zero-bits 10",
                   .groups = {config_options()}};
    for (const PuzzleCommand& puzzle : puzzle_commands()) {
        Command command{puzzle.name, puzzle.summary,
                        "noncegrid verify " + puzzle.name + " " + puzzle.verify_example, puzzle.verify_input,
                        puzzle.verify_groups};
        command.groups.insert(command.groups.end(), {config_options(), output_options()});
        command.run = [judge = puzzle.verify](const Arguments& arguments) {
            return print_verdict(judge(arguments), arguments.has("json"));
        };
        verify.subcommands.push_back(std::move(command));
    }
    return verify;
}

}  // namespace noncegrid::cli
