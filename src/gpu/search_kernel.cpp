#include "gpu/search_kernel.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "gpu/cache.hpp"
#include "gpu/kernels/search_arguments.hpp"

namespace noncegrid::gpu {
namespace {

std::string tuning_key(const Shape& shape, const DeviceInfo& device) {
    // The number rises when the generator gains switches with which the defaults beat earlier winners.
    return (device.model.has_cuda ? "tuning 2 " : "tuning 2 OpenCL ") + device.name + " " + shape.key();
}

/// GPUs and their hosts are little-endian, so a narrow word is the start of its wide one.
void put_word(Bytes& packed, std::size_t place, std::size_t word_bytes, WideWord word) {
    if (word_bytes == 4) {
        std::memcpy(&packed[place * 4], &word, 4);
    } else {
        std::memcpy(&packed[place * 8], &word, 8);
    }
}

Bytes pack_job_values(const Program& program, const Launch& launch) {
    const std::size_t word_bytes = traits(launch.frame->hash).word_bytes;
    const std::vector<WideWord> values = compute_job_values(program, launch);
    Bytes packed(std::max<std::size_t>(values.size(), 1) * word_bytes, '\0');
    for (std::size_t i = 0; i < values.size(); ++i) {
        put_word(packed, i, word_bytes, values[i]);
    }
    return packed;
}

}  // namespace

Tuning usual_tuning(const Shape& shape, const DeviceInfo& device) {
    Tuning tuning = default_tuning(shape, device.model);
    tuning.block.x = std::min({tuning.block.x, device.limits.block.x, device.limits.threads_per_block});
    return tuning;
}

Tuning preferred_tuning(const Shape& shape, const DeviceInfo& device) {
    try {
        if (const auto key = read_cache(tuning_key(shape, device))) {
            return Tuning::from_key(*key);
        }
    } catch (const InputError&) {
        // Written by a release with other switches; the defaults serve until the next `bench tune`.
    }
    return usual_tuning(shape, device);
}

KernelPlan plan_kernel(const Shape& shape, const Tuning& tuning, const DeviceInfo& device) {
    return {shape, fitted(tuning, device.model), device.limits.shared_bytes_per_block};
}

bool remember_tuning(const Shape& shape, const DeviceInfo& device, const Tuning& tuning) {
    return write_cache(tuning_key(shape, device), tuning.key());
}

bool own_shape_helps(const Launch& launch) {
    return !launch.from_list || launch.frame->shares_schedule();
}

Bytes pack_digits(const Launch& launch) {
    Bytes packed;
    for (const Axis* axis : {&launch.frame->x, &launch.frame->y}) {
        for (const Digit& digit : axis->digits) {
            const unsigned radix = digit.alphabet.radix();
            // Rounded up to so many bits, its error is too small to change any quotient.
            const unsigned bits = 31 + std::bit_width(radix - 1);
            const auto reciprocal = static_cast<unsigned>(((std::uint64_t{1} << bits) + radix - 1) / radix);
            DeviceDigit entry{radix, reciprocal, bits, digit.word, digit.shift, {}};
            std::memcpy(entry.symbols, digit.alphabet.symbols().data(), radix);
            packed.append(reinterpret_cast<const char*>(&entry), sizeof entry);
        }
    }
    if (launch.sieve) {
        const std::vector<std::uint32_t>& table = launch.sieve->table;
        packed.append(reinterpret_cast<const char*>(table.data()), table.size() * sizeof table[0]);
    }
    return packed;
}

ByteView tail_bytes(const Frame& frame) {
    const auto as_bytes = [](const auto& words) {
        return ByteView(reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]);
    };
    return std::visit(as_bytes, frame.tail_table);
}

Bytes pack_heads(const Launch& launch) {
    const HashTraits& hash = traits(launch.frame->hash);
    Bytes packed(launch.heads.size() * (hash.state_words + hash.block_words) * hash.word_bytes, '\0');
    std::size_t place = 0;
    for (const Head& head : launch.heads) {
        for (std::size_t i = 0; i < hash.state_words + hash.block_words; ++i) {
            put_word(packed, place++, hash.word_bytes,
                     i < hash.state_words ? head.state[i] : head.block[i - hash.state_words]);
        }
    }
    return packed;
}

std::vector<Argument> search_arguments(const Program& program, const Launch& launch, const SearchGrid& grid,
                                       const SearchMemory& memory, std::uint64_t number) {
    const Frame& frame = *launch.frame;
    const auto word = [](std::size_t value) { return bytes_of(static_cast<std::uint32_t>(value)); };
    return {bytes_of(grid),
            memory.digits,
            word(frame.x.digits.size()),
            word(frame.y.digits.size()),
            memory.heads,
            memory.tail,
            word(frame.tail_blocks),
            memory.hits,
            word(memory.hits.size / sizeof(GridHit) - 1),
            memory.aborted,
            bytes_of(number),
            bytes_of(std::uint64_t{1}),
            pack_job_values(program, launch)};
}

}  // namespace noncegrid::gpu
