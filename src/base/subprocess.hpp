// Runs another program from a list of arguments, without a shell.
#pragma once

#include <string>
#include <vector>

#include "base/bytes.hpp"

namespace noncegrid {

struct ProgramResult {
    /// The exit status, or 128 plus the signal that ended the program.
    int status = 0;
    Bytes output;
    Bytes errors;
};

/// Looks for `arguments[0]` on the PATH, and waits for it to end. A program is cut off once `output` is
/// longer than `output_limit`. Throws ResourceError if it can't be started.
ProgramResult run_program(std::vector<std::string> arguments, ByteView input, std::size_t output_limit);

}  // namespace noncegrid
