#include "cuda/backend.hpp"

#include <algorithm>
#include <future>
#include <map>
#include <thread>
#include <utility>

#include "cuda/compiler.hpp"
#include "cuda/emitter.hpp"
#include "cuda/nvrtc.hpp"
#include "cuda/search_kernel.hpp"
#include "grid/grid_backend.hpp"

namespace noncegrid::gpu {
namespace {

/// This many hits come back with every launch; more need a second copy.
constexpr std::size_t kEagerHits = 2048;
constexpr std::chrono::milliseconds kCompileWait{2};
/// Launches are polled. The driver's own wait can't be woken for a stop, and may spin on a core that the
/// CPU's search could use.
constexpr std::chrono::microseconds kLaunchPoll{200};

/// The kernel for one shape. It can be launched once it has a `function`.
struct Kernel {
    KernelPlan plan;
    std::string source;
    /// Valid while the compiler runs.
    std::future<Bytes> image;
    std::optional<Function> function;
    /// The hashes of this shape, in all jobs, that ran on the generic kernel because this one was not ready.
    double hashes_without_it = 0;
};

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
    CudaExecutor(Context context, KernelChoice choice)
        : context_(std::move(context)), choice_(std::move(choice)) {
        require_block_fits(choice_.applied_to({}).block, limits());
        // Throws now, rather than at the first launch, if there is no NVRTC.
        nvrtc_version();
        // Nothing has been submitted, so this only sets the abort word to 0.
        abort_launches();
        context_.wait(abort_stream_);
        for (std::size_t i = 0; i < gpu_launch_policy(limits()).depth; ++i) {
            lanes_.push_back({context_.make_stream(),
                              context_.allocate((1 + choice_.hit_capacity) * sizeof(DeviceHit)),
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
        policy.hit_capacity = choice_.hit_capacity;
        return policy;
    }

    /// The kernel for the launch's own shape is fastest, but takes a second or more to compile. Unless the
    /// choice is forced, it is compiled only for enough work, and the generic kernel stands in if that one is
    /// ready.
    std::optional<std::uint64_t> prepare(const Launch& launch) override {
        std::size_t wanted = kernel_number(choice_.generic.value_or(false) ? generic_shape(launch)
                                                                           : specialised_shape(launch));
        if (is_ready(wanted)) {
            return wanted;
        }
        if (!choice_.generic) {
            const std::size_t own = wanted;
            const bool repays = repays_compilation(launch, kernels_[own].hashes_without_it, limits());
            if (repays) {
                start_compiling(own);
            }
            const std::size_t generic = kernel_number(generic_shape(launch));
            if (is_ready(generic)) {
                kernels_[own].hashes_without_it += static_cast<double>(launch.candidates()) * launch.y.count;
                return generic;
            }
            wanted = repays ? own : generic;
        }
        start_compiling(wanted);
        kernels_[wanted].image.wait_for(kCompileWait);
        return is_ready(wanted) ? std::optional(wanted) : std::nullopt;
    }

    void submit(const Launch& launch, std::uint64_t number) override {
        const Kernel& kernel = kernels_[number];
        Lane& lane = lanes_[submitted_ % lanes_.size()];
        if (lane.frame != launch.frame) {
            fill(lane, lane.digits, pack_digits(*launch.frame));
            fill(lane, lane.tail, tail_bytes(*launch.frame));
            lane.frame = launch.frame;
        }
        if (kernel.plan.shape.many_messages) {
            fill(lane, lane.heads, pack_heads(launch));
        }
        const SearchGeometry geometry = search_geometry(launch, kernel.plan.tuning.block,
                                                        kernel.plan.tuning.candidates_per_thread, limits());
        SearchArguments arguments = search_arguments(launch, geometry, choice_.hit_capacity);
        arguments.digits = lane.digits.as<DeviceDigit>();
        arguments.heads = lane.heads.as();
        arguments.tail = lane.tail.as();
        arguments.hits = lane.hits.as<DeviceHit>();
        arguments.aborted = aborted_.as<unsigned long long>();
        arguments.number = submitted_ + 1;
        Bytes job_values = pack_job_values(kernel.plan.program, launch);
        std::array<void*, 2> parameters{&arguments, job_values.data()};

        context_.clear(lane.stream, lane.hits.as(), sizeof(DeviceHit));
        context_.launch(lane.stream, *kernel.function, geometry.grid, geometry.block, parameters);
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
        if (count > choice_.hit_capacity) {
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

    /// The place of the shape's kernel in `kernels_`. For a new shape it generates the source, and loads the
    /// compiled image if the disk cache has it.
    std::size_t kernel_number(const Shape& shape) {
        if (const auto known = numbers_.find(shape); known != numbers_.end()) {
            return known->second;
        }
        Kernel kernel{KernelPlan(shape, choice_.applied_to(preferred_tuning(shape, context_.device())))};
        kernel.source = emit_search_kernel(kernel.plan);
        if (const auto image = cached_image(kernel.source, context_.device().model.architecture)) {
            load(kernel, *image);
        }
        kernels_.push_back(std::move(kernel));
        return numbers_[shape] = kernels_.size() - 1;
    }

    void start_compiling(std::size_t number) {
        if (Kernel& kernel = kernels_[number]; !kernel.image.valid()) {
            kernel.image =
                std::async(std::launch::async, compile, kernel.source, context_.device().model.architecture);
        }
    }

    /// Whether the kernel can be launched. It first loads the image, if the compiler has just finished.
    bool is_ready(std::size_t number) {
        Kernel& kernel = kernels_[number];
        if (kernel.image.valid() &&
            kernel.image.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
            load(kernel, kernel.image.get());
        }
        return kernel.function.has_value();
    }

    /// Tells every launch so far to end at its next tile. The copy has a stream of its own, so that it
    /// doesn't wait for them.
    void abort_launches() const {
        *host_aborted_.as<unsigned long long>() = submitted_;
        context_.upload(abort_stream_, aborted_.as(), host_aborted_.as(), aborted_.size);
    }

    void load(Kernel& kernel, ByteView image) const {
        kernel.function = context_.function(context_.load(image), "search");
        kernel.source = {};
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
    KernelChoice choice_;
    std::map<Shape, std::size_t> numbers_;
    std::vector<Kernel> kernels_;
    std::vector<Lane> lanes_;
    Stream abort_stream_ = context_.make_stream();
    Memory aborted_ = context_.allocate(sizeof(unsigned long long));
    Memory host_aborted_ = context_.allocate_pinned(sizeof(unsigned long long));
    std::size_t submitted_ = 0;
    std::size_t collected_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Context& context, const KernelChoice& choice) {
    return std::make_unique<GridBackend>(std::make_unique<CudaExecutor>(context, choice));
}

void precompile(const DeviceInfo& device, const KernelChoice& choice,
                const std::shared_ptr<const Messages>& messages, const Lease& lease) {
    FrameCache cache;
    Launch launch = first_launch(messages, std::span(lease.messages).first(1), lease.range,
                                 gpu_launch_policy(device.limits).split, cache);
    launch.set_filter(lease.filter);
    launch.expected_hashes = std::min(
        lease.expected_hashes, static_cast<double>(launch.frame->segment.indices.last - lease.range.first));
    if (!choice.generic.value_or(!repays_compilation(launch, 0, device.limits))) {
        const Shape shape = specialised_shape(launch);
        const Tuning tuning = choice.applied_to(preferred_tuning(shape, device));
        compile(emit_search_kernel({shape, tuning}), device.model.architecture);
    }
}

}  // namespace noncegrid::gpu
