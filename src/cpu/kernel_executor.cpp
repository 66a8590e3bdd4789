#include "cpu/kernel_executor.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <map>
#include <utility>

namespace noncegrid {

Kernel::~Kernel() = default;

namespace {

constexpr double kLaunchSeconds = 0.03;
/// The speed that is assumed until launches have been timed: that of the slowest engine on a slow processor.
constexpr double kFirstBlocksPerSecond = 4e6;

/// The words that an axis's digits add to the window. Stepping to the next value needs no division.
class DigitCounter {
public:
    explicit DigitCounter(const Axis& axis) : axis_(axis), places_(axis.digits.size()) {
        axis.write(0, words_);
    }

    void move_to(std::uint32_t value) {
        if (value == value_ + 1) {
            for (std::size_t i = 0; i < places_.size() && !step(i); ++i) {
            }
        } else if (value != value_) {
            std::uint32_t rest = value;
            for (std::size_t i = 0; i < places_.size(); ++i) {
                const auto radix = axis_.digits[i].alphabet.radix();
                set(i, rest % radix);
                rest /= radix;
            }
        }
        value_ = value;
    }

    WideWord word(std::size_t i) const { return words_[i]; }

private:
    /// Returns false if the digit carries.
    bool step(std::size_t i) {
        const bool has_room = places_[i] + 1 < axis_.digits[i].alphabet.radix();
        set(i, has_room ? places_[i] + 1 : 0);
        return has_room;
    }

    void set(std::size_t i, std::uint32_t place) {
        const Digit& digit = axis_.digits[i];
        const auto symbol = [&](std::uint32_t at) -> WideWord {
            return static_cast<std::uint8_t>(digit.alphabet[at]);
        };
        words_[digit.word] += (symbol(place) - symbol(places_[i])) << digit.shift;
        places_[i] = place;
    }

    const Axis& axis_;
    std::array<WideWord, kMaxWindowBlocks * kBlockWords> words_{};
    std::uint32_t value_ = 0;
    /// Each digit's place in its alphabet.
    std::vector<std::uint32_t> places_;
};

/// One side of a launch's rectangle: its candidates, or its y.
class Side {
public:
    Side(const Launch& launch, bool is_x)
        : launch_(launch),
          is_x_(is_x),
          extent_(is_x ? launch.x : launch.y),
          counter_(is_x ? launch.frame->x : launch.frame->y) {
        seeds_.digit_words = (is_x ? launch.frame->x : launch.frame->y).word_mask();
    }

    std::size_t size() const { return is_x_ ? launch_.candidates() : extent_.count; }

