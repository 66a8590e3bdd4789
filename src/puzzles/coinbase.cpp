#include "puzzles/coinbase.hpp"

#include "verify/hasher.hpp"

namespace noncegrid {

Bytes double_sha256(ByteView bytes) {
    return Bytes(openssl_hash(HashKind::sha256d, bytes).bytes());
}

Bytes compact_size(std::uint32_t size) {
    return size < 0xfd      ? little_endian(size, 1)
           : size <= 0xffff ? "\xfd" + little_endian(size, 2)
                            : "\xfe" + little_endian(size, 4);
}

Bytes script_push(ByteView data) {
    constexpr std::uint8_t op_push_data_1 = 0x4c;
    const Bytes opcode = data.size() < op_push_data_1 ? Bytes() : little_endian(op_push_data_1, 1);
    return opcode + little_endian(data.size(), 1) + Bytes(data);
}

Bytes Coinbase::bytes() const {
    const auto count = [](const auto& items) {
        return compact_size(static_cast<std::uint32_t>(items.size()));
    };
    const Bytes version = little_endian(1, 4);
    const Bytes no_outpoint = Bytes(32, '\0') + little_endian(0xffffffff, 4);
    Bytes transaction = version + compact_size(1) + no_outpoint + count(script) + script +
                        little_endian(sequence, 4) + count(outputs);
    for (const Output& output : outputs) {
        transaction += little_endian(output.satoshis, 8) + count(output.script) + output.script;
    }
    return transaction + little_endian(lock_time, 4);
}

}  // namespace noncegrid
