#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <system_error>

#include "base/error.hpp"

namespace noncegrid {
namespace {

std::string from_utf16(ByteView saved, const char* encoding) {
    iconv_t opened = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(opened) == -1) {
        throw InputError("this system can't read UTF-16; save the file as UTF-8");
    }
    const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
    std::string text(2 * saved.size(), '\0');
    char* in = const_cast<char*>(saved.data());
    char* out = text.data();
    std::size_t in_left = saved.size();
    std::size_t out_left = text.size();
    const bool failed =
        iconv(converter.get(), &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1);
    text.resize(text.size() - out_left);
    if (failed) {
        throw InputError(
            fmt::format("line {} is not valid UTF-16", std::count(text.begin(), text.end(), '\n') + 1));
    }
    return text;
}

bool write_all(int descriptor, ByteView content) {
    while (!content.empty()) {
        const ssize_t written = write(descriptor, content.data(), content.size());
        if (written < 0 && errno != EINTR) {
            return false;
        }
        content.remove_prefix(std::max<ssize_t>(written, 0));
    }
    return true;
}

}  // namespace

std::string file_name(const std::string& path) {
    return path == "-" ? "stdin" : printable(path);
}

FileDescriptor::~FileDescriptor() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
}

std::string errno_text() {
    return std::generic_category().message(errno);
}

Bytes read_file(const std::string& path, std::size_t limit) {
    const FileDescriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
    Bytes content;
    Bytes chunk(1 << 16, '\0');
    for (ssize_t count = -1; count != 0;) {
        count = file ? read(file.get(), chunk.data(), chunk.size()) : -1;
        if (count < 0 && errno != EINTR) {
            throw InputError(fmt::format("can't read {}: {}", file_name(path), errno_text()));
        }
        content.append(chunk, 0, std::max<ssize_t>(count, 0));
        if (content.size() > limit) {
            const bool whole_mib = limit % (1 << 20) == 0;
            throw InputError(fmt::format("{} is larger than the limit of {} {}", file_name(path),
                                         whole_mib ? limit >> 20 : limit, whole_mib ? "MiB" : "bytes"));
        }
    }
    return content;
}

std::string decode_text(ByteView saved) {
    if (saved.starts_with("\xef\xbb\xbf")) {
        return std::string(saved.substr(3));
    }
    if (saved.starts_with(ByteView("\xff\xfe\0\0", 4)) || saved.starts_with(ByteView("\0\0\xfe\xff", 4))) {
        throw InputError("the text is UTF-32; save it as UTF-8");
    }
    if (saved.starts_with("\xff\xfe") || saved.starts_with("\xfe\xff")) {
        return from_utf16(saved.substr(2), saved[0] == '\xff' ? "UTF-16LE" : "UTF-16BE");
    }
    return std::string(saved);
}

std::string read_text_file(const std::string& path, std::size_t limit) {
    const Bytes saved = read_file(path, limit);
    return naming(file_name(path), [&] { return decode_text(saved); });
}

void replace_file(const std::string& path, ByteView content, const std::string& scratch) {
    const FileDescriptor file(
        open(scratch.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
    if (!file || !write_all(file.get(), content) || fsync(file.get()) != 0 ||
        rename(scratch.c_str(), path.c_str()) != 0) {
        const std::string cause = errno_text();
        if (file) {
            unlink(scratch.c_str());
        }
        throw ResourceError(fmt::format("can't write {}: {}", printable(path), cause));
    }
    // Syncing the folder makes the rename outlast a power cut. Not every file system can.
    const auto folder = std::filesystem::absolute(path).parent_path();
    if (const FileDescriptor handle(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)); handle) {
        fsync(handle.get());
    }
}

void replace_file(const std::string& path, ByteView content) {
    replace_file(path, content, fmt::format("{}.{}.tmp", path, gettid()));
}

}  // namespace noncegrid
