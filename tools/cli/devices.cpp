// noncegrid devices
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "cpu/engines.hpp"
#include "cuda/compiler.hpp"
#include "cuda/driver.hpp"
#include "cuda/nvrtc.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/log.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/wrapping.hpp"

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

/// A line may be long. In a pipe it stays one line, which a script can pick out.
std::string for_terminal(const std::string& line, std::size_t indent = 4) {
    return (is_terminal(STDOUT_FILENO) ? wrapped("", line, indent) : line) + "\n";
}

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
                       : for_terminal(fmt::format("GPU {} is unusable: {}", gpu.ordinal, gpu.fault));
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
    const auto row = [](std::string_view label, const std::string& text) {
        return for_terminal(fmt::format("  {:<19} {}", label, text));
    };
    return fmt::format("GPU {}: {}\n", gpu.ordinal, gpu.name) + row("compute capability", capability) +
           row("multiprocessors",
               fmt::format("{} at {:.0f} MHz", limits.multiprocessors, limits.clock_hertz / 1e6)) +
           row("memory", fmt::format("{} MiB", gpu.memory_bytes >> 20)) +
           row("warp size", std::to_string(limits.warp_size)) +
           row("threads", fmt::format("{} a block, {} a multiprocessor", limits.threads_per_block,
                                      limits.threads_per_multiprocessor)) +
           row("largest block", axes(limits.block)) + row("largest grid", axes(limits.grid)) +
           row("shared memory", fmt::format("{} KiB a block", limits.shared_bytes_per_block >> 10)) +
           (diagnosis.reason.empty() ? row("NVRTC", diagnosis.nvrtc) : row("unusable", diagnosis.reason));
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
                                : for_terminal("CUDA is unusable: " + best.reason));
}

void print_engines(bool as_json) {
    const unsigned threads = usable_cpu_threads();
    print(as_json
              ? Record("cpu").number("threads", threads).line()
              : fmt::format("CPU threads: {}\nCPU engines (ways to hash on the CPU; --engine chooses one):\n",
                            threads));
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
                      : for_terminal(fmt::format("  {:<9} {}{}", engine.name, engine.description, role), 12));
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
