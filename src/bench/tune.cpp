#include "bench/tune.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bench/trial.hpp"
#include "cpu/engines.hpp"
#include "cuda/backend.hpp"
#include "cuda/cache.hpp"
#include "cuda/compiler.hpp"
#include "cuda/emitter.hpp"
#include "cuda/search_kernel.hpp"
#include "search/explanation.hpp"

namespace noncegrid {
namespace {

constexpr Seconds kHeatTime{0.06};
constexpr Seconds kFinalTime{0.15};
constexpr std::size_t kFinalists = 4;
constexpr double kCheckedBlocks = 1 << 22;
constexpr unsigned kCheckedFilterBits = 12;

struct Timed {
    Tuning tuning;
    double rate;
};

class Tuner {
public:
    Tuner(const BenchJob& job, const Hardware& hardware,
          const std::function<void(const BenchResult&)>& report, const Notify& notify)
        : job_(job),
          hardware_(hardware),
          report_(report),
          notify_(notify),
          context_(first_usable_gpu(hardware).ordinal),
          plan_(explain(job.request, hardware)) {
        const Job& work = *job.request.job;
        const double indices =
            kCheckedBlocks / work.messages.cost() / static_cast<double>(plan_.launch.messages.size());
        check_ = {plan_.launch.messages, plan_.launch.indices.head(to_count(indices)),
                  work.whole_filter(work.target.eased(kCheckedFilterBits))};
        expected_ = all_hits(
            *make_cpu_backend(choose_engine(work.messages.hash, {}), std::make_shared<FrameCache>()));
    }

    const Shape& shape() const { return plan_.shape; }
    const gpu::DeviceInfo& device() const { return plan_.device; }

    /// Fastest first.
    std::vector<Timed> race(const std::vector<Tuning>& candidates, Seconds time, std::size_t samples) {
        notify_(Severity::info,
                fmt::format("{}: compiling and timing {} kernels", job_.name, candidates.size()));
        compile_all(candidates);
        std::vector<Timed> times;
        times.reserve(candidates.size());
        for (const Tuning& tuning : candidates) {
            times.push_back({tuning, time_one(tuning, time, samples)});
        }
        std::stable_sort(times.begin(), times.end(),
                         [](const Timed& a, const Timed& b) { return a.rate > b.rate; });
        return times;
    }

private:
    void compile_all(const std::vector<Tuning>& candidates) const {
        compile_in_parallel(candidates.size(), hardware_.cpu_threads(), [&](std::size_t i) {
            gpu::compile(emit_search_kernel({shape(), candidates[i]}), device().model.architecture);
        });
    }

    std::vector<Hit> all_hits(Backend& backend) const {
        return scan_whole(backend, messages_of(job_.request.job), check_);
    }

    double time_one(const Tuning& tuning, Seconds time, std::size_t samples) {
        Hardware hardware = hardware_;
        hardware.kernel = {.tuning = tuning, .generic = shape() == generic_shape(plan_.launch)};
        const auto backend = gpu::make_backend(context_, hardware.kernel);
        if (all_hits(*backend) != expected_) {
            throw ResourceError("the kernel with tuning " + tuning.key() + " finds other hits than the CPU");
        }
        // A counter is timed at the width that was planned.
        Request request = job_.request;
        request.shard =
            Shard({plan_.launch.indices.first,
                   std::min(request.shard.range().last, plan_.launch.frame->segment.indices.last)});
        std::vector<double> rates(samples);
        std::generate(rates.begin(), rates.end(), [&] { return bare_rate(*backend, request, time); });

        BenchResult result = describe_bench(Experiment::tune, job_, backend->info(shape().hash), hardware);
        result.group = std::exchange(result.name, tuning.key());
        result.rate = spread_of(rates);
        result.method = "The kernel alone over wall time, after its hits were compared with the CPU's.";
        report_(result);
        return result.rate.median;
    }

