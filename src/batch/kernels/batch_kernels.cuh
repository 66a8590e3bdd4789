// The ways to lay a batch of messages over GPU threads. Each function is what one thread does;
// batch_entries.cu makes kernels of them, and the emulator calls them for every thread of a launch.
#pragma once

namespace noncegrid::batch {

/// blockIdx.x, blockDim and threadIdx.
struct Place {
    u32 block;
    Dim3 shape;
    Dim3 thread;
};

/// One thread for each message, whatever the block's shape. The last block may have threads to spare.
NONCEGRID_DEVICE u32 own_message(const Place& place) {
    const Dim3 shape = place.shape;
    return static_cast<u32>(
        item_of(place.block, shape.x * shape.y * shape.z, thread_rank(place.thread, shape)));
}

/// Memory moves 128 bits at a time.
struct alignas(16) Quad {
    u32 words[4];
};

/// Words 4 · quarter and the next three of a message's block. SHA-256 reads words big-endian.
NONCEGRID_DEVICE void load_quarter(const Work& work, u32 message, u32 quarter, u32* words) {
    const Quad quad = reinterpret_cast<const Quad*>(work.input)[4 * u64{message} + quarter];
    BATCH_UNROLL
    for (u32 i = 0; i < 4; ++i) {
        words[4 * quarter + i] = swap_bytes(quad.words[i]);
    }
}

NONCEGRID_DEVICE void load_block(const Work& work, u32 message, u32* words) {
    BATCH_UNROLL
    for (u32 quarter = 0; quarter < 4; ++quarter) {
        load_quarter(work, message, quarter, words);
    }
}

NONCEGRID_DEVICE void store_digest(const Work& work, u32 message, const u32 (&state)[8]) {
    Quad* const digest = reinterpret_cast<Quad*>(work.digests) + 2 * u64{message};
    digest[0] = {{swap_bytes(state[0]), swap_bytes(state[1]), swap_bytes(state[2]), swap_bytes(state[3])}};
    digest[1] = {{swap_bytes(state[4]), swap_bytes(state[5]), swap_bytes(state[6]), swap_bytes(state[7])}};
}

NONCEGRID_DEVICE void add_initial_state(u32 (&state)[8]) {
    BATCH_UNROLL
    for (u32 i = 0; i < 8; ++i) {
        state[i] += Sha256::initial(i);
    }
}

/// The rounds over a finished schedule whose words lie `stride` apart.
NONCEGRID_DEVICE void run_rounds(const Sha256& hash, const u32* schedule, u64 stride, u32 (&state)[8]) {
    start<Sha256>(state);
    BATCH_UNROLL
    for (u32 t = 0; t < 64; ++t) {
        hash.round(state, t, schedule[t * stride]);
    }
}

// 1D, as textbooks write it. Loops index an array of 64 words, which therefore lives in memory.

NONCEGRID_DEVICE void hash_textbook(const Work& work, const Place& place) {
    const u32 message = own_message(place);
    if (message >= work.count) {
        return;
    }
    const Sha256 hash{1};
    u32 w[64];
    load_block(work, message, w);
    BATCH_KEEP_LOOP
    for (u32 t = 16; t < 64; ++t) {
        w[t] = hash.expand(w[t - 16], w[t - 15], w[t - 7], w[t - 2]);
    }
    u32 state[8];
    start<Sha256>(state);
    BATCH_KEEP_LOOP
    for (u32 t = 0; t < 64; ++t) {
        hash.round(state, t, w[t]);
    }
    add_initial_state(state);
    store_digest(work, message, state);
}

// 1D, with the rounds written out. Between the load and the store nothing leaves the registers.

NONCEGRID_DEVICE void hash_1d(const Work& work, const Place& place) {
    const u32 message = own_message(place);
    if (message >= work.count) {
        return;
    }
    u32 words[16];
    load_block(work, message, words);
    u32 state[8];
    start<Sha256>(state);
    compress(Sha256{work.one}, state, words);
    store_digest(work, message, state);
}

// Staged: a kernel for each step, which hands its result on through device memory. Word t of all messages
// lies together, so that a warp reads and writes whole lines.

NONCEGRID_DEVICE u32& staged_word(const Work& work, u32 message, u32 t) {
    return work.scratch[u64{t} * work.count + message];
}

NONCEGRID_DEVICE void stage_load(const Work& work, const Place& place) {
    if (const u32 message = own_message(place); message < work.count) {
        u32 words[16];
        load_block(work, message, words);
        BATCH_UNROLL
        for (u32 t = 0; t < 16; ++t) {
            staged_word(work, message, t) = words[t];
        }
    }
}

NONCEGRID_DEVICE void stage_schedule(const Work& work, const Place& place) {
    if (const u32 message = own_message(place); message < work.count) {
        u32 words[16];
        BATCH_UNROLL
        for (u32 t = 0; t < 16; ++t) {
            words[t] = staged_word(work, message, t);
        }
        BATCH_UNROLL
        for (u32 t = 16; t < 64; ++t) {
            words[t % 16] = Sha256{work.one}.schedule(words, t);
            staged_word(work, message, t) = words[t % 16];
        }
    }
}

NONCEGRID_DEVICE void stage_rounds(const Work& work, const Place& place) {
    if (const u32 message = own_message(place); message < work.count) {
        u32 state[8];
        run_rounds(Sha256{work.one}, &staged_word(work, message, 0), work.count, state);
        BATCH_UNROLL
        for (u32 i = 0; i < 8; ++i) {
            staged_word(work, message, 64 + i) = state[i];
        }
    }
}

NONCEGRID_DEVICE void stage_digest(const Work& work, const Place& place) {
    if (const u32 message = own_message(place); message < work.count) {
        u32 state[8];
        BATCH_UNROLL
        for (u32 i = 0; i < 8; ++i) {
            state[i] = staged_word(work, message, 64 + i);
        }
        add_initial_state(state);
        store_digest(work, message, state);
    }
}

// 2D: x is the message, and the two or more y threads of its column share its schedule. The block meets at a
// barrier after each phase. Word t needs word t - 2, so only two words can be made at once; round t needs
// round t - 1, so the rounds are one thread's work.

NONCEGRID_DEVICE void hash_2d(const Work& work, const Place& place, u32 phase, u32* shared) {
    const u32 message = static_cast<u32>(item_of(place.block, place.shape.x, place.thread.x));
    const u32 y = first_row_of(place.thread, place.shape);
    if (message >= work.count) {
        return;
    }
    const Sha256 hash{work.one};
    u32* const w = shared + place.thread.x * kSharedRowWords;
    if (phase == 0) {
        BATCH_KEEP_LOOP
        for (u32 quarter = y; quarter < 4; quarter += place.shape.y * place.shape.z) {
            load_quarter(work, message, quarter, w);
        }
    } else if (phase + 1 < kPhasesOf2d) {
        if (y < 2) {
            u32* const word = w + 14 + 2 * phase + y;
            *word = hash.expand(word[-16], word[-15], word[-7], word[-2]);
        }
    } else if (y == 0) {
        u32 state[8];
        run_rounds(hash, w, 1, state);
        add_initial_state(state);
        store_digest(work, message, state);
    }
}

// Messages of any length and in any hash, one thread for each. The thread pads its message as it reads it.

template <class Hash>
NONCEGRID_DEVICE void absorb_message(const Hash& hash, const u8* bytes, u32 size,
                                     typename Hash::Word (&state)[Hash::kStateWords]) {
    using Word = typename Hash::Word;
    constexpr u32 kWordBytes = sizeof(Word);
    constexpr u32 kBlockBytes = 16 * kWordBytes;
    const u32 blocks = (size + 2 * kWordBytes) / kBlockBytes + 1;
    start<Hash>(state);
    for (u32 block = 0; block < blocks; ++block) {
        Word words[16] = {};
        BATCH_UNROLL
        for (u32 i = 0; i < kBlockBytes; ++i) {
            const u32 at = block * kBlockBytes + i;
            const u32 byte = at < size ? bytes[at] : at == size ? 0x80 : 0;
            words[i / kWordBytes] = words[i / kWordBytes] << 8 | byte;
        }
        if (block + 1 == blocks) {
            words[14] = static_cast<Word>(kWordBytes == 4 ? size >> 29 : 0);
            words[15] = Word{size} * 8;
        }
        compress(hash, state, words);
    }
}

template <bool kTwice, class Hash>
NONCEGRID_DEVICE void hash_slice(const Hash& hash, const Work& work, const Place& place) {
    using Word = typename Hash::Word;
    const u32 message = own_message(place);
    if (message >= work.count) {
        return;
    }
    const Slice slice = work.slices[message];
    Word state[Hash::kStateWords];
    absorb_message(hash, work.input + slice.offset, slice.size, state);
    if constexpr (kTwice) {
        Word words[16] = {state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]};
        words[8] = 0x80000000;
        words[15] = 256;
        start<Hash>(state);
        compress(hash, state, words);
    }
    constexpr u32 kHalves = sizeof(Word) / 4;
    u32* const digest = reinterpret_cast<u32*>(work.digests) + u64{message} * Hash::kStateWords * kHalves;
    BATCH_UNROLL
    for (u32 i = 0; i < Hash::kStateWords * kHalves; ++i) {
        digest[i] = swap_bytes(static_cast<u32>(state[i / kHalves] >> 32 * (kHalves - 1 - i % kHalves)));
    }
}

NONCEGRID_DEVICE void slices_sha256(const Work& work, const Place& place) {
    hash_slice<false>(Sha256{work.one}, work, place);
}

NONCEGRID_DEVICE void slices_sha256d(const Work& work, const Place& place) {
    hash_slice<true>(Sha256{work.one}, work, place);
}

NONCEGRID_DEVICE void slices_sha1(const Work& work, const Place& place) {
    hash_slice<false>(Sha1{}, work, place);
}

NONCEGRID_DEVICE void slices_sha512(const Work& work, const Place& place) {
    hash_slice<false>(Sha512{}, work, place);
}

}  // namespace noncegrid::batch
