#include "tests/fuzz/mining_parsers.hpp"

#include <algorithm>

#include "mining/address.hpp"
#include "mining/block_template.hpp"
#include "mining/chain.hpp"
#include "mining/json_fields.hpp"
#include "mining/line_splitter.hpp"
#include "mining/slicer.hpp"
#include "mining/stratum.hpp"

namespace noncegrid {
namespace {

/// Checks that `work` can be sliced, and makes a find of its first header by letting every hash win.
mining::Find first_find(mining::Work work) {
    const mining::Slice slice = mining::Slicer(0).next(work).value();
    require(slice.seconds > 0 && slice.extranonce.size() == work.extranonce_bytes);
    require(Target::at_most(work.target).probability() > 0);
    work.target = Digest::filled(32, 0xff);
    return mining::checked_find(work, slice, slice.first.bytes());
}

void require_safe(const std::string& text) {
    require(is_utf8(text) && text.find("hunter2") == std::string::npos);
    require(std::none_of(text.begin(), text.end(), [](unsigned char byte) { return byte < ' '; }));
}

}  // namespace

void fuzz_pool_lines(ByteView stream) {
    std::optional<mining::Work> work;
    mining::Stratum stratum(
        {.server = {.url = {.host = "pool"}, .password = "hunter2"}, .version_mask = kBip320Mask},
        {[&](std::optional<mining::Work> next) { work = std::move(next); },
         [](const mining::Result& result) { require_safe(result.reason + " " + result.job); },
         [](Severity, const std::string& text) { require_safe(text); }},
        [](std::string_view line) {
            require(line.find('\n') == ByteView::npos && mining::Json::accept(line));
        });
    stratum.open();
    try {
        mining::LineSplitter(1000).feed(stream, [&](auto line) {
            stratum.receive(line);
            if (const auto fresh = std::exchange(work, std::nullopt)) {
                fresh->deliver(first_find(*fresh));
            }
        });
    } catch (const ResourceError& refusal) {
        require_safe(refusal.what());
    }
}

void fuzz_block_template(ByteView json) {
    try {
        const mining::BlockTemplate block =
            mining::parse_block_template(mining::parse_json_object(json), "main");
        require(block.block(first_find(block.work("Q", "message"))).ends_with(block.transactions));
    } catch (const mining::UnminableTemplate&) {
        // Not passed on to the check of error texts: it may quote the node, and only the feed makes that safe
        // to show.
    }
}

void fuzz_chain_line(ByteView line) {
    const mining::ChainBlock block = mining::parse_chain_line(line);
    require(mining::chain_line(mining::parse_chain_line(mining::chain_line(block))) ==
            mining::chain_line(block));
    mining::Chain chain;
    chain.add(block);
    // The fuzzer can't mine a block. But `took_us` is not sealed by its own block, so it can vary that in a
    // seed, and the next block's bits depend on it.
    require(chain.draft({}, mining::kDefaultRule, 0).work().target.count_ones() > 0);
}

void fuzz_address(ByteView text) {
    const mining::Address address = mining::parse_address(text);
    require(address.script.size() >= 4 && address.script.size() <= 42 && !address.networks.empty());
}

void fuzz_url(ByteView text) {
    const mining::Url url = mining::parse_url(text);
    require(mining::parse_url("http://" + url.place() + url.path).place() == url.place());
}

}  // namespace noncegrid
