#include "cpu/engines.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "cpu/executor.hpp"
#include "grid/grid_backend.hpp"
#include "hashes/table.hpp"

namespace noncegrid {
namespace {

struct CpuEngine {
    EngineInfo info;
    EngineKernels kernels;
};

#if defined(__x86_64__)
/// Clang 14's __builtin_cpu_supports doesn't know "sha".
bool has_sha_extensions() {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & bit_SHA) != 0 &&
           __builtin_cpu_supports("sse4.1");
}

template <class... Rounds>
std::vector<HashKind> hashes_with_rounds_of() {
    std::vector<HashKind> hashes;
    std::copy_if(all_hashes().begin(), all_hashes().end(), std::back_inserter(hashes), [](HashKind hash) {
        return with_hash(hash, []<class Hash>(Hash) { return (std::is_base_of_v<Rounds, Hash> || ...); });
    });
    return hashes;
}

std::unique_ptr<ShaKernel> make_sha_ni_kernel(HashKind hash) {
    return hash == HashKind::sha1 ? make_sha_ni_sha1_kernel() : make_sha_ni_sha256_kernel();
}
#endif

/// Fastest first, for SHA-256. The order is fixed and not timed: a timing short enough to go unnoticed would
/// mostly measure how long the processor takes to power up its wide vector units.
std::vector<CpuEngine> list_engines() {
    const std::vector<HashKind> all(all_hashes().begin(), all_hashes().end());
    std::vector<CpuEngine> engines;
#if defined(__x86_64__)
    const bool avx512 = __builtin_cpu_supports("avx512f") != 0;
    const bool sha_ni = has_sha_extensions();
    engines = {
        {{"mixed", "the SHA extensions and AVX-512 at once",
          avx512 && __builtin_cpu_supports("avx512vl") && sha_ni,
          hashes_with_rounds_of<Sha2<std::uint32_t>>()},
         {"mixed", avx512_lane_kernel, make_woven_kernel}},
        {{"avx512", "512-bit vectors", avx512, all}, {"avx512", avx512_lane_kernel, make_avx512_kernel}},
        {{"sha-ni", "the SHA extensions", sha_ni, hashes_with_rounds_of<Sha2<std::uint32_t>, Sha1>()},
         {"sha-ni", portable_lane_kernel, make_sha_ni_kernel}},
        {{"avx2", "256-bit vectors", __builtin_cpu_supports("avx2") != 0, all},
         {"avx2", avx2_lane_kernel, make_avx2_kernel}},
    };
    // `mixed` beats `avx512` only where the SHA extensions run a pair of rounds every cycle, as on Zen 4.
    // Intel's processors take three cycles.
    if (!__builtin_cpu_is("amdfam19h")) {
        std::swap(engines[0], engines[1]);
    }
#endif
    engines.push_back({{"portable", "128-bit vectors (SSE2 or NEON)", true, all},
                       {"portable", portable_lane_kernel, make_portable_kernel}});
    return engines;
}

/// Asked once: in a virtual machine, each question to the processor takes a tenth of a millisecond.
const std::vector<CpuEngine>& all_engines() {
    static const std::vector<CpuEngine> engines = list_engines();
    return engines;
}

bool has_hash(const EngineInfo& engine, HashKind hash) {
    return std::find(engine.hashes.begin(), engine.hashes.end(), hash) != engine.hashes.end();
}

CpuEngine usable_engine(const std::string& name) {
    std::string names;
    for (const CpuEngine& engine : all_engines()) {
        if (engine.info.name == name) {
            if (!engine.info.usable) {
                throw InputError("this processor can't run " + name);
            }
            return engine;
        }
        names += (names.empty() ? "" : ", ") + engine.info.name;
    }
    throw InputError(quote(name) + " is not one of " + names);
}

}  // namespace

std::vector<EngineInfo> cpu_engines() {
    std::vector<EngineInfo> infos;
    for (const CpuEngine& engine : all_engines()) {
        infos.push_back(engine.info);
    }
    return infos;
}

std::string fastest_engine(const std::vector<EngineInfo>& engines, HashKind hash) {
    std::string fastest;
    for (const EngineInfo& engine : engines) {
        // SHA-1's rounds are so cheap in vector lanes that AVX2 beats the SHA extensions.
        const bool overtakes = hash == HashKind::sha1 && fastest == "sha-ni" && engine.name == "avx2";
        if (engine.usable && has_hash(engine, hash) && (fastest.empty() || overtakes)) {
            fastest = engine.name;
        }
    }
    return fastest;
}

bool lacks_hash(const std::string& engine, HashKind hash) {
    const std::vector<EngineInfo> engines = cpu_engines();
    return std::any_of(engines.begin(), engines.end(),
                       [&](const EngineInfo& each) { return each.name == engine && !has_hash(each, hash); });
}

std::string choose_engine(HashKind hash, const std::string& requested) {
    if (requested.empty()) {
        return fastest_engine(cpu_engines(), hash);
    }
    if (!has_hash(usable_engine(requested).info, hash)) {
        throw InputError(requested + " can't compute " + std::string(traits(hash).name));
    }
    return requested;
}

std::unique_ptr<Executor> make_cpu_executor(const std::string& engine, std::shared_ptr<KeptStates> kept) {
    const auto engine_for = [engine](HashKind hash) {
        return usable_engine(choose_engine(hash, engine)).kernels;
    };
    return make_kernel_executor(engine_for, std::move(kept));
}

std::unique_ptr<Backend> make_cpu_backend(const std::string& engine, std::shared_ptr<FrameCache> cache,
                                          std::shared_ptr<KeptStates> kept) {
    return std::make_unique<GridBackend>(make_cpu_executor(engine, std::move(kept)), std::move(cache));
}

}  // namespace noncegrid
