#include "mining/block_template.hpp"

#include <algorithm>

#include "mining/json_fields.hpp"

namespace noncegrid::mining {
namespace {

constexpr std::size_t kMaxBlockBytes = 4'000'000;
constexpr std::size_t kMaxTransactions = 100'000;
constexpr std::size_t kMaxTemplateNames = 100;
constexpr std::uint32_t kTestnetEasiestBits = 0x1d00ffff;

bool lists(const JsonField& list, std::initializer_list<std::string_view> names) {
    const std::vector<JsonField> items = list.items(kMaxTemplateNames);
    return std::any_of(items.begin(), items.end(), [&](const JsonField& item) {
        return std::find(names.begin(), names.end(), item.text(100)) != names.end();
    });
}

/// A signet's challenge is a script that each block must satisfy. One that just pushes a true value needs no
/// signature: OP_1 to OP_16, or a single push of 2 to 75 bytes.
bool needs_no_signature(ByteView challenge) {
    const auto opcode = static_cast<std::uint8_t>(challenge[0]);
    return challenge.size() == 1 ? opcode >= 0x51 && opcode <= 0x60
                                 : opcode == challenge.size() - 1 && opcode >= 2 && opcode <= 75;
}

void require_minable(const JsonField& fields) {
    for (const JsonField& rule :
         fields["rules"] ? fields["rules"].items(kMaxTemplateNames) : std::vector<JsonField>()) {
        // A leading ! says that a miner who does not know the rule would make invalid blocks.
        if (const std::string& name = rule.text(100);
            name.starts_with('!') && name != "!segwit" && name != "!signet") {
            throw UnminableTemplate("it demands the rule " + name.substr(1) +
                                    ", which noncegrid does not know");
        }
    }
    if (fields["signet_challenge"] &&
        !needs_no_signature(fields["signet_challenge"].hex(1, kMaxOutputScriptBytes))) {
        throw UnminableTemplate(
            "its signet's blocks need a signature; run Bitcoin Core's contrib/signet/miner with "
            "--grind-cmd='noncegrid grind'");
    }
}

void read_times(BlockTemplate& block, const JsonField& fields, std::string_view network) {
    const std::uint64_t now = fields["curtime"].number32();
    block.header.time =
        std::max(fields["curtime"].number32(), fields["mintime"] ? fields["mintime"].number32() : 0);
    const std::uint64_t latest = std::min<std::uint64_t>(
        now + kMostSecondsAhead, fields["maxtime"] ? fields["maxtime"].number32() : ~0U);
    if (block.header.time > latest) {
        throw InputError("its 'mintime' and 'maxtime' leave no time that a block could have");
    }
    // On testnet, a block whose time is over 20 minutes after its parent's must have the easiest bits.
    // Advancing the time could cross that line, so it is safe only if the bits are the easiest already.
    const bool bits_depend_on_time = network != "main" && network != "signet" && network != "regtest" &&
                                     block.header.bits != kTestnetEasiestBits;
    const bool may_roll =
        !bits_depend_on_time && fields["mutable"] && lists(fields["mutable"], {"time", "time/increment"});
    block.latest_time = may_roll ? static_cast<std::uint32_t>(latest) : block.header.time;
}

void read_transactions(BlockTemplate& block, const JsonField& fields) {
    std::vector<Bytes> ids;
    for (const JsonField& transaction : fields["transactions"].items(kMaxTransactions)) {
        const Bytes data = transaction["data"].hex(1, kMaxBlockBytes);
        // The merkle root is built from ids, which leave out the witness. So an id differs from the hash of
        // the whole transaction only if that has a witness. A node from before segwit gives no ids.
        const Bytes whole_hash = double_sha256(data);
        ids.push_back(transaction["txid"] ? transaction["txid"].printed_hash() : whole_hash);
        if (ids.back() != whole_hash && block.witness_commitment.empty()) {
            throw InputError("it has a segwit transaction, but 'default_witness_commitment' is missing");
        }
        block.transactions += data;
        if (block.transactions.size() > kMaxBlockBytes) {
            throw InputError("its transactions are over the limit of 4,000,000 bytes");
        }
    }
    block.transaction_count = static_cast<std::uint32_t>(ids.size());
    block.branches = merkle_branches(std::move(ids));
}

}  // namespace

BlockTemplate parse_block_template(const Json& result, std::string_view network) {
    const JsonField fields(result, "result");
    require_minable(fields);
    BlockTemplate block{.height = static_cast<std::uint32_t>(fields["height"].number(kMaxHeight)),
                        .header = {.version = fields["version"].number32(),
                                   .previous = fields["previousblockhash"].printed_hash(),
                                   .bits = fields["bits"].hex32()},
                        .coinbase_value = fields["coinbasevalue"].number(~std::uint64_t{0} >> 1)};
    block.target = naming("'bits'", [&] { return expand_compact_bits(block.header.bits); });
    if (const JsonField commitment = fields["default_witness_commitment"]) {
        block.witness_commitment = commitment.hex(38, kMaxOutputScriptBytes);
        block.coinbase_has_witness = !fields["rules"] || lists(fields["rules"], {"segwit", "!segwit"});
    }
    if (fields["longpollid"]) {
        block.long_poll_id = fields["longpollid"].text(1000);
    }
    read_times(block, fields, network);
    read_transactions(block, fields);
    return block;
}

Work BlockTemplate::work(ByteView payout_script, ByteView message) const {
    Work work{.header = header,
              .latest_time = latest_time,
              .branches = branches,
              .target = target,
              .wanted = Work::Wanted::first_found};
    std::vector<Coinbase::Output> outputs{{coinbase_value, Bytes(payout_script)}};
    if (!witness_commitment.empty()) {
        outputs.push_back({0, witness_commitment});
    }
    set_coinbase(work, height, message, std::move(outputs));
    return work;
}

Bytes BlockTemplate::block(const Find& find) const {
    Bytes coinbase = find.coinbase;
    if (coinbase_has_witness) {
        // BIP 144: a marker and a flag follow the version, and the witness, one item of 32 zero bytes, comes
        // before the lock time.
        coinbase.insert(coinbase.size() - 4, compact_size(1) + compact_size(32) + Bytes(32, '\0'));
        coinbase.insert(4, Bytes("\0\1", 2));
    }
    return find.header.bytes() + compact_size(transaction_count + 1) + coinbase + transactions;
}

}  // namespace noncegrid::mining
