// A chain on disk, one block a line. It is read as a stream, so it may have any length.
#pragma once

#include <optional>
#include <string>

#include "base/files.hpp"
#include "base/notice.hpp"
#include "mining/chain.hpp"

namespace noncegrid::mining {

inline constexpr std::size_t kMaxChainLineBytes = 4096;

struct ChainReading {
    /// The blocks before the first bad one.
    Chain chain;
    /// Why the next block is bad; empty if none is.
    std::string fault;
    /// The last line that was read, from 1.
    std::uint64_t line = 0;
    /// If the fault is a last line that was only partly written: that line's offset in the file.
    std::optional<std::uint64_t> torn_at;
};

/// Checks every block of a file, or of stdin for "-". `notify` hears of each change of the difficulty rule.
/// Throws InputError if the file can't be read, or has a later format.
ChainReading read_chain(const std::string& path, const Notify& notify);

/// A chain file that is being added to. It is locked until the object or the process ends.
class ChainFile {
public:
    /// Creates the file if there is none, and drops a last line that was only partly written. Throws
    /// InputError, and changes nothing, if the file is in use or holds a bad block.
    ChainFile(const std::string& path, const Notify& notify);

    /// The chain that it held when it was opened.
    const Chain& found() const { return found_; }
    /// Returns once the block is on the disk. Throws ResourceError, and then has added nothing.
    void append(const ChainBlock& block);

private:
    std::string name_;
    FileDescriptor file_;
    Chain found_;
};

}  // namespace noncegrid::mining
