#include "tools/cli/mine_options.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <cstdlib>

#include "mining/chain_feed.hpp"
#include "mining/difficulty.hpp"
#include "mining/node_feed.hpp"
#include "mining/pool_feed.hpp"

namespace noncegrid::cli {
namespace {

/// Refuses the options of another kind of mining, such as --shares without a pool. Ignoring them would hide
/// the user's mistake.
void refuse_foreign_options(const Arguments& arguments, MiningFor whom) {
    const auto only_for = [&](bool fits, std::string_view where, std::initializer_list<const char*> names) {
        for (const char* name : names) {
            if (!fits && arguments.has(name)) {
                throw InputError(fmt::format("--{} is for {}", name, where));
            }
        }
    };
    only_for(whom == MiningFor::own_chain, "a chain of noncegrid's own, without --url",
             {"block-time", "zero-bits", "bits", "chain"});
    only_for(whom != MiningFor::own_chain, "a node or a pool, and needs --url",
             {"user", "password", "timeout"});
    only_for(whom == MiningFor::node, "a node: --url http://HOST:PORT",
             {"coinbase-addr", "coinbase-script", "cookie"});
    only_for(whom == MiningFor::pool, "a pool: --url stratum+tcp://HOST:PORT",
             {"shares", "suggest-difficulty"});
    only_for(whom != MiningFor::pool, "a chain or a node; a pool makes its own blocks, and counts --shares",
             {"blocks", "message", "report"});
}

std::string parse_coinbase_message(const std::string& text) {
    if (text.size() > mining::kMaxCoinbaseMessageBytes) {
        throw InputError(
            fmt::format("it has {} bytes; the limit is {}, which is all that a block has room for",
                        text.size(), mining::kMaxCoinbaseMessageBytes));
    }
    if (!is_utf8(text)) {
        throw InputError("it is not UTF-8");
    }
    return text;
}

std::optional<mining::DifficultyRule> read_difficulty_rule(const Arguments& arguments) {
    using mining::DifficultyRule;
    arguments.allow_one_of({"block-time", "zero-bits", "bits"});
    if (const auto zeros = arguments.number("zero-bits", 0, 255)) {
        return DifficultyRule{.fixed_bits = mining::compact_bits_for_zeros(static_cast<unsigned>(*zeros))};
    }
    if (arguments.has("bits")) {
        return arguments.read("bits", [](const std::string& text) {
            const DifficultyRule rule{.fixed_bits = parse_compact_bits(text)};
            expand_compact_bits(rule.fixed_bits);
            return rule;
        });
    }
    return arguments.read("block-time", [](const std::string& text) {
        const Seconds time = parse_duration(text);
        if (time < Seconds(0.001)) {
            throw InputError("the shortest is 1ms");
        }
        return DifficultyRule{.block_time = mining::Microseconds(std::llround(time.count() * 1e6))};
    });
}

void choose_own_chain(MiningChoice& choice, const Arguments& arguments, const std::string& message) {
    const auto asked = read_difficulty_rule(arguments);
    mining::ChainOptions options{message, asked.value_or(mining::kDefaultRule), choice.version_mask};
    if (const auto path = arguments.text("chain")) {
        options.file = naming("--chain " + printable(*path),
                              [&] { return std::make_shared<mining::ChainFile>(*path, arguments.notify); });
        if (const mining::ChainBlock* tip = options.file->found().tip()) {
            choice.earlier_blocks = tip->height + 1;
            options.rule = asked.value_or(tip->rule());
            if (options.rule != tip->rule()) {
                arguments.notify(Severity::warning,
                                 fmt::format("the chain's difficulty rule changes from {} to {}",
                                             tip->rule().describe(), options.rule.describe()));
            }
        }
    }
    choice.rule = options.rule;
    choice.feed = mining::chain_feed(std::move(options));
}

mining::Address read_payout(const Arguments& arguments) {
    arguments.allow_one_of({"coinbase-addr", "coinbase-script"});
    if (auto address = arguments.read("coinbase-addr", mining::parse_address)) {
        return std::move(*address);
    }
    auto script = arguments.read("coinbase-script", parse_hex);
    if (!script) {
        throw InputError("--coinbase-addr or --coinbase-script is required: it says who gets the reward");
    }
    if (script->empty() || script->size() > kMaxOutputScriptBytes) {
        throw InputError(fmt::format("--coinbase-script: a script has 1 to {} bytes", kMaxOutputScriptBytes));
    }
    return {std::move(*script)};
}

double parse_pool_difficulty(const std::string& text) {
    const std::string_view digits = trim(text);
    double difficulty = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), difficulty);
    if (error != std::errc() || end != digits.data() + digits.size() || !std::isfinite(difficulty) ||
        difficulty <= 0) {
        throw InputError(quote(text) + " is not a number above zero, such as 0.01 or 512");
    }
    return difficulty;
}

