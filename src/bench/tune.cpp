#include "bench/tune.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "bench/mutation.hpp"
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

constexpr Seconds kHeatTime{0.03};
constexpr Seconds kFinalTime{0.12};
constexpr std::size_t kLeaders = 6;
constexpr double kNearTheLead = 0.993;
constexpr std::size_t kSamplesNearTheLead = 3;
constexpr double kCheckedBlocks = 1 << 22;
constexpr unsigned kCheckedFilterBits = 12;

struct Timed {
    Tuning tuning;
    double rate;
};

class Tuner {
public:
    Tuner(const BenchJob& job, const Hardware& hardware,
          const std::function<void(const BenchResult&)>& report)
        : job_(job),
          hardware_(hardware),
          report_(report),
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

    /// Times each candidate that `next` gives, until it gives none. The next ones are compiled meanwhile.
    /// `next` sees the results so far. Those and the returned ones have the fastest first.
    std::vector<Timed> race(const std::function<std::optional<Tuning>(const std::vector<Timed>&)>& next,
                            Seconds time) {
        // One core is left to drive the GPU.
        const std::size_t compilers = std::max(hardware_.cpu_threads(), 2U) - 1;
        std::deque<std::shared_ptr<gpu::KernelStore>> compiling;
        std::vector<Timed> results;
        while (true) {
            for (std::optional<Tuning> tuning; compiling.size() < compilers && (tuning = next(results));) {
                compiling.push_back(start_compiling(*tuning));
            }
            if (compiling.empty()) {
                return results;
            }
            const Timed timed = time_one(compiling.front(), time, results.empty() ? 0 : results[0].rate);
            compiling.pop_front();
            const auto is_slower = [&](const Timed& other) { return other.rate < timed.rate; };
            results.insert(std::find_if(results.begin(), results.end(), is_slower), timed);
        }
    }

    std::vector<Timed> race(const std::vector<Tuning>& candidates, Seconds time) {
        auto next = candidates.begin();
        return race(
            [&](const auto&) { return next != candidates.end() ? std::optional(*next++) : std::nullopt; },
            time);
    }

    /// Starts with the `seeds`, and goes on with mutations of the leaders.
    std::vector<Timed> explore(const std::vector<Tuning>& seeds, Seconds time) {
        const auto started = Clock::now();
        std::mt19937 random(std::random_device{}());
        std::set<std::string> tried;
        const auto next = [&](const std::vector<Timed>& results) -> std::optional<Tuning> {
            for (const Tuning& seed : seeds) {
                if (tried.insert(seed.key()).second) {
                    return seed;
                }
            }
            Tuning tuning =
                results.empty() ? seeds[0] : results[random() % std::min(results.size(), kLeaders)].tuning;
            // Mutations add up, so this leaves the tried ones behind, unless there are no others.
            while (Clock::now() - started < time) {
                if (tried.insert(tuning.key()).second) {
                    return tuning;
                }
                tuning = mutated(tuning, shape(), device().model, random);
            }
            return std::nullopt;
        };
        return race(next, kHeatTime);
    }

private:
    std::shared_ptr<gpu::KernelStore> start_compiling(const Tuning& tuning) const {
        const KernelChoice choice{
            .tuning = tuning, .generic = shape() == generic_shape(plan_.launch), .is_trial = true};
        auto kernels = std::make_shared<gpu::KernelStore>(device(), choice);
        kernels->compile_ahead(messages_of(job_.request.job), check_);
        return kernels;
    }

    std::vector<Hit> all_hits(Backend& backend) const {
        return scan_whole(backend, messages_of(job_.request.job), check_);
    }

    /// A candidate that comes near `leading_rate` is timed more often, so that luck doesn't make it the
    /// leader.
    Timed time_one(const std::shared_ptr<gpu::KernelStore>& kernels, Seconds time, double leading_rate) {
        Hardware hardware = hardware_;
        hardware.kernel = kernels->choice();
        const Tuning tuning = hardware.kernel.applied_to({});
        const auto backend = gpu::make_backend(context_, kernels);
        if (all_hits(*backend) != expected_) {
            throw ResourceError("with the tuning " + tuning.key() +
                                ", the GPU's results differ from the CPU's");
        }
        // A counter is timed at the width that was planned.
        Request request = job_.request;
        request.shard =
            Shard({plan_.launch.indices.first,
                   std::min(request.shard.range().last, plan_.launch.frame->segment.indices.last)});
        std::vector<double> rates;
        do {
            rates.push_back(bare_rate(*backend, request, time));
        } while (rates[0] >= kNearTheLead * leading_rate && rates.size() < kSamplesNearTheLead);

        BenchResult result = describe_bench(Experiment::tune, job_, backend->info(shape().hash), hardware);
        result.group = std::exchange(result.name, tuning.key());
        result.rate = spread_of(rates);
        result.method = "The kernel alone over wall time, after its hits were compared with the CPU's.";
        report_(result);
        return {tuning, result.rate.median};
    }

    const BenchJob& job_;
    const Hardware& hardware_;
    const std::function<void(const BenchResult&)>& report_;
    gpu::Context context_;
    Explanation plan_;
    Lease check_;
    std::vector<Hit> expected_;
};

}  // namespace

Tuning tune(const BenchJob& job, const Hardware& hardware, const TuneRequest& request,
            const std::function<void(const BenchResult&)>& report, const Notify& notify) {
    Tuner tuner(job, hardware, report);
    const Tuning usual = default_tuning(tuner.shape(), tuner.device().model);
    notify(Severity::info, job.name + ": compiling and timing kernels");
    // No mutation starts or ends the slicing of words, so the plain tuning is a seed too.
    const std::vector<Timed> heats =
        request.candidates.empty()
            ? tuner.explore({gpu::preferred_tuning(tuner.shape(), tuner.device()), usual, Tuning()},
                            request.time)
            : tuner.race(request.candidates, kHeatTime);
    // The best of many short times is partly luck, so the leaders are timed again, with the default.
    std::vector<Tuning> finalists{usual};
    for (std::size_t i = 0; i < std::min(kLeaders, heats.size()); ++i) {
        finalists.push_back(heats[i].tuning);
    }
    Tuning winner = tuner.race(finalists, kFinalTime)[0].tuning;
    const int architecture = tuner.device().model.architecture;
    gpu::compile(emit_search_kernel({tuner.shape(), winner}, architecture), architecture);
    if (!gpu::remember_tuning(tuner.shape(), tuner.device(), winner)) {
        throw ResourceError("can't save the tuning in " + quote(gpu::cache_folder()) +
                            "; set NONCEGRID_CACHE_DIR to a folder that can be written");
    }
    return winner;
}

}  // namespace noncegrid
