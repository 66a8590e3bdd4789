#include "bench/mutation.hpp"

#include <functional>

namespace noncegrid {
namespace {

constexpr std::size_t kLongestStyles = 12;

}  // namespace

Tuning mutated(Tuning tuning, const Shape& shape, const GpuModel& gpu, std::mt19937& random) {
    const auto below = [&](std::size_t count) { return static_cast<unsigned>(random() % count); };
    const auto one_of = [&](std::initializer_list<unsigned> values) {
        return values.begin()[below(values.size())];
    };
    const bool is_sliced = tuning.sliced_rounds > 0;
    std::vector<std::function<void()>> changes{
        [&] {
            tuning.tile_rows = one_of({32, 64, 128, 256, 512});
        },
        [&] {
            tuning.resident_threads = one_of({0, 256, 384, 512, 768, 1024});
        },
        [&] {
            tuning.block =
                is_sliced ? Dim3{32, one_of({2, 4, 8, 16}), 1} : Dim3{one_of({128, 256, 512, 1024}), 1, 1};
        }};
    if (is_sliced) {
        changes.emplace_back([&] { tuning.sliced_rounds = 1 + below(10); });
    } else {
        changes.emplace_back([&] { tuning.candidates_per_thread = 1 + below(4); });
        changes.emplace_back([&] { tuning.sum_order = below(24); });
        changes.emplace_back([&] { tuning.logic_order = below(6); });
        changes.emplace_back([&] { tuning.swap_imad_terms = !tuning.swap_imad_terms; });
        changes.emplace_back([&] { tuning.imad_adds = traits(shape.hash).word_bytes == 4 && below(4) > 0; });
    }
    if (has_sha256_rounds(shape.hash)) {
        std::string& styles = tuning.round_styles;
        // Styles that have won somewhere come up more often.
        const auto style = [&] {
            const std::string_view digits = gpu.fast_fp64 ? "001144458892" : "01";
            return digits[below(digits.size())];
        };
        changes.emplace_back([&styles, below, style] { styles[below(styles.size())] = style(); });
        changes.emplace_back([&styles, below, style] { styles.insert(below(styles.size()), 1, style()); });
        changes.emplace_back([&] { styles.erase(below(styles.size()), styles.size() > 1 ? 1 : 0); });
        // Written twice, the styles mean the same, but a later change reaches half as many rounds.
        changes.emplace_back([&styles, below, style] {
            styles += styles;
            styles[below(styles.size())] = style();
        });
        if (gpu.fast_fp64) {
            changes.emplace_back([&] { tuning.kept_zeros = 4 * below(11); });
        }
        if (gpu.fast_fp64 && shape.extends_schedule_for_each_hash()) {
            changes.emplace_back([&] { tuning.fp64_schedule_shifts = below(6); });
        }
    }
    do {
        changes[below(changes.size())]();
    } while (below(2) == 0);
    tuning.round_styles.resize(std::min(tuning.round_styles.size(), kLongestStyles));
    return tuning;
}

}  // namespace noncegrid
