// Hashes each line of a file on several threads, in order and in bounded memory.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/notice.hpp"
#include "batch/batch_hasher.hpp"

namespace noncegrid {

/// Each thread holds a few MiB, and with this many the output is the limit.
inline constexpr unsigned kMaxLineThreads = 16;

struct LineHashing {
    /// "-" is stdin.
    std::string path = "-";
    bool hex = false;
    unsigned threads = 1;
    BatchHasherFactory make_hasher;
    /// Gets whole lines of hex, from one thread at a time.
    std::function<void(std::string_view)> write;
    /// Hears of the first line with invisible bytes.
    Notify notify = [](Severity, const std::string&) {};
};

/// A bad line is an InputError that names it, thrown once the digests of all lines before it are written.
void hash_lines(const LineHashing& task);

}  // namespace noncegrid
