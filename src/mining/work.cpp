#include "mining/work.hpp"

#include <algorithm>
#include <bit>

namespace noncegrid::mining {
namespace {

/// The shortest script that pushes `height`, as BIP 34 demands. 0 to 16 have opcodes of their own: 13 is 5d,
/// but 17 is 01 11.
Bytes height_push(std::uint32_t height) {
    if (height <= 16) {
        return little_endian(height == 0 ? 0 : 0x50 + height, 1);
    }
    // The top bit of the last byte is a sign, so 128 takes two bytes: 02 80 00.
    return script_push(little_endian(height, std::bit_width(height) / 8 + 1));
}

}  // namespace

Bytes Work::merkle_root(ByteView extranonce) const {
    Bytes root = double_sha256(coinbase(extranonce));
    for (const Bytes& branch : branches) {
        root = double_sha256(root.append(branch));
    }
    return root;
}

std::uint32_t later_time(std::uint32_t time, std::uint32_t seconds) {
    return time + std::min(seconds, ~time);
}

std::vector<Bytes> merkle_branches(std::vector<Bytes> ids) {
    // Each pass goes one level up the tree. `ids` holds that level's hashes, except the first, which depends
    // on the coinbase. A last hash without a partner is paired with itself.
    std::vector<Bytes> branches;
    while (!ids.empty()) {
        branches.push_back(ids[0]);
        std::vector<Bytes> above;
        for (std::size_t i = 1; i < ids.size(); i += 2) {
            above.push_back(double_sha256(ids[i] + ids[std::min(i + 1, ids.size() - 1)]));
        }
        ids = std::move(above);
    }
    return branches;
}

void set_coinbase(Work& work, std::uint32_t height, ByteView message, std::vector<Coinbase::Output> outputs) {
    const Bytes start = height_push(height) + script_push(Bytes(kOwnExtranonceBytes, '\0'));
    // BIP 54 makes each coinbase unique by its lock time, which counts only if the sequence is not final.
    const Bytes coinbase = Coinbase{.script = message.empty() ? start : start + script_push(message),
                                    .outputs = std::move(outputs),
                                    .sequence = 0xfffffffe,
                                    .lock_time = height == 0 ? 0 : height - 1}
                               .bytes();
    // The coinbase is cut around the extranonce, which is the last 8 bytes of `start`:
    //
    //   version, input | height, 08 | extranonce | message | sequence, outputs, lock time
    //   <--------- front --------->                <--------------- back --------------->
    const std::size_t back = Coinbase::kScriptOffset + start.size();
    work.coinbase_front = coinbase.substr(0, back - kOwnExtranonceBytes);
    work.extranonce_bytes = kOwnExtranonceBytes;
    work.coinbase_back = coinbase.substr(back);
}

}  // namespace noncegrid::mining
