// noncegrid devices
#include <fmt/format.h>

#include <algorithm>

#include "cpu/engines.hpp"
#include "cuda/compiler.hpp"
#include "cuda/driver.hpp"
#include "cuda/nvrtc.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/log.hpp"
#include "tools/cli/output.hpp"

namespace noncegrid::cli {
namespace {

/// Whether CUDA can be used, on one GPU or on any.
struct Diagnosis {
    /// The version that would compile the kernels, if it can.
    std::string nvrtc;
    /// If not, the cause; and the package that would mend it, if there is one.
    std::string reason;
    const char* package = nullptr;

    Record& add_to(Record& record) const {
        record.flag("usable", reason.empty());
        reason.empty() ? record.text("nvrtc", nvrtc) : record.text("reason", reason);
        return package != nullptr ? record.text("missing_package", package) : record;
    }
};

Diagnosis diagnose(const gpu::DeviceInfo& gpu) {
    try {
        gpu::require_working_compiler(gpu);
        return {.nvrtc = gpu::nvrtc_version(gpu.model.architecture)};
    } catch (const gpu::NoNvrtc& error) {
        return {.reason = error.what(), .package = error.package};
    } catch (const ResourceError& error) {
        return {.reason = error.what()};
    }
}

std::string describe_gpu(const gpu::DeviceInfo& gpu, const Diagnosis& diagnosis, bool as_json) {
    if (!gpu.fault.empty()) {
        return as_json ? Record("faulty_gpu").number("id", gpu.ordinal).text("reason", gpu.fault).line()
                       : fmt::format("GPU {} is unusable: {}\n", gpu.ordinal, gpu.fault);
    }
    const DeviceLimits& limits = gpu.limits;
    const std::string capability =
        fmt::format("{}.{}", gpu.model.architecture / 10, gpu.model.architecture % 10);
    const auto axes = [&](Dim3 size) {
        return fmt::format(fmt::runtime(as_json ? "[{},{},{}]" : "{} x {} x {}"), size.x, size.y, size.z);
    };
    if (as_json) {
        return diagnosis
            .add_to(Record("gpu")
                        .number("id", gpu.ordinal)
                        .text("name", gpu.name)
                        .text("compute_capability", capability)
                        .number("multiprocessors", limits.multiprocessors)
                        .number("clock_hertz", limits.clock_hertz)
                        .json("memory_bytes", std::to_string(gpu.memory_bytes))
                        .number("warp_size", limits.warp_size)
                        .number("max_threads_per_block", limits.threads_per_block)
                        .number("max_threads_per_multiprocessor", limits.threads_per_multiprocessor)
                        .json("max_block", axes(limits.block))
                        .json("max_grid", axes(limits.grid))
                        .json("shared_bytes_per_block", std::to_string(limits.shared_bytes_per_block)))
            .line();
    }
    return fmt::format(
        "GPU {}: {}\n  compute capability  {}\n  multiprocessors     {} at {:.0f} MHz\n  memory              "
        "{} MiB\n"
        "  warp size           {}\n  threads             {} a block, {} a multiprocessor\n  largest block    "
        "   {}\n"
        "  largest grid        {}\n  shared memory       {} KiB a block\n"
        "  {:<19} {}\n",
        gpu.ordinal, gpu.name, capability, limits.multiprocessors, limits.clock_hertz / 1e6,
        gpu.memory_bytes >> 20, limits.warp_size, limits.threads_per_block, limits.threads_per_multiprocessor,
        axes(limits.block), axes(limits.grid), limits.shared_bytes_per_block >> 10,
        diagnosis.reason.empty() ? "NVRTC" : "unusable",
        diagnosis.reason.empty() ? diagnosis.nvrtc : diagnosis.reason);
}

void print_gpus(bool as_json) {
    Record cuda("cuda");
    std::string driver;
    std::vector<Diagnosis> diagnoses;
    try {
        for (const gpu::DeviceInfo& gpu : gpu::list_devices()) {
            print(describe_gpu(gpu, diagnoses.emplace_back(diagnose(gpu)), as_json));
            driver = gpu.fault.empty() ? gpu.driver_name() : driver;
        }
    } catch (const ResourceError& error) {
        diagnoses = {{.reason = error.what()}};
    }
    // CUDA is as usable as the best GPU, and next best is one that only lacks a package.
    const auto rank = [](const Diagnosis& each) {
        return std::pair(!each.reason.empty(), each.package == nullptr);
    };
    const Diagnosis& best =
        *std::min_element(diagnoses.begin(), diagnoses.end(),
                          [&](const Diagnosis& a, const Diagnosis& b) { return rank(a) < rank(b); });
    if (!driver.empty()) {
        cuda.text("driver", driver);
    }
    print(as_json               ? best.add_to(cuda).line()
          : best.reason.empty() ? fmt::format("CUDA: driver {}, NVRTC {}\n", driver, best.nvrtc)
                                : fmt::format("CUDA is unusable: {}\n", best.reason));
}

void print_engines(bool as_json) {
    const unsigned threads = usable_cpu_threads();
    print(as_json ? Record("cpu").number("threads", threads).line()
                  : fmt::format("CPU threads: {}\nCPU engines:\n", threads));
    for (const EngineInfo& engine : cpu_engines()) {
        std::vector<std::string_view> hashes;
        std::vector<std::string_view> chosen_for;
        for (const HashKind hash : engine.hashes) {
            hashes.push_back(traits(hash).name);
            if (choose_engine(hash, {}) == engine.name) {
                chosen_for.push_back(traits(hash).name);
            }
        }
        const auto array = [](const auto& names) {
            return names.empty() ? "[]" : fmt::format(R"(["{}"])", fmt::join(names, R"(",")"));
        };
        const std::string role = !engine.usable ? "; this processor can't run it"
                                 : chosen_for.empty()
                                     ? ""
                                     : fmt::format("; the default for {}", fmt::join(chosen_for, ", "));
        print(as_json ? Record("engine")
                            .text("name", engine.name)
                            .flag("usable", engine.usable)
                            .json("hashes", array(hashes))
                            .json("default_for", array(chosen_for))
                            .line()
                      : fmt::format("  {:<9} {}{}\n", engine.name, engine.description, role));
    }
}

int list_devices(const Arguments& arguments) {
    print_gpus(arguments.has("json"));
    print_engines(arguments.has("json"));
    return 0;
}

}  // namespace

Command devices_command() {
    return {.name = "devices",
            .summary = "List the GPUs with their limits, and the CPU engines",
            .example = "noncegrid devices",
            .groups = {output_options()},
            .run = list_devices};
}

}  // namespace noncegrid::cli
