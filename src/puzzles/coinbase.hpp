// The coinbase: a Bitcoin block's first transaction, which spends nothing and pays the miner.
#pragma once

#include <cstdint>
#include <vector>

#include "base/bytes.hpp"

namespace noncegrid {

/// Bitcoin Core's limit for a script that can be spent.
inline constexpr std::size_t kMaxOutputScriptBytes = 10000;

/// Computed by OpenSSL. The bytes are in the order that blocks store, which is the reverse of how they print.
Bytes double_sha256(ByteView bytes);

/// A count or a length, as transactions and blocks write it: 252 is fc, and 253 is fd fd 00.
Bytes compact_size(std::uint32_t size);

/// The script operation that pushes `data`, of at most 255 bytes.
Bytes script_push(ByteView data);

struct Coinbase {
    struct Output {
        std::uint64_t satoshis;
        Bytes script;
    };

    /// Where `script` starts in `bytes()`: after the version, the count of inputs, the (unused) output that
    /// the input spends, and the script's length.
    static constexpr std::size_t kScriptOffset = 4 + 1 + 36 + 1;

    /// The input's script: 2 to 100 bytes that nobody runs.
    Bytes script;
    std::vector<Output> outputs;
    std::uint32_t sequence = 0xffffffff;
    std::uint32_t lock_time = 0;

    /// The transaction without SegWit data. Its id is the double SHA-256 of these bytes.
    Bytes bytes() const;
};

}  // namespace noncegrid