    const BenchJob& job_;
    const Hardware& hardware_;
    const std::function<void(const BenchResult&)>& report_;
    const Notify& notify_;
    gpu::Context context_;
    Explanation plan_;
    Lease check_;
    std::vector<Hit> expected_;
};

}  // namespace

std::vector<Tuning> instruction_candidates(const Shape& shape, const GpuModel& gpu, const Tuning& base) {
    const bool is_sha256 = has_sha256_rounds(shape.hash);
    const bool fp64 = is_sha256 && gpu.fast_fp64;
    std::vector<std::string> styles{"0"};
    if (is_sha256) {
        styles.insert(styles.end(), {"01", "001"});
    }
    if (fp64) {
        styles.insert(styles.end(), {"14", "144", "04", "044", "004", "008"});
    }
    std::vector<Tuning> candidates{base};
    const auto add = [&](const Tuning& tuning) {
        if (std::none_of(candidates.begin(), candidates.end(),
                         [&](const Tuning& known) { return known.key() == tuning.key(); })) {
            candidates.push_back(tuning);
        }
    };
    if (base.sliced_rounds > 0) {
        // Slices leave no choice of instructions, only of the rounds in a pass and of the registers.
        for (const unsigned rounds : {1, 2, 3, 7}) {
            for (const unsigned resident : {384, 512}) {
                add({.block = base.block,
                     .tile_rows = base.tile_rows,
                     .resident_threads = resident,
                     .sliced_rounds = rounds});
            }
        }
        add({});
        return candidates;
    }
    for (const unsigned per_thread : {1, 2}) {
        Tuning tuning = base;
        tuning.candidates_per_thread = per_thread;
        for (const std::string& style : styles) {
            for (const unsigned shifts : {0, 3, 5}) {
                tuning.round_styles = style;
                tuning.fp64_schedule_shifts = fp64 && shape.extends_schedule_for_each_hash() ? shifts : 0;
                add(tuning);
            }
        }
        tuning = {.imad_adds = false, .block = base.block, .candidates_per_thread = per_thread};
        add(tuning);
    }
    return candidates;
}

std::vector<Tuning> geometry_candidates(const Tuning& base) {
    std::vector<Tuning> candidates;
    for (const unsigned threads : {128, 256, 512, 1024}) {
        for (const unsigned rows : {32, 64, 128}) {
            candidates.push_back(base);
            candidates.back().block =
                base.sliced_rounds > 0 ? Dim3{32, threads / 64, 1} : Dim3{threads, 1, 1};
            candidates.back().tile_rows = rows * base.tile_rows / 64;
        }
    }
    return candidates;
}

Tuning tune(const BenchJob& job, const Hardware& hardware, const std::vector<Tuning>& extra,
            const std::function<void(const BenchResult&)>& report, const Notify& notify) {
    Tuner tuner(job, hardware, report, notify);
    const Tuning usual = default_tuning(tuner.shape(), tuner.device().model);
    std::vector<Timed> heats =
        tuner.race(extra.empty() ? instruction_candidates(tuner.shape(), tuner.device().model, usual) : extra,
                   kHeatTime, 1);
    if (extra.empty()) {
        heats = tuner.race(geometry_candidates(heats[0].tuning), kHeatTime, 1);
    }
    // The best of many short times is partly luck, so the leaders are timed again, with the default.
    std::vector<Tuning> finalists{usual};
    for (std::size_t i = 0; i < std::min(kFinalists, heats.size()); ++i) {
        finalists.push_back(heats[i].tuning);
    }
    Tuning winner = tuner.race(finalists, kFinalTime, 3)[0].tuning;
    if (!gpu::remember_tuning(tuner.shape(), tuner.device(), winner)) {
        throw ResourceError("can't save the tuning in " + quote(gpu::cache_folder()) +
                            "; set NONCEGRID_CACHE_DIR to a folder that can be written");
    }
    return winner;
}

}  // namespace noncegrid
