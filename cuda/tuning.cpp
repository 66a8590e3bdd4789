#include "cuda/tuning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>

#include "base/error.hpp"
#include "codegen/record.hpp"
#include "hashes/table.hpp"

namespace noncegrid {
namespace {

/// The winners of `bench tune` on an H100, for hashes with words of 32 bits.
const char* h100_tuning(const Shape& shape) {
    const bool has_tail = shape.tail != TailKind::none;
    const bool is_shared = shape.shares_schedule() && !has_tail;
    if (shape.hash == HashKind::sha1) {
        // A y that spans several words has a small alphabet, as git's nonce has. Several candidates for each
        // thread are slower there.
        return is_shared && std::has_single_bit(shape.y_words) ? "1111-r0-s0-b128x1x1-t64-c4-m512-o13.3.0"
                                                               : "1111-r0-s0-b256x1x1-t64-c1-m0";
    }
    if (!has_sha256_rounds(shape.hash)) {
        return is_shared ? "1111-r0-s0-b256x1x1-t256-c4-m256-o17.2.0" : "1111-r0-s0-b1024x1x1-t256-c2-m0";
    }
    if (has_tail) {
        return "1111-r0-s5-b256x1x1-t64-c1-m0";
    }
    if (!shape.links.empty()) {
        return is_shared ? "1111-r044-s4-b256x1x1-t64-c1-m768-o0.2.0"
                         : "1111-r0-s5-b256x1x1-t64-c1-m512-z20-o0.5.0";
    }
    return is_shared ? "1111-r4144-s0-b256x1x1-t64-c2-m512-o13.0.0"
                     : "1111-r40-s5-b128x1x1-t256-c1-m512-z16-o0.4.1";
}

}  // namespace

std::string Tuning::key() const {
    std::string key = fmt::format("{:d}{:d}{:d}{:d}-r{}-s{}-b{}x{}x{}-t{}-c{}-m{}", hoist, share_schedule,
                                  fuse_rotate, imad_adds, round_styles, fp64_schedule_shifts, block.x,
                                  block.y, block.z, tile_rows, candidates_per_thread, resident_threads);
    key += sliced_rounds > 0 ? fmt::format("-w{}", sliced_rounds) : "";
    key += kept_zeros > 0 ? fmt::format("-z{}", kept_zeros) : "";
    key += sum_order > 0 || logic_order > 0 || swap_imad_terms
               ? fmt::format("-o{}.{}.{:d}", sum_order, logic_order, swap_imad_terms)
               : "";
    return key;
}

Tuning Tuning::from_key(const std::string& key) {
    Tuning tuning;
    std::array<char, 5> switches{};
    std::array<char, 81> styles{};
    const int read = std::sscanf(key.c_str(), "%4[01]-r%80[0-9a-f]-s%1u-b%4ux%4ux%4u-t%4u-c%1u-m%4u",
                                 switches.data(), styles.data(), &tuning.fp64_schedule_shifts,
                                 &tuning.block.x, &tuning.block.y, &tuning.block.z, &tuning.tile_rows,
                                 &tuning.candidates_per_thread, &tuning.resident_threads);
    const auto part = [&](char letter) { return &key[std::min(key.find(letter), key.size())]; };
    std::sscanf(part('w'), "w%2u", &tuning.sliced_rounds);
    std::sscanf(part('z'), "z%2u", &tuning.kept_zeros);
    std::sscanf(part('o'), "o%2u.%1u", &tuning.sum_order, &tuning.logic_order);
    tuning.swap_imad_terms = key.ends_with(".1");
    tuning.hoist = switches[0] == '1';
    tuning.share_schedule = switches[1] == '1';
    tuning.fuse_rotate = switches[2] == '1';
    tuning.imad_adds = switches[3] == '1';
    tuning.round_styles = styles.data();

    const unsigned least = std::min(
        {tuning.block.x, tuning.block.y, tuning.block.z, tuning.tile_rows, tuning.candidates_per_thread});
    if (read < 9 || tuning.key() != key || least == 0 || tuning.fp64_schedule_shifts > 5) {
        throw InputError(quote(key) + " does not name a tuning; 'bench tune' prints their names, such as " +
                         Tuning().key());
    }
    return tuning;
}

bool has_sha256_rounds(HashKind hash) {
    return with_hash(hash, []<class Hash>(Hash) { return std::is_base_of_v<Sha2<std::uint32_t>, Hash>; });
}

Tuning default_tuning(const Shape& shape, const GpuModel& gpu) {
    if (is_bitwise(shape.hash)) {
        // More rounds in each pass of a loop are faster, as long as all the code for a hash fits the
        // instruction cache, which holds about ten rounds. A hash of several blocks has several loops to fit.
        // A chain of hashes needs more registers than 512 threads leave it.
        const bool has_one_loop = shape.links.empty() && shape.tail == TailKind::none &&
                                  (shape.window_blocks == 1 || shape.shares_schedule());
        return {.block = {32, 4, 1},
                .tile_rows = 256,
                .resident_threads = shape.links.empty() ? 512U : 384U,
                .sliced_rounds = has_one_loop ? 7U : 2U};
    }
    if (traits(shape.hash).word_bytes == 8) {
        // 64-bit additions carry, and 64-bit rotations are two instructions: neither trick applies.
        return {.fuse_rotate = false, .imad_adds = false};
    }
    if (gpu.architecture != 90 || !gpu.fast_fp64) {
        return {};
    }
    return Tuning::from_key(h100_tuning(shape));
}

}  // namespace noncegrid
