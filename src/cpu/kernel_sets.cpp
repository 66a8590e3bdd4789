#include "cpu/kernel_sets.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/system.hpp"
#include "cpu/executor.hpp"
#include "grid/grid_backend.hpp"

namespace noncegrid {
namespace {

struct KernelSet {
    KernelSetInfo info;
    Kernels kernels;
};

#if defined(__x86_64__)
/// Clang 14's __builtin_cpu_supports doesn't know "sha".
bool has_sha_extensions() {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & bit_SHA) != 0 &&
           __builtin_cpu_supports("sse4.1");
}
#elif defined(__aarch64__)
bool has_sha_extensions() {
    return has_arm_sha_instructions();
}
#endif

#if defined(__x86_64__) || defined(__aarch64__)
std::vector<HashKind> hashes_with(std::initializer_list<Rounds> rounds) {
    std::vector<HashKind> hashes;
    std::copy_if(all_hashes().begin(), all_hashes().end(), std::back_inserter(hashes), [&](HashKind hash) {
        return std::count(rounds.begin(), rounds.end(), traits(hash).rounds) > 0;
    });
    return hashes;
}

std::unique_ptr<ShaKernel> make_extensions_kernel(HashKind hash) {
    return traits(hash).rounds == Rounds::sha1 ? make_extensions_sha1_kernel()
                                               : make_extensions_sha256_kernel();
}
#endif

/// Fastest first, for SHA-256. The order is fixed and not timed: a timing short enough to go unnoticed would
/// mostly measure how long the processor takes to power up its wide vector units.
std::vector<KernelSet> list_sets() {
    const std::vector<HashKind> all(all_hashes().begin(), all_hashes().end());
    std::vector<KernelSet> sets;
#if defined(__x86_64__)
    const bool avx2 = __builtin_cpu_supports("avx2") != 0;
    const bool avx512 = __builtin_cpu_supports("avx512f") != 0;
    const bool sha_ni = has_sha_extensions();
    sets = {
        {KernelSetInfo{"mixed", "the SHA extensions and AVX-512 at once",
                       avx512 && __builtin_cpu_supports("avx512vl") && sha_ni, hashes_with({Rounds::sha256})},
         {"mixed", avx512_lane_kernel, make_woven_kernel}},
        {KernelSetInfo{"avx512", "512-bit vectors", avx512, all},
         {"avx512", avx512_lane_kernel, make_avx512_kernel}},
        {KernelSetInfo{"sha-ni", "the SHA extensions", sha_ni, hashes_with({Rounds::sha256, Rounds::sha1})},
         {"sha-ni", avx2 ? avx2_lane_kernel : portable_lane_kernel, make_extensions_kernel}},
        {KernelSetInfo{"avx2", "256-bit vectors", avx2, all}, {"avx2", avx2_lane_kernel, make_avx2_kernel}},
    };
    // `mixed` beats `avx512` only where the SHA extensions run a pair of rounds every cycle, as on Zen 4.
    // Intel's processors take three cycles.
    if (!__builtin_cpu_is("amdfam19h")) {
        std::swap(sets[0], sets[1]);
    }
#elif defined(__aarch64__)
    sets.push_back({KernelSetInfo{"arm-sha", "ARM's SHA instructions", has_sha_extensions(),
                                  hashes_with({Rounds::sha256, Rounds::sha1})},
                    {"arm-sha", portable_lane_kernel, make_extensions_kernel}});
#endif
    sets.push_back({KernelSetInfo{"portable", "128-bit vectors (SSE2 or NEON)", true, all},
                    {"portable", portable_lane_kernel, make_portable_kernel}});
    return sets;
}

/// Asked once: in a virtual machine, each question to the processor takes a tenth of a millisecond.
const std::vector<KernelSet>& all_sets() {
    static const std::vector<KernelSet> sets = list_sets();
    return sets;
}

bool has_hash(const KernelSetInfo& set, HashKind hash) {
    return std::find(set.hashes.begin(), set.hashes.end(), hash) != set.hashes.end();
}

KernelSet usable_set(const std::string& name) {
    std::string names;
    for (const KernelSet& set : all_sets()) {
        if (set.info.name == name) {
            if (!set.info.usable) {
                throw InputError("this processor can't run " + name);
            }
            return set;
        }
        names += (names.empty() ? "" : ", ") + set.info.name;
    }
    throw InputError(quote(name) + " is not one of " + names);
}

}  // namespace

std::vector<KernelSetInfo> kernel_sets() {
    std::vector<KernelSetInfo> infos;
    for (const KernelSet& set : all_sets()) {
        infos.push_back(set.info);
    }
    return infos;
}

std::string fastest_kernel_set(const std::vector<KernelSetInfo>& sets, HashKind hash) {
    std::string fastest;
    for (const KernelSetInfo& set : sets) {
        // SHA-1's rounds are so cheap in vector lanes that AVX2 beats the SHA extensions.
        const bool overtakes =
            traits(hash).rounds == Rounds::sha1 && fastest == "sha-ni" && set.name == "avx2";
        if (set.usable && has_hash(set, hash) && (fastest.empty() || overtakes)) {
            fastest = set.name;
        }
    }
    return fastest;
}

bool lacks_hash(const std::string& set, HashKind hash) {
    const std::vector<KernelSetInfo> sets = kernel_sets();
    return std::any_of(sets.begin(), sets.end(),
                       [&](const KernelSetInfo& each) { return each.name == set && !has_hash(each, hash); });
}

std::string choose_kernel_set(HashKind hash, const std::string& requested) {
    if (requested.empty()) {
        return fastest_kernel_set(kernel_sets(), hash);
    }
    if (!has_hash(usable_set(requested).info, hash)) {
        throw InputError(requested + " can't compute " + std::string(traits(hash).name));
    }
    return requested;
}

std::unique_ptr<Executor> make_cpu_executor(const std::string& set, std::shared_ptr<KeptStates> kept) {
    const auto kernels_for = [set](HashKind hash) {
        return usable_set(choose_kernel_set(hash, set)).kernels;
    };
    return make_kernel_executor(kernels_for, std::move(kept));
}

std::unique_ptr<Backend> make_cpu_backend(const std::string& set, std::shared_ptr<FrameCache> cache,
                                          std::shared_ptr<KeptStates> kept) {
    return std::make_unique<GridBackend>(make_cpu_executor(set, std::move(kept)), std::move(cache));
}

}  // namespace noncegrid