    /// Loads the values from place `first` on into `group`. Lanes past the end repeat the last.
    void load(Kernel& kernel, std::size_t group, std::size_t first) {
        std::size_t head = static_cast<std::uint32_t>(first) / extent_.count;
        std::uint32_t offset = static_cast<std::uint32_t>(first) % extent_.count;
        const std::size_t lanes = kernel.lanes();
        const std::size_t left = size() - first;
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            counter_.move_to(extent_.first + offset);
            for (std::uint32_t words = seeds_.digit_words; words != 0; words &= words - 1) {
                seeds_.digits[std::countr_zero(words)][lane] = counter_.word(std::countr_zero(words));
            }
            seeds_.states[lane] = launch_.heads[head].state.data();
            seeds_.blocks[lane] = launch_.heads[head].block.data();
            if (lane + 1 < left && ++offset == extent_.count) {
                offset = 0;
                ++head;
            }
        }
        if (is_x_) {
            kernel.load_x(group, seeds_);
        } else {
            kernel.load_y(group, seeds_);
        }
    }

private:
    const Launch& launch_;
    bool is_x_;
    Extent extent_;
    DigitCounter counter_;
    Seeds seeds_;
};

/// x goes across the lanes, where it costs less cache, unless that leaves clearly more of them idle. Starting
/// a sweep idles them for about a group, which counts if the tile is narrow.
bool suits_x_across_lanes(const Launch& launch, std::size_t lanes) {
    const auto busy = [&](std::size_t count) {
        const std::size_t groups = (count + lanes - 1) / lanes;
        const std::size_t tiles = (count + kTileValues - 1) / kTileValues;
        return static_cast<double>(count) / static_cast<double>((groups + tiles) * lanes);
    };
    // Shared schedules fill the cache if y goes across.
    const double tolerated = launch.frame->shares_schedule() ? 0.95 : 0.98;
    return busy(launch.candidates()) >= tolerated * busy(launch.y.count);
}

KernelTask task_for(const Launch& launch, bool x_across_lanes) {
    const Frame& frame = *launch.frame;
    // A y without digits is treated as a zero in the window's last word.
    const std::uint32_t y_words =
        frame.y.digits.empty() ? 1U << (frame.window_blocks * kBlockWords - 1) : frame.y.word_mask();
    const auto first_word = static_cast<std::size_t>(std::countr_zero(y_words));
    const bool early = first_word >= kBlockWords;
    const auto fewer_bits = [](WideWord left, WideWord right) {
        return std::popcount(left) < std::popcount(right);
    };
    return {
        .x_across_lanes = x_across_lanes,
        .has_early_block = early,
        .has_late_block = !early && frame.window_blocks == 2,
        .shares_schedule = frame.shares_schedule(),
        .hashes_twice = frame.hash == HashKind::sha256d,
        .y_words = early ? y_words >> kBlockWords : y_words & 0xffff,
        .first_y_word = first_word % kBlockWords,
        .second_block = launch.second_block,
        .tail_inputs =
            std::visit([](const auto& words) -> const void* { return words.data(); }, frame.tail_inputs),
        .tail_blocks = frame.tail_blocks,
        .mask = launch.mask,
        .value = launch.value,
        .probe = static_cast<std::size_t>(
            std::max_element(launch.mask.begin(), launch.mask.end(), fewer_bits) - launch.mask.begin()),
    };
}

/// A number for all that steers a kernel through its code. Bit 0 is `x_across_lanes`.
std::uint64_t code_path(HashKind hash, const KernelTask& task) {
    std::uint64_t path = (static_cast<std::uint64_t>(hash) << 3 | task.probe) << kBlockWords | task.y_words;
    for (const bool flag : {task.has_early_block, task.has_late_block, task.shares_schedule,
                            task.tail_blocks > 0, task.x_across_lanes}) {
        path = path << 1 | (flag ? 1 : 0);
    }
    return path;
}

/// Hashes the whole rectangle: a tile of the side across the lanes at a time, against all of the other side.
std::vector<GridHit> sweep_rectangle(Kernel& kernel, KeptStates& kept, const Launch& launch,
                                     bool x_across_lanes) {
    kernel.begin(task_for(launch, x_across_lanes));
    Side across(launch, x_across_lanes);
    Side along(launch, !x_across_lanes);
    const std::size_t lanes = kernel.lanes();
    KeptStates::Visit visit(kept, launch, x_across_lanes, lanes);
    std::array<std::uint32_t, kTileValues> passed{};
    std::vector<GridHit> hits;
    const auto add_hits = [&](std::uint32_t passing, std::size_t first, std::size_t row) {
        for (; passing != 0 && first + std::countr_zero(passing) < across.size(); passing &= passing - 1) {
            const std::size_t column = first + std::countr_zero(passing);
            hits.push_back({static_cast<std::uint32_t>(x_across_lanes ? column : row),
                            static_cast<std::uint32_t>(launch.y.first + (x_across_lanes ? row : column))});
        }
    };

    for (std::size_t tile = 0, groups = 0; tile < across.size(); tile += groups * lanes) {
        groups = std::min(kTileValues / lanes, (across.size() - tile + lanes - 1) / lanes);
        for (std::size_t group = 0; group < groups; ++group) {
            if (const std::span<std::byte> states = kernel.x_states(group); !visit.restore(states)) {
                across.load(kernel, group, tile + group * lanes);
                visit.keep(states);
            }
        }
        for (std::size_t first_row = 0; first_row < along.size(); first_row += lanes) {
            along.load(kernel, 0, first_row);
            for (std::size_t lane = 0; lane < std::min(lanes, along.size() - first_row); ++lane) {
                const bool any = kernel.sweep(lane, groups, passed.data());
                for (std::size_t group = 0; any && group < groups; ++group) {
                    add_hits(passed[group], tile + group * lanes, first_row + lane);
                }
            }
        }
    }
    return hits;
}

class KernelExecutor : public Executor {
public:
    KernelExecutor(std::function<EngineKernels(HashKind)> engine_for, std::shared_ptr<KeptStates> kept)
        : engine_for_(std::move(engine_for)), kept_(std::move(kept)) {}

    BackendInfo info(HashKind hash) const override { return {"cpu", "cpu", engine_for_(hash).name}; }

    LaunchPolicy launch_policy(HashKind /*hash*/) const override {
        // A launch is small, and needs many x as well to repay the work for each y.
        return {.split = {.most_y = 1 << 14},
                .launch_blocks = kLaunchSeconds * recent_blocks_ / recent_seconds_};
    }

    std::optional<std::uint64_t> prepare(const Launch& launch) override {
        const Frame& frame = *launch.frame;
        return code_path(frame.hash,
                         task_for(launch, suits_x_across_lanes(launch, kernel_for(frame).lanes())));
    }

    void submit(const Launch& launch, std::uint64_t path) override {
        const auto start = std::chrono::steady_clock::now();
        hits_ = sweep_rectangle(kernel_for(*launch.frame), *kept_, launch, (path & 1) != 0);
        const double seconds =
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

        const double kept = kLaunchSeconds / (kLaunchSeconds + seconds);
        recent_blocks_ =
            kept * (recent_blocks_ + launch.frame->cost() * launch.candidates() * launch.y.count);
        recent_seconds_ = kept * (recent_seconds_ + seconds);
    }

    std::optional<std::vector<GridHit>> collect() override { return std::exchange(hits_, {}); }

private:
    Kernel& kernel_for(const Frame& frame) {
        const EngineKernels makers = engine_for_(frame.hash);
        const bool for_rounds =
            makers.for_rounds != nullptr && (frame.shares_schedule() || frame.tail_blocks > 0);
        auto& kernel = kernels_[{frame.hash, for_rounds}];
        if (!kernel) {
            kernel = (for_rounds ? makers.for_rounds : makers.usual)(frame.hash);
        }
        return *kernel;
    }

    std::function<EngineKernels(HashKind)> engine_for_;
    std::shared_ptr<KeptStates> kept_;
    std::map<std::pair<HashKind, bool>, std::unique_ptr<Kernel>> kernels_;
    std::vector<GridHit> hits_;
    /// Fading sums over the last launches. Engines, processors and shapes differ too much for a fixed size.
    double recent_seconds_ = 1e-3;
    double recent_blocks_ = kFirstBlocksPerSecond * recent_seconds_;
};

}  // namespace

std::unique_ptr<Executor> make_kernel_executor(std::function<EngineKernels(HashKind)> engine_for,
                                               std::shared_ptr<KeptStates> kept) {
    return std::make_unique<KernelExecutor>(std::move(engine_for), std::move(kept));
}

}  // namespace noncegrid
