#include "mining/work.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace noncegrid::mining {
namespace {

/// A slice then lasts seconds even on several GPUs, and its time stays near the clock's.
constexpr std::uint64_t kSliceSeconds = 60;
constexpr std::size_t kWorksRemembered = 1024;

/// The shortest script that pushes `height`, as BIP 34 demands.
Bytes height_push(std::uint32_t height) {
    if (height <= 16) {
        return little_endian(height == 0 ? 0 : 0x50 + height, 1);
    }
    // The top bit of the last byte is a sign, so 128 takes two bytes.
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
    // At each level of the tree, `ids` holds all but the first hash, which depends on the coinbase.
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
    const std::size_t back = Coinbase::kScriptOffset + start.size();
    work.coinbase_front = coinbase.substr(0, back - kOwnExtranonceBytes);
    work.extranonce_bytes = kOwnExtranonceBytes;
    work.coinbase_back = coinbase.substr(back);
}

Slicer::Cursor& Slicer::cursor_for(const Work& work) {
    const Bytes key = work.header.previous + work.merkle_root(Bytes(work.extranonce_bytes, '\0'));
    const auto [found, is_new] = cursors_.try_emplace(key, Cursor{.extranonce = slices_});
    if (is_new) {
        oldest_first_.push_back(key);
    }
    if (oldest_first_.size() > kWorksRemembered) {
        cursors_.erase(oldest_first_.front());
        oldest_first_.pop_front();
    }
    return found->second;
}

std::optional<Slice> Slicer::next(const Work& work) {
    Cursor& cursor = cursor_for(work);
    const std::size_t counted_bytes = std::min<std::size_t>(work.extranonce_bytes, 8);
    if (counted_bytes < 8 && cursor.taken_in_round >> 8 * counted_bytes != 0) {
        cursor.taken_in_round = 0;
        cursor.earliest_time = cursor.first_unused_time;
    }
    const std::uint64_t first = std::max<std::uint64_t>(work.header.time, cursor.earliest_time);
    if (first > work.latest_time) {
        return std::nullopt;
    }
    const std::uint64_t seconds = std::min(kSliceSeconds, work.latest_time - first + 1);
    cursor.first_unused_time = std::max(cursor.first_unused_time, first + seconds);
    ++cursor.taken_in_round;
    ++slices_;

    Slice slice{little_endian(cursor.extranonce++, counted_bytes), work.header,
                static_cast<std::uint32_t>(seconds)};
    slice.extranonce.resize(work.extranonce_bytes, '\0');
    slice.first.merkle_root = work.merkle_root(slice.extranonce);
    slice.first.time = static_cast<std::uint32_t>(first);
    return slice;
}

Find checked_find(const Work& work, const Slice& slice, ByteView header) {
    const BlockHeader found = BlockHeader::from_bytes(header);
    BlockHeader rebuilt = work.header;
    rebuilt.version = (rebuilt.version & ~work.version_mask) | (found.version & work.version_mask);
    rebuilt.merkle_root = work.merkle_root(slice.extranonce);
    rebuilt.time = std::clamp(found.time, work.header.time, work.latest_time);
    rebuilt.nonce = found.nonce;
    const Digest hash = kReversed.of(Digest(double_sha256(header)));
    if (rebuilt.bytes() != header || hash > work.target) {
        throw Error("this header does not solve its work, so it was not sent: " + to_hex(header));
    }
    return {found, slice.extranonce, work.coinbase(slice.extranonce), hash, work.target};
}

}  // namespace noncegrid::mining
