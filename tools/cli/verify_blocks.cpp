// noncegrid verify chain, and what verify header says of a header's fields.
#include <fmt/chrono.h>
#include <fmt/core.h>

#include "experiments/mining_report.hpp"
#include "mining/chain_file.hpp"
#include "mining/difficulty.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/log.hpp"
#include "tools/cli/output.hpp"

namespace noncegrid::cli {
namespace {

int verify_chain(const Arguments& arguments) {
    const mining::ChainReading reading = mining::read_chain(arguments.input("FILE, the chain,"), log);
    const mining::Chain& chain = reading.chain;
    const std::string fault =
        chain.length() == 0 && reading.fault.empty() ? "the file holds no block" : reading.fault;
    const std::uint64_t line = std::max<std::uint64_t>(reading.line, 1);
    const std::string tip = fault.empty() ? printed_hash(chain.tip()->hash) : "";
    if (arguments.has("json")) {
        Record record("verdict");
        record.flag("valid", fault.empty())
            .json("height", std::to_string(chain.length() - (fault.empty() ? 1 : 0)));
        if (fault.empty()) {
            record.text("hash", tip).number("expected_hashes", chain.total_work());
        } else {
            record.json("line", std::to_string(line));
        }
        print(record.text("reason", fault).line());
    } else if (fault.empty()) {
        print(fmt::format("valid\t{}\t{}, worth about {} tries\n", tip, counted(chain.length(), "block"),
                          amount_in_words(chain.total_work())));
    } else {
        print(fmt::format("invalid\tblock {}, on line {}\t{}\n", chain.length(), line, printable(fault)));
    }
    return fault.empty() ? 0 : 1;
}

void explain_header(const BlockHeader& header) {
    const auto row = [](std::string_view name, const std::string& value, std::string_view meaning) {
        tell(fmt::format("  {:<13}{}", name, value));
        tell(fmt::format("  {:<13}{}", "", meaning));
    };
    row("version", fmt::format("{:#010x}", header.version), "the rules that the block follows");
    row("previous", printed_hash(header.previous),
        header.previous == BlockHeader().previous
            ? "the hash of the block before: none, so this is a chain's first"
            : "the hash of the block before");
    row("merkle root", printed_hash(header.merkle_root),
        "one hash that seals all of the block's transactions");
    row("time", std::to_string(header.time),
        fmt::format("seconds since 1970: {:%F %T} UTC", fmt::gmtime(std::time_t{header.time})));
    try {
        const Digest target = expand_compact_bits(header.bits);
        row("bits", fmt::format("{:08x}", header.bits),
            fmt::format("the target in short form: difficulty {}",
                        amount_in_words(mining::difficulty_of(target))));
        row("target", target.hex(),
            fmt::format("the highest hash that wins: about 1 in {} do",
                        amount_in_words(mining::expected_hashes(target))));
    } catch (const InputError&) {
        row("bits", fmt::format("{:08x}", header.bits), "the target in short form, but not a valid one");
    }
    row("nonce", std::to_string(header.nonce),
        "the number that the miner varied until the hash was low enough");
}

}  // namespace

Command verify_with_blocks_command() {
    Command verify = verify_command();
    for (Command& command : verify.subcommands) {
        if (command.name == "header") {
            command.run = [run = command.run](const Arguments& arguments) {
                const int status = run(arguments);
                if (!arguments.has("json") && !arguments.inputs.empty()) {
                    explain_header(BlockHeader::from_bytes(parse_header(arguments.inputs[0])));
                }
                return status;
            };
        }
    }
    verify.subcommands.push_back({.name = "chain",
                                  .summary = "Every block of a file from 'noncegrid mine --chain'",
                                  .example = "noncegrid verify chain chain.jsonl",
                                  .input = {"FILE", "The chain, one block a line; - is stdin"},
                                  .groups = {output_options()},
                                  .run = verify_chain});
    return verify;
}

}  // namespace noncegrid::cli
