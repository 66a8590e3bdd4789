#include "cpu/sha/sweep.hpp"

#include <algorithm>
#include <bit>

#include "cpu/digit_counter.hpp"

namespace noncegrid {

ShaKernel::~ShaKernel() = default;

namespace {

/// One side of a launch's rectangle: its candidates, or its y.
class Side {
public:
    Side(const Launch& launch, bool is_x)
        : launch_(launch),
          is_x_(is_x),
          extent_(is_x ? launch.x : launch.y),
          counter_(is_x ? launch.frame->x : launch.frame->y) {
        seeds_.digit_words =
            static_cast<std::uint32_t>((is_x ? launch.frame->x : launch.frame->y).word_mask());
    }

    std::size_t size() const { return is_x_ ? launch_.candidates() : extent_.count; }

    /// Loads the values from place `first` on into `group`. Lanes past the end repeat the last.
    void load(ShaKernel& kernel, std::size_t group, std::size_t first) {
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

/// x goes across the lanes, where it takes less cache, unless y would keep clearly more of them busy.
bool suits_x_across_lanes(const Launch& launch, std::size_t lanes) {
    // The share of lanes that do useful work. Starting a sweep costs about as much as one more group.
    const auto busy = [&](std::size_t count) {
        const std::size_t groups = (count + lanes - 1) / lanes;
        const std::size_t tiles = (count + kTileValues - 1) / kTileValues;
        return static_cast<double>(count) / static_cast<double>((groups + tiles) * lanes);
    };
    // With a shared schedule, a tile of y holds a whole schedule for each value and fills the cache, so y
    // must win by more.
    const double tolerated = launch.frame->shares_schedule() ? 0.95 : 0.98;
    return busy(launch.candidates()) >= tolerated * busy(launch.y.count);
}

ShaTask task_for(const Launch& launch, bool x_across_lanes) {
    const Frame& frame = *launch.frame;
    // A y without digits is treated as a zero in the window's last word.
    const std::uint32_t y_words = frame.y.digits.empty() ? 1U << (frame.window_blocks * kShaBlockWords - 1)
                                                         : static_cast<std::uint32_t>(frame.y.word_mask());
    const auto first_word = static_cast<std::size_t>(std::countr_zero(y_words));
    const bool early = first_word >= kShaBlockWords;
    const auto fewer_bits = [](WideWord left, WideWord right) {
        return std::popcount(left) < std::popcount(right);
    };
    return {
        .x_across_lanes = x_across_lanes,
        .has_early_block = early,
        .has_late_block = !early && frame.window_blocks == 2,
        .shares_schedule = frame.shares_schedule(),
        .hashes_twice = !frame.links.empty(),
        .y_words = early ? y_words >> kShaBlockWords : y_words & 0xffff,
        .first_y_word = first_word % kShaBlockWords,
        .second_block = launch.second_block,
        .tail_inputs =
            std::visit([](const auto& words) -> const void* { return words.data(); }, frame.tail_table),
        .tail_blocks = frame.tail_blocks,
        .mask = launch.mask,
        .value = launch.value,
        .probe = static_cast<std::size_t>(
            std::max_element(launch.mask.begin(), launch.mask.end(), fewer_bits) - launch.mask.begin()),
    };
}

}  // namespace

bool sha_kernel_follows_links(const Frame& frame) {
    return frame.links.empty() || (frame.links == own_links(HashKind::sha256d) &&
                                   (frame.hash == HashKind::sha256 || frame.hash == HashKind::sha256d));
}

std::uint64_t sha_code_path(const ShaKernel& kernel, const Launch& launch) {
    const ShaTask task = task_for(launch, suits_x_across_lanes(launch, kernel.lanes()));
    std::uint64_t path = task.probe << kShaBlockWords | task.y_words;
    for (const bool flag : {task.has_early_block, task.has_late_block, task.shares_schedule,
                            task.tail_blocks > 0, task.hashes_twice, task.x_across_lanes}) {
        path = path << 1 | (flag ? 1 : 0);
    }
    return path;
}

std::vector<GridHit> sweep_sha(ShaKernel& kernel, KeptStates& kept, const Launch& launch,
                               std::uint64_t code_path, const std::stop_token& stop) {
    const bool x_across_lanes = (code_path & 1) != 0;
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
                if (stop.stop_requested()) {
                    return hits;
                }
                const bool any = kernel.sweep(lane, groups, passed.data());
                for (std::size_t group = 0; any && group < groups; ++group) {
                    add_hits(passed[group], tile + group * lanes, first_row + lane);
                }
            }
        }
    }
    return hits;
}

}  // namespace noncegrid
