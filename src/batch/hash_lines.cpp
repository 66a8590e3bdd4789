#include "batch/hash_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "base/error.hpp"
#include "base/invisible_bytes.hpp"
#include "base/start_thread.hpp"
#include "batch/line_reader.hpp"

namespace noncegrid {
namespace {

constexpr std::uint8_t kNotHex = 0xff;

constexpr auto kNibbleOf = [] {
    std::array<std::uint8_t, 256> values{};
    values.fill(kNotHex);
    for (std::uint8_t value = 0; value < 16; ++value) {
        values["0123456789abcdef"[value]] = value;
        values["0123456789ABCDEF"[value]] = value;
    }
    return values;
}();

/// Overwrites the start of `line` with the bytes that it spells, and returns how many there are.
std::size_t decode_hex_line(std::span<char> line) {
    const auto nibble = [](char digit) { return kNibbleOf[static_cast<std::uint8_t>(digit)]; };
    std::string_view digits = trim({line.data(), line.size()});
    if (digits.starts_with("0x") || digits.starts_with("0X")) {
        digits.remove_prefix(2);
    }
    if (digits.size() % 2 != 0 ||
        std::any_of(digits.begin(), digits.end(), [&](char digit) { return nibble(digit) == kNotHex; })) {
        // The general reader is slower, but it can say what is wrong.
        return parse_hex({line.data(), line.size()}).copy(line.data(), line.size());
    }
    for (std::size_t i = 0; i < digits.size() / 2; ++i) {
        line[i] = static_cast<char>(nibble(digits[2 * i]) << 4 | nibble(digits[2 * i + 1]));
    }
    return digits.size() / 2;
}

/// If it throws, `messages` holds the lines before the bad one.
void split_lines(LineChunk& chunk, bool hex, std::vector<batch::Slice>& messages) {
    const ByteView text = chunk.text;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        const bool crlf = end > start && end < text.size() && text[end - 1] == '\r';
        std::size_t size = end - start - (crlf ? 1 : 0);
        if (hex) {
            try {
                size = decode_hex_line({chunk.text.data() + start, size});
            } catch (const InputError& error) {
                throw InputError(
                    fmt::format("line {}: {}", chunk.first_line + messages.size(), error.what()));
            }
        }
        messages.push_back({static_cast<batch::u32>(start), static_cast<batch::u32>(size)});
        start = end + 1;
    }
}

void write_hex_lines(ByteView digests, std::size_t count, std::string& lines) {
    const std::size_t size = digests.size() / count;
    lines.resize(count * (2 * size + 1));
    char* out = lines.data();
    for (const char* digest = digests.data(); digest != digests.data() + digests.size(); digest += size) {
        for (std::size_t i = 0; i < size; i += 4, out += 8) {
#pragma GCC unroll 4
            for (std::size_t j = 0; j < 4; ++j) {
                std::memcpy(out + 2 * j, kHexPairOf[static_cast<std::uint8_t>(digest[i + j])].data(), 2);
            }
        }
        *out++ = '\n';
    }
}

/// Each thread reads a chunk, hashes it and writes its digests. Chunks are numbered as they are read, and a
/// thread waits for its number's turn to write, so the output is in order. On a GPU each thread has its own
/// stream, so one's copies overlap another's kernel.
class LinePipeline {
public:
    explicit LinePipeline(const LineHashing& task) : task_(task), reader_(task.path) {}

    void run() {
        {
            std::vector<std::jthread> others;
            try {
                while (others.size() + 1 < threads_) {
                    others.push_back(start_thread([this] { work(); }));
                }
            } catch (const ResourceError&) {
                // Any number of threads gives the same output.
            }
            work();
        }
        if (failure_) {
            std::rethrow_exception(failure_);
        }
    }

private:
    struct Worker {
        LineChunk chunk;
        std::vector<batch::Slice> messages;
        std::unique_ptr<BatchHasher> hasher;
        std::string lines;
        std::optional<std::string> invisible_bytes;
        std::exception_ptr failure;

        /// Runs `step`, and keeps the first failure until this worker's turn to write, so that the digests of
        /// all earlier lines are still written.
        template <class Step>
        void attempt(Step&& step) {
            try {
                step();
            } catch (...) {
                failure = failure ? failure : std::current_exception();
            }
        }
    };

    void work() {
        for (Worker worker; !worker.failure;) {
            std::unique_lock reading(reader_mutex_);
            bool more = false;
            if (!input_over_ && !stop_.stop_requested()) {
                worker.attempt([&] {
                    more =
                        naming(reader_.name(), [&] { return reader_.next(worker.chunk, stop_.get_token()); });
                });
            }
            input_over_ = !more;
            if (!more && !worker.failure) {
                return;
            }
            const std::uint64_t turn = turns_given_++;
            // Nobody reads on during a very long line, so that memory never holds more than one.
            if (!worker.chunk.oversized()) {
                reading.unlock();
            }
            worker.lines.clear();
            if (more) {
                hash_chunk(worker);
            }
            write_in_turn(worker, turn);
            if (worker.chunk.oversized()) {
                worker.chunk.text.clear();
                worker.chunk.text.shrink_to_fit();
            }
        }
    }

    void hash_chunk(Worker& worker) const {
        worker.messages.clear();
        if (!task_.hex && !has_warned_) {
            worker.invisible_bytes = find_invisible_bytes(worker.chunk.text, worker.chunk.first_line);
        }
        worker.attempt(
            [&] { naming(reader_.name(), [&] { split_lines(worker.chunk, task_.hex, worker.messages); }); });
        if (worker.messages.empty()) {
            return;
        }
        worker.attempt([&] {
            if (!worker.hasher) {
                worker.hasher = task_.make_hasher();
            }
            const MessageBatch batch{worker.chunk.text, worker.messages, worker.chunk.chunks_left / threads_};
            write_hex_lines(worker.hasher->hash(batch), worker.messages.size(), worker.lines);
        });
    }

    void write_in_turn(Worker& worker, std::uint64_t turn) {
        std::unique_lock writing(writer_mutex_);
        turn_changed_[turn % kMaxLineThreads].wait(writing, [&] { return turn_ == turn; });
        if (!failure_) {
            if (worker.invisible_bytes && !has_warned_.exchange(true)) {
                task_.notify(Severity::warning,
                             reader_.name() + ": " + *worker.invisible_bytes + "; it is part of the message");
            }
            worker.attempt([&] { task_.write(worker.lines); });
            failure_ = worker.failure;
        }
        if (failure_) {
            stop_.request_stop();
        }
        turn_changed_[++turn_ % kMaxLineThreads].notify_all();
    }

    const LineHashing& task_;
    const unsigned threads_ = std::clamp(task_.threads, 1U, kMaxLineThreads);
    std::stop_source stop_;
    std::atomic<bool> has_warned_ = false;

    std::mutex reader_mutex_;
    LineReader reader_;
    bool input_over_ = false;
    std::uint64_t turns_given_ = 0;

    std::mutex writer_mutex_;
    /// One for each turn in flight, so that only the next writer wakes.
    std::array<std::condition_variable, kMaxLineThreads> turn_changed_;
    std::uint64_t turn_ = 0;
    std::exception_ptr failure_;
};

}  // namespace

void hash_lines(const LineHashing& task) {
    LinePipeline(task).run();
}

}  // namespace noncegrid