mining::Server read_server(const Arguments& arguments, const mining::Url& url) {
    const char* const from_environment = std::getenv("NONCEGRID_PASSWORD");
    mining::Server server{
        url, arguments.text("user").value_or(""),
        arguments.text("password").value_or(from_environment != nullptr ? from_environment : "")};
    if (url.scheme != mining::Url::Scheme::http && !(is_utf8(server.user) && is_utf8(server.password))) {
        throw InputError("a pool's --user and --password must be UTF-8");
    }
    server.timeout = arguments.read("timeout", parse_duration).value_or(server.timeout);
    return server;
}

}  // namespace

std::vector<OptionGroup> mining_options() {
    return {
        {"When to stop (default: never)",
         {{"blocks", "N", "After N blocks are accepted"},
          {"shares", "N", "After a pool has accepted N shares (its easier blocks)"},
          {"time-limit", "DURATION", "After 30s, 5m, 2h or 7d"}}},
        {"Blocks",
         {{"message", "S", "Text to store in each block, of up to 84 bytes (default: mined by noncegrid)"},
          {"roll-version", "",
           "Vary spare bits of each block's version as well as its nonce, which is faster (BIP 320)"},
          {"report", "FILE", "Write an HTML page with plots of the run"}}},
        {"A chain of its own (without --url)",
         {{"block-time", "DURATION",
           "Adjust the difficulty so that a block takes about this long (default 1s)", "rule"},
          {"zero-bits", "N", "A fixed difficulty instead: each hash starts with N zero bits", "rule"},
          {"bits", "HEX", "A fixed difficulty as Bitcoin writes it: 1e00ffff is 24 zero bits", "rule"},
          {"chain", "FILE",
           "Save the blocks in FILE, after any that it has; 'noncegrid verify chain FILE' checks them"}}},
        {"A Bitcoin node or a mining pool",
         {{.name = "url",
           .value_name = "URL",
           .help = "A node's http://HOST:PORT ('bitcoind -regtest' is at http://127.0.0.1:18443), or a "
                   "pool's stratum+tcp://HOST:PORT or stratum+ssl://HOST:PORT",
           .short_name = 'o'},
          {.name = "user",
           .value_name = "S",
           .help = "The user name at the node or the pool",
           .short_name = 'u'},
          {.name = "password",
           .value_name = "S",
           .help = "Its password; set NONCEGRID_PASSWORD instead to hide it from other users",
           .short_name = 'p'},
          {"timeout", "DURATION", "Connect again if the server is silent for this long (default 3m)"},
          {"cookie", "FILE",
           "The node's login file, instead of a user and a password: for example ~/.bitcoin/regtest/.cookie"},
          {"coinbase-addr", "ADDRESS", "For a node: the Bitcoin address that gets each block's reward",
           "payout"},
          {"coinbase-script", "HEX",
           "A Bitcoin script to pay instead; for a test, 51 lets anyone take the reward", "payout"},
          {"suggest-difficulty", "N",
           "Ask the pool for shares of this difficulty; at 1, a share takes about 4 billion tries"},
          {"ca-file", "FILE", "For stratum+ssl://, trust these certificates instead of the system's"}}}};
}

MiningChoice read_mining_choice(const Arguments& arguments) {
    using Scheme = mining::Url::Scheme;
    const auto url = arguments.read("url", mining::parse_url);
    MiningChoice choice{.whom = !url                          ? MiningFor::own_chain
                                : url->scheme == Scheme::http ? MiningFor::node
                                                              : MiningFor::pool,
                        .version_mask = arguments.has("roll-version") ? kBip320Mask : 0};
    refuse_foreign_options(arguments, choice.whom);
    if (arguments.has("ca-file") && (!url || url->scheme != Scheme::stratum_tls)) {
        throw InputError("--ca-file is for a pool with TLS: --url stratum+ssl://HOST:PORT");
    }
    const std::string message =
        arguments.read("message", parse_coinbase_message).value_or("mined by noncegrid");
    if (!url) {
        choose_own_chain(choice, arguments, message);
    } else if (choice.whom == MiningFor::node) {
        arguments.allow_one_of({"cookie", "user"});
        arguments.allow_one_of({"cookie", "password"});
        if (arguments.text("cookie") == "-") {
            throw InputError("--cookie can't be stdin, since it is read anew for each call");
        }
        choice.feed = mining::node_feed({read_server(arguments, *url), arguments.text("cookie").value_or(""),
                                         read_payout(arguments), message, choice.version_mask});
    } else {
        arguments.require("user");
        choice.feed = mining::pool_feed({read_server(arguments, *url), arguments.text("ca-file").value_or(""),
                                         choice.version_mask,
                                         arguments.read("suggest-difficulty", parse_pool_difficulty)});
    }
    return choice;
}

}  // namespace noncegrid::cli
