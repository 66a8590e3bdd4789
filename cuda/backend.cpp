#include "cuda/backend.hpp"

#include <algorithm>
#include <map>
#include <thread>
#include <utility>

#include "cuda/nvrtc.hpp"
#include "cuda/search_kernel.hpp"
#include "grid/grid_backend.hpp"

namespace noncegrid::gpu {
namespace {

/// This many hits come back with every launch; more need a second copy.
constexpr std::size_t kEagerHits = 2048;
/// Launches are polled. The driver's own wait can't be woken for a stop, and may spin on a core that the
/// CPU's search could use.
constexpr std::chrono::microseconds kLaunchPoll{200};

/// A stream, with the buffers for the launch that is on it. There is one for each launch in flight.
struct Lane {
    Stream stream;
    Memory hits;
    Memory host_hits;
    Memory digits;
    Memory tail;
    Memory heads;
    /// The frame whose digits and tail the buffers hold.
    std::shared_ptr<const Frame> frame;
};

class CudaExecutor : public Executor {
public:
    CudaExecutor(Context context, std::shared_ptr<KernelStore> kernels)
        : context_(std::move(context)), kernels_(std::move(kernels)) {
        // Throws now, rather than at the first launch, if there is no NVRTC.
        nvrtc_version(context_.device().model.architecture);
        // Nothing has been submitted, so this only sets the abort word to 0.
        abort_launches();
        context_.wait(abort_stream_);
        for (std::size_t i = 0; i < gpu_launch_policy(limits()).depth; ++i) {
            lanes_.push_back({context_.make_stream(),
                              context_.allocate((1 + hit_capacity_) * sizeof(DeviceHit)),
                              context_.allocate_pinned((1 + kEagerHits) * sizeof(DeviceHit))});
        }
    }

    BackendInfo info(HashKind /*hash*/) const override {
        const double first_lease = gpu_launch_policy(limits()).launch_blocks / 64;
        return {"cuda", "gpu" + std::to_string(context_.device().ordinal), context_.device().name,
                first_lease, 1.0};
    }

    LaunchPolicy launch_policy(HashKind /*hash*/) const override {
        LaunchPolicy policy = gpu_launch_policy(limits());
        policy.hit_capacity = hit_capacity_;
        return policy;
    }

    std::optional<std::uint64_t> prepare(const Launch& launch) override {
        const auto number = kernels_->choose(launch);
        if (number && !functions_.contains(*number)) {
            functions_.emplace(*number, context_.function(context_.load(kernels_->image(*number)), "search"));
        }
        return number;
    }

    void submit(const Launch& launch, std::uint64_t number) override {
        const KernelPlan& plan = kernels_->plan(number);
        Lane& lane = lanes_[submitted_ % lanes_.size()];
        if (lane.frame != launch.frame) {
            fill(lane, lane.digits, pack_digits(*launch.frame));
            fill(lane, lane.tail, tail_bytes(*launch.frame));
            lane.frame = launch.frame;
        }
        if (plan.shape.many_messages) {
            fill(lane, lane.heads, pack_heads(launch));
        }
        const SearchGeometry geometry =
            search_geometry(launch, plan.tuning.block, plan.tuning.candidates_per_thread, limits());
        SearchArguments arguments = search_arguments(launch, geometry, hit_capacity_);
        arguments.digits = lane.digits.as<DeviceDigit>();
        arguments.heads = lane.heads.as();
        arguments.tail = lane.tail.as();
        arguments.hits = lane.hits.as<DeviceHit>();
        arguments.aborted = aborted_.as<unsigned long long>();
        arguments.number = submitted_ + 1;
        Bytes job_values = pack_job_values(plan.program, launch);
        std::array<void*, 2> parameters{&arguments, job_values.data()};

        context_.clear(lane.stream, lane.hits.as(), sizeof(DeviceHit));
        context_.launch(lane.stream, functions_.at(number), geometry.grid, geometry.block, parameters);
        context_.download(lane.stream, lane.host_hits.as(), lane.hits.as(),
                          std::min(lane.host_hits.size, lane.hits.size));
        ++submitted_;
    }

