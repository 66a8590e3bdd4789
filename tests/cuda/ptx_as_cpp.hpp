// Lets the host's compiler run generated PTX.
#pragma once

#include <string>

namespace noncegrid::test {

/// `source`, with each generated `asm` statement rewritten as calls to the functions of host_ptx.hpp:
/// "add.u32 r5, %2, 0x10;" becomes "ptx::add_u32(r[5], operand2, 0x10);".
std::string ptx_as_cpp(const std::string& source);

}  // namespace noncegrid::test
