// A fixture that runs the executable as a user would: from a shell, in an empty folder.
#pragma once

#include <gmock/gmock.h>

#include "base/subprocess.hpp"
#include "tests/support/temporary_folder.hpp"

namespace noncegrid::test {

class InShell : public testing::Test {
protected:
    /// The script finds `noncegrid` on its PATH, and the source tree in $SOURCE.
    ProgramResult shell(const std::string& script) const {
        return run_program({"bash", "-c", R"(cd "$1" && PATH="${2%/*}:$PATH" SOURCE="$3" && eval "$4")",
                            "bash", folder_.path(), NONCEGRID_BINARY, NONCEGRID_SOURCE, script},
                           {}, 1 << 24);
    }

    void write(const std::string& name, ByteView content) const { replace_file(folder_ / name, content); }
    Bytes read(const std::string& name) const { return read_file(folder_ / name, 1 << 24); }

    TemporaryFolder folder_;
};

}  // namespace noncegrid::test
