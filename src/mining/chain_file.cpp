#include "mining/chain_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "mining/line_splitter.hpp"

namespace noncegrid::mining {
namespace {

void judge_chain_line(ChainReading& reading, std::optional<std::string_view> line, const Notify& notify) {
    if (!reading.fault.empty()) {
        return;
    }
    if (++reading.line == 1 && line && line->starts_with(kByteOrderMark)) {
        line->remove_prefix(kByteOrderMark.size());
    }
    try {
        if (!line) {
            throw InputError(
                fmt::format("its line is longer than the limit of {} bytes", kMaxChainLineBytes));
        }
        if (reading.line == 1 && line->substr(0, 4).find('\0') != std::string_view::npos) {
            throw UnreadableChain("it is UTF-16, or not text at all; a chain file is UTF-8");
        }
        if (trim(*line).empty()) {
            return;
        }
        if (trim(*line).find('\r') != std::string_view::npos) {
            throw InputError("its line holds a bare CR; lines must end in LF or CRLF");
        }
        if (!is_utf8(*line)) {
            throw InputError("its line is not UTF-8");
        }
        const ChainBlock block = parse_chain_line(*line);
        const DifficultyRule before = reading.chain.length() > 0 ? reading.chain.tip()->rule() : block.rule();
        reading.chain.add(block);
        if (block.rule() != before) {
            notify(Severity::warning, fmt::format("block {} changes the difficulty rule from {} to {}",
                                                  block.height, before.describe(), block.rule().describe()));
        }
    } catch (const UnreadableChain&) {
        throw;
    } catch (const InputError& fault) {
        reading.fault = fault.what();
    }
}

ChainReading read_chain_from(const FileDescriptor& file, const Notify& notify) {
    ChainReading reading;
    LineSplitter lines(kMaxChainLineBytes);
    std::uint64_t size = 0;
    Bytes chunk(1 << 16, '\0');
    for (ssize_t count = -1; count != 0 && reading.fault.empty();) {
        count = read(file.get(), chunk.data(), chunk.size());
        if (count < 0 && errno != EINTR) {
            throw InputError("can't read it: " + errno_text());
        }
        const ByteView fresh(chunk.data(), std::max<ssize_t>(count, 0));
        size += fresh.size();
        lines.feed(fresh, [&](auto line) { judge_chain_line(reading, line, notify); });
    }
    const std::string_view rest = lines.unfinished();
    if (!reading.fault.empty() || rest.empty()) {
        return reading;
    }
    judge_chain_line(reading, rest, notify);
    if (!reading.fault.empty() && is_unfinished_chain_line(rest, reading.chain.length())) {
        reading.fault = "its line is cut short, as by a power cut; 'noncegrid mine' drops it and goes on";
        reading.torn_at = size - rest.size();
    }
    return reading;
}

}  // namespace

ChainReading read_chain(const std::string& path, const Notify& notify) {
    const FileDescriptor file = open_input(path);
    return naming(file_name(path), [&] { return read_chain_from(file, notify); });
}

ChainFile::ChainFile(const std::string& path, const Notify& notify) : name_(printable(path)) {
    if (path == "-" || (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path))) {
        throw InputError("a chain is kept in an ordinary file");
    }
    file_ = FileDescriptor(open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!file_ || flock(file_.get(), LOCK_EX | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK) {
            throw InputError("it is in use by another miner");
        }
        throw ResourceError(fmt::format("can't open {}: {}", name_, errno_text()));
    }
    ChainReading reading = read_chain_from(file_, [](Severity, const std::string&) {});
    if (reading.torn_at) {
        if (ftruncate(file_.get(), static_cast<off_t>(*reading.torn_at)) != 0) {
            throw ResourceError(fmt::format("can't write {}: {}", name_, errno_text()));
        }
        notify(Severity::warning,
               fmt::format("{}: line {} was cut short, and is dropped", name_, reading.line));
    } else if (!reading.fault.empty()) {
        throw InputError(fmt::format("block {}, on line {}, is bad: {}", reading.chain.length(), reading.line,
                                     reading.fault));
    }
    found_ = std::move(reading.chain);
    // Syncing the folder makes a new file outlast a power cut. Not every file system can.
    const auto folder = std::filesystem::absolute(path).parent_path();
    if (const FileDescriptor handle(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)); handle) {
        fsync(handle.get());
    }
}

void ChainFile::append(const ChainBlock& block) {
    // An editor may have left the last line without its end.
    const off_t size = lseek(file_.get(), 0, SEEK_END);
    char last = '\n';
    const bool lacks_end = size > 0 && pread(file_.get(), &last, 1, size - 1) == 1 && last != '\n';
    const std::string line = (lacks_end ? "\n" : "") + chain_line(block) + "\n";
    // A short write sets no errno. On an ordinary file it means that the disk is full.
    errno = ENOSPC;
    if (write(file_.get(), line.data(), line.size()) != std::ssize(line) || fdatasync(file_.get()) != 0) {
        const std::string cause = errno_text();
        const bool undone = ftruncate(file_.get(), size) == 0;
        throw ResourceError(fmt::format("can't write {}: {}{}", name_, cause,
                                        undone ? "" : "; its last line may be cut short"));
    }
}

}  // namespace noncegrid::mining
