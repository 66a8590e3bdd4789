#include "cuda/search_kernel.hpp"

#include <cstring>

#include "cuda/cache.hpp"

namespace noncegrid::gpu {
namespace {

std::string tuning_key(const Shape& shape, const DeviceInfo& device) {
    return "tuning " + device.name + " " + shape.key();
}

/// GPUs and their hosts are little-endian, so a narrow word is the start of its wide one.
void put_word(Bytes& packed, std::size_t place, std::size_t word_bytes, WideWord word) {
    if (word_bytes == 4) {
        std::memcpy(&packed[place * 4], &word, 4);
    } else {
        std::memcpy(&packed[place * 8], &word, 8);
    }
}

}  // namespace

Tuning preferred_tuning(const Shape& shape, const DeviceInfo& device) {
    try {
        if (const auto key = read_cache(tuning_key(shape, device))) {
            return Tuning::from_key(*key);
        }
    } catch (const InputError&) {
        // Written by a release with other switches; the defaults serve until the next `bench tune`.
    }
    return default_tuning(shape, device.model);
}

bool remember_tuning(const Shape& shape, const DeviceInfo& device, const Tuning& tuning) {
    return write_cache(tuning_key(shape, device), tuning.key());
}

bool own_shape_helps(const Launch& launch) {
    return !launch.from_list || launch.frame->shares_schedule();
}

Bytes pack_digits(const Frame& frame) {
    Bytes packed;
    for (const Axis* axis : {&frame.x, &frame.y}) {
        for (const Digit& digit : axis->digits) {
            DeviceDigit entry{digit.alphabet.radix(), digit.word, digit.shift, {}};
            std::memcpy(entry.symbols, digit.alphabet.symbols().data(), digit.alphabet.radix());
            packed.append(reinterpret_cast<const char*>(&entry), sizeof entry);
        }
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

Bytes pack_job_values(const Program& program, const Launch& launch) {
    const std::size_t word_bytes = traits(launch.frame->hash).word_bytes;
    const std::vector<WideWord> values = compute_job_values(program, launch);
    Bytes packed(std::max<std::size_t>(values.size(), 1) * word_bytes, '\0');
    for (std::size_t i = 0; i < values.size(); ++i) {
        put_word(packed, i, word_bytes, values[i]);
    }
    return packed;
}

SearchArguments search_arguments(const Launch& launch, const SearchGeometry& geometry,
                                 std::size_t hit_capacity) {
    const Frame& frame = *launch.frame;
    return {.grid = geometry.rectangle,
            .x_digits = static_cast<unsigned>(frame.x.digits.size()),
            .y_digits = static_cast<unsigned>(frame.y.digits.size()),
            .tail_blocks = static_cast<unsigned>(frame.tail_blocks),
            .hit_capacity = static_cast<unsigned>(hit_capacity),
            .number = 1,
            .one = 1,
            .one_shifted_by_7 = 128};
}

}  // namespace noncegrid::gpu
