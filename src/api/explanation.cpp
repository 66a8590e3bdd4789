#include "api/explanation.hpp"

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>

#include "gpu/search_kernel.hpp"
#include "grid/grid_backend.hpp"
#include "machine/gpus.hpp"

namespace noncegrid {
namespace {

std::optional<gpu::DeviceInfo> first_chosen_gpu(const Hardware& hardware) {
    if (!hardware.may_use_gpus()) {
        return std::nullopt;
    }
    try {
        return first_usable_gpu(hardware)->info();
    } catch (const ResourceError&) {
        return std::nullopt;
    }
}

/// A launch from halfway through the expected work, since a counter's first nonces are unusually short.
Launch typical_launch(const Request& request, double expected_hashes, const LaunchPolicy& policy) {
    const auto messages = messages_of(request.job);
    std::vector<MessageId> group;
    for (MessageId id = 0; id < std::min(messages->prefixes.size(), kMaxLeaseMessages); ++id) {
        if (messages->prefixes[id].size() == messages->prefixes[0].size()) {
            group.push_back(id);
        }
    }
    // No search gets further than this, however hopeless its target.
    constexpr double furthest = 0x1p50;
    const double reach =
        std::min(expected_hashes / static_cast<double>(messages->prefixes.size()) / 2, furthest);
    Range range = request.shard.range();
    FrameCache cache;
    const auto frame = cache.frame(messages, 0, range.head(to_count(reach)).last, policy.split);
    range.first = std::max(range.first, frame->segment.indices.first);

    const double hashes = launch_hashes(*frame, policy) / static_cast<double>(group.size());

    // If the range starts within a row of the grid, its first step only reaches that row's end. Skip it.
    Range step = next_step(*frame, range, static_cast<double>(frame->low().size), policy);
    const bool scrap =
        step.size() < frame->low().size && step.last < std::min(range.last, frame->segment.indices.last);
    step = next_step(*frame, {scrap ? step.last + 1 : range.first, range.last}, hashes, policy);
    Launch launch = first_launch(messages, group, step, policy.split, cache);
    launch.set_filter(usual_filter(*request.job));
    return launch;
}

}  // namespace

double hashes_to_end(const Request& request, double share) {
    const std::size_t messages = request.job->messages.prefixes.size();
    const double whole = request.shard.size() * static_cast<double>(messages);
    if (messages == 1 && !request.goal.solutions) {
        return whole;
    }
    const auto wanted = static_cast<double>(messages > 1 ? messages : request.goal.solutions.value_or(1));
    // The wait for n rare events has the gamma distribution. Beyond a million its spread is too small to
    // show.
    const double n = std::min(wanted, 1e6);
    const boost::math::policies::policy<boost::math::policies::promote_double<false>> in_doubles;
    const double luck = boost::math::gamma_p_inv(n, share, in_doubles) / n;
    return std::min(whole, wanted * std::max(1.0, luck / request.job->target.probability()));
}

Explanation explain(const Request& request, const Hardware& hardware) {
    const auto device = first_chosen_gpu(hardware);
    Explanation plan{device.value_or(gpu::DeviceInfo{.name = "H100"}), !device};
    const DeviceLimits& limits = plan.device.limits;
    plan.expected_hashes = initial_expected_hashes(request);
    plan.launch = typical_launch(request, plan.expected_hashes, gpu_launch_policy(limits));
    plan.shape =
        gpu::own_shape_helps(plan.launch) ? specialised_shape(plan.launch) : generic_shape(plan.launch);
    plan.tuning = hardware.kernel.applied_to(device ? gpu::preferred_tuning(plan.shape, *device)
                                                    : default_tuning(plan.shape, {}));
    plan.geometry = naming(mention("block"), [&] {
        return search_geometry(plan.launch, plan.tuning.block, plan.tuning.candidates_per_thread, limits);
    });

    const KernelPlan kernel = gpu::plan_kernel(plan.shape, plan.tuning, plan.device);
    plan.shared_bytes = kernel.shared_bytes();
    plan.has_schedule = traits(plan.shape.hash).has_schedule;
    plan.sliced = kernel.sliced;
    plan.instructions = count_instructions(kernel, plan.launch.frame->tail_blocks);
    if (plan.device.model.vendor == Vendor::nvidia) {
        plan.alu_bound = alu_bound(limits, plan.instructions.alu);
    }
    return plan;
}

}  // namespace noncegrid