    std::optional<std::vector<GridHit>> collect(const std::stop_token& stop) override {
        const Lane& lane = lanes_[collected_++ % lanes_.size()];
        for (bool aborted = false; !context_.is_idle(lane.stream);) {
            if (stop.stop_requested() && !std::exchange(aborted, true)) {
                abort_launches();
            }
            std::this_thread::sleep_for(kLaunchPoll);
        }
        const auto* eager = lane.host_hits.as<DeviceHit>();
        // The first entry is the count of hits, and no hit itself.
        const std::size_t count = eager[0].candidate;
        if (count > hit_capacity_) {
            return std::nullopt;
        }
        std::vector<GridHit> hits(count);
        static_assert(sizeof(GridHit) == sizeof(DeviceHit));
        if (count > kEagerHits) {
            context_.download(lane.stream, hits.data(), lane.hits.as<DeviceHit>() + 1,
                              count * sizeof(DeviceHit));
            context_.wait(lane.stream);
        } else {
            std::transform(eager + 1, eager + 1 + count, hits.begin(), [](DeviceHit hit) {
                return GridHit{hit.candidate, hit.y};
            });
        }
        return hits;
    }

private:
    const DeviceLimits& limits() const { return context_.device().limits; }

    /// Tells every launch so far to end at its next tile. The copy has a stream of its own, so that it
    /// doesn't wait for them.
    void abort_launches() const {
        *host_aborted_.as<unsigned long long>() = submitted_;
        context_.upload(abort_stream_, aborted_.as(), host_aborted_.as(), aborted_.size);
    }

    /// Uploads `content` on the lane's stream, to a buffer that grows if it has to.
    void fill(const Lane& lane, Memory& buffer, ByteView content) const {
        if (buffer.size < content.size()) {
            buffer = context_.allocate(std::max(content.size(), 2 * buffer.size));
        }
        if (!content.empty()) {
            context_.upload(lane.stream, buffer.as(), content.data(), content.size());
        }
    }

    Context context_;
    std::shared_ptr<KernelStore> kernels_;
    std::size_t hit_capacity_ = kernels_->choice().hit_capacity;
    /// The kernels that the driver has loaded, by their numbers.
    std::map<std::size_t, Function> functions_;
    std::vector<Lane> lanes_;
    Stream abort_stream_ = context_.make_stream();
    Memory aborted_ = context_.allocate(sizeof(unsigned long long));
    Memory host_aborted_ = context_.allocate_pinned(sizeof(unsigned long long));
    std::size_t submitted_ = 0;
    std::size_t collected_ = 0;
};

class CudaBackend : public GridBackend {
public:
    CudaBackend(const Context& context, const std::shared_ptr<KernelStore>& kernels)
        : GridBackend(std::make_unique<CudaExecutor>(context, kernels)), kernels_(kernels) {}

    ScanReport scan(const std::shared_ptr<const Messages>& messages, const Lease& lease,
                    const std::stop_token& stop) override {
        const NonceSpace& space = messages->space(lease.messages[0]);
        if (space.length_at(lease.range.first) != space.length_at(space.last_index())) {
            kernels_->compile_ahead(messages, lease);
        }
        return GridBackend::scan(messages, lease, stop);
    }

private:
    std::shared_ptr<KernelStore> kernels_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Context& context, const KernelChoice& choice) {
    return make_backend(context, std::make_shared<KernelStore>(context.device(), choice));
}

std::unique_ptr<Backend> make_backend(const Context& context, const std::shared_ptr<KernelStore>& kernels) {
    return std::make_unique<CudaBackend>(context, kernels);
}

}  // namespace noncegrid::gpu
