#include "cuda/backend.hpp"

#include <algorithm>
#include <future>
#include <map>

#include "cuda/compiler.hpp"
#include "cuda/emitter.hpp"
#include "cuda/nvrtc.hpp"
#include "cuda/search_kernel.hpp"
#include "grid/grid_backend.hpp"

namespace noncegrid::gpu {
namespace {

/// This many hits come back with every launch; more need a second copy.
constexpr std::size_t kEagerHits = 2048;
constexpr std::chrono::milliseconds kCompileWait{20};

struct Kernel {
    Tuning tuning;
    Program program;
    std::string source;
    /// Valid while the compiler runs.
    std::future<Bytes> image;
    std::optional<Function> function;
};

/// One stream, with the buffers of the launch that is on it.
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
        nvrtc_version();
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

    std::optional<std::uint64_t> prepare(const Launch& launch) override {
        std::size_t number = kernel_number(choice_.generic.value_or(false) ? generic_shape(launch)
                                                                           : specialised_shape(launch));
        if (!choice_.generic && !kernels_[number].function && !repays_compilation(launch, limits())) {
            number = kernel_number(generic_shape(launch));
        }
        Kernel& kernel = kernels_[number];
        if (!kernel.function) {
            if (!kernel.image.valid()) {
                kernel.image = std::async(std::launch::async, compile, kernel.source,
                                          context_.device().model.architecture);
            }
            if (kernel.image.wait_for(kCompileWait) != std::future_status::ready) {
                return std::nullopt;
            }
            load(kernel, kernel.image.get());
        }
        return number;
    }

    void submit(const Launch& launch, std::uint64_t number) override {
        const Kernel& kernel = kernels_[number];
        Lane& lane = lanes_[submitted_++ % lanes_.size()];
        if (lane.frame != launch.frame) {
            fill(lane, lane.digits, pack_digits(*launch.frame));
            fill(lane, lane.tail, tail_bytes(*launch.frame));
            lane.frame = launch.frame;
        }
        if (kernel.program.shape.many_messages) {
            fill(lane, lane.heads, pack_heads(launch));
        }
        const SearchGeometry geometry = search_geometry(launch, kernel.tuning, limits());
        SearchArguments arguments = search_arguments(launch, geometry, choice_.hit_capacity);
        arguments.digits = lane.digits.as<DeviceDigit>();
        arguments.heads = lane.heads.as();
        arguments.tail = lane.tail.as();
        arguments.hits = lane.hits.as<DeviceHit>();
        Bytes job_values = pack_job_values(kernel.program, launch);
        std::array<void*, 2> parameters{&arguments, job_values.data()};

        context_.clear(lane.stream, lane.hits.as(), sizeof(DeviceHit));
        context_.launch(lane.stream, *kernel.function, geometry.grid, geometry.block, parameters);
        context_.download(lane.stream, lane.host_hits.as(), lane.hits.as(),
                          std::min(lane.host_hits.size, lane.hits.size));
    }

    std::optional<std::vector<GridHit>> collect() override {
        const Lane& lane = lanes_[collected_++ % lanes_.size()];
        context_.wait(lane.stream);
        const auto* eager = lane.host_hits.as<DeviceHit>();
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

    /// Generates the shape's source if it is new, and loads its image if that is cached.
    std::size_t kernel_number(const Shape& shape) {
        if (const auto known = numbers_.find(shape); known != numbers_.end()) {
            return known->second;
        }
        Kernel kernel{.tuning = choice_.applied_to(preferred_tuning(shape, context_.device()))};
        kernel.program = build_program(shape, kernel.tuning);
        kernel.source = emit_search_kernel(kernel.program, kernel.tuning);
        if (const auto image = cached_image(kernel.source, context_.device().model.architecture)) {
            load(kernel, *image);
        }
        kernels_.push_back(std::move(kernel));
        return numbers_[shape] = kernels_.size() - 1;
    }

    void load(Kernel& kernel, ByteView image) const {
        kernel.function = context_.function(context_.load(image), "search");
        kernel.source = {};
    }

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
    if (!choice.generic.value_or(!repays_compilation(launch, device.limits))) {
        const Shape shape = specialised_shape(launch);
        const Tuning tuning = choice.applied_to(preferred_tuning(shape, device));
        compile(emit_search_kernel(build_program(shape, tuning), tuning), device.model.architecture);
    }
}

}  // namespace noncegrid::gpu
