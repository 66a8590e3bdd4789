// Ethereum's addresses and init code, as people write and store them. The parsers throw InputError.
#pragma once

#include <string>
#include <string_view>

#include "base/bytes.hpp"

namespace noncegrid {

inline constexpr std::size_t kAddressBytes = 20;
/// The size of a salt, of a hash, and of any number in a contract's call.
inline constexpr std::size_t kEthereumWordBytes = 32;
inline constexpr std::size_t kMaxInitCodeFileBytes = 16 << 20;

/// `0x` and the digits, with the capitals that EIP-55 uses as a checksum.
std::string format_ethereum_address(ByteView address);

/// An address in mixed case must have the right checksum.
Bytes parse_ethereum_address(std::string_view text);

/// Exactly 32 bytes: tools differ on which end of a shorter value they pad.
Bytes parse_ethereum_word(std::string_view text);

/// Hex digits in the case in which they were given, without white space or `0x`. They may hold `?`.
std::string_view digits_as_written(std::string_view text);

/// Reads hex. If the code still has a placeholder for a library's address, the error names it.
Bytes parse_init_code(std::string_view text);

/// The same, or the JSON artifact that Foundry or Hardhat writes for a contract. An artifact is refused if it
/// is not the whole init code: if the constructor takes arguments, or a library is not linked.
Bytes parse_init_code_file(std::string_view text);

}  // namespace noncegrid
