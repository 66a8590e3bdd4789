// Hashes each line of a file on several threads, in order and in bounded memory.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/notice.hpp"
#include "batch/batch_hasher.hpp"

namespace noncegrid {

/// More threads would not help, since with this many, writing the output is the limit. Each holds a few MiB.
inline constexpr unsigned kMaxLineThreads = 16;

struct LineHashing {
    /// "-" is stdin.
    std::string path = "-";
    /// Whether each line spells its message in hex.
    bool hex = false;
    unsigned threads = 1;
    BatchHasherFactory make_hasher;
    /// Gets whole lines of hex, from one thread at a time.
    std::function<void(std::string_view)> write;
    /// Gets a warning for the first line that has invisible bytes.
    Notify notify = [](Severity, const std::string&) {};
};

/// A bad line is an InputError that names it, thrown once the digests of all lines before it are written.
void hash_lines(const LineHashing& task);

}  // namespace noncegrid
