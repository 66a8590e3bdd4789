// The ways to lay a batch of messages over GPU threads. Each function is what one thread does;
// batch_entries.cu makes kernels of them, and the emulator calls them for every thread of a launch.
//
// They hash one block of SHA-256. Ahead of this file stand its tables kInitialState and kRoundConstants, and
// the functions hash_one_block, extend_schedule and one_round, all made from hashes/sha2.hpp.
#pragma once

namespace noncegrid::batch {

/// Memory moves 128 bits at a time.
struct alignas(16) Quad {
    u32 words[4];
};

/// Loads a quarter, 0 to 3, of a message's block: four words, into their places in `words`. SHA-256 reads
/// words big-endian.
NONCEGRID_DEVICE void load_quarter(const Work& work, u32 message, u32 quarter, u32* words) {
    const Quad quad = reinterpret_cast<const Quad*>(work.input)[4 * u64{message} + quarter];
    NONCEGRID_UNROLL
    for (u32 i = 0; i < 4; ++i) {
        words[4 * quarter + i] = swap_bytes(quad.words[i]);
    }
}

NONCEGRID_DEVICE void load_block(const Work& work, u32 message, u32* words) {
    NONCEGRID_UNROLL
    for (u32 quarter = 0; quarter < 4; ++quarter) {
        load_quarter(work, message, quarter, words);
    }
}

NONCEGRID_DEVICE void store_digest(const Work& work, u32 message, const u32 (&state)[8]) {
    Quad* const digest = reinterpret_cast<Quad*>(work.digests) + 2 * u64{message};
    digest[0] = {{swap_bytes(state[0]), swap_bytes(state[1]), swap_bytes(state[2]), swap_bytes(state[3])}};
    digest[1] = {{swap_bytes(state[4]), swap_bytes(state[5]), swap_bytes(state[6]), swap_bytes(state[7])}};
}

NONCEGRID_DEVICE void start(u32 (&state)[8]) {
    NONCEGRID_UNROLL
    for (u32 i = 0; i < 8; ++i) {
        state[i] = kInitialState[i];
    }
}

NONCEGRID_DEVICE void add_initial_state(u32 (&state)[8]) {
    NONCEGRID_UNROLL
    for (u32 i = 0; i < 8; ++i) {
        state[i] += kInitialState[i];
    }
}

/// The next word of the schedule, from the sixteen `before` it.
NONCEGRID_DEVICE u32 next_word(const u32* before, u32 one) {
    u32 word = 0;
    extend_schedule(nullptr, before, &word, {one});
    return word;
}

NONCEGRID_DEVICE void run_round(u32 (&state)[8], u32 t, u32 word, u32 one) {
    const u32 input = word + kRoundConstants[t];
    one_round(state, &input, state, {one});
}

/// The rounds over a finished schedule whose words lie `stride` apart.
NONCEGRID_DEVICE void run_rounds(const u32* schedule, u64 stride, u32 (&state)[8], u32 one) {
    start(state);
    NONCEGRID_UNROLL
    for (u32 t = 0; t < 64; ++t) {
        run_round(state, t, schedule[t * stride], one);
    }
}

// 1D, as textbooks write it. Loops index an array of 64 words, which therefore lives in memory.

NONCEGRID_DEVICE void hash_textbook(const Work& work, const Place& place) {
    const u32 message = own_message(place);
    if (message >= work.count) {
        return;
    }

    u32 w[64];
    load_block(work, message, w);
    NONCEGRID_KEEP_LOOP
    for (u32 t = 16; t < 64; ++t) {
        w[t] = next_word(&w[t - 16], 1);
    }
    u32 state[8];
    start(state);
    NONCEGRID_KEEP_LOOP
    for (u32 t = 0; t < 64; ++t) {
        run_round(state, t, w[t], 1);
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
    hash_one_block(nullptr, words, state, {work.one});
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
        NONCEGRID_UNROLL
        for (u32 t = 0; t < 16; ++t) {
            staged_word(work, message, t) = words[t];
        }
    }
}

NONCEGRID_DEVICE void stage_schedule(const Work& work, const Place& place) {
    if (const u32 message = own_message(place); message < work.count) {
        u32 words[64];
        NONCEGRID_UNROLL
        for (u32 t = 0; t < 16; ++t) {
            words[t] = staged_word(work, message, t);
        }
        NONCEGRID_UNROLL
        for (u32 t = 16; t < 64; ++t) {
            staged_word(work, message, t) = words[t] = next_word(&words[t - 16], work.one);
        }
    }
}

NONCEGRID_DEVICE void stage_rounds(const Work& work, const Place& place) {
    if (const u32 message = own_message(place); message < work.count) {
        u32 state[8];
        run_rounds(&staged_word(work, message, 0), work.count, state, work.one);
        NONCEGRID_UNROLL
        for (u32 i = 0; i < 8; ++i) {
            staged_word(work, message, 64 + i) = state[i];
        }
    }
}

NONCEGRID_DEVICE void stage_digest(const Work& work, const Place& place) {
    if (const u32 message = own_message(place); message < work.count) {
        u32 state[8];
        NONCEGRID_UNROLL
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

    u32* const w = shared + place.thread.x * kSharedRowWords;
    if (phase == 0) {
        NONCEGRID_KEEP_LOOP
        for (u32 quarter = y; quarter < 4; quarter += place.shape.y * place.shape.z) {
            load_quarter(work, message, quarter, w);
        }
    } else if (phase + 1 < kPhasesOf2d) {
        if (y < 2) {
            // Phase 1 makes words 16 and 17, and phase 24 makes words 62 and 63.
            u32* const word = w + 14 + 2 * phase + y;
            *word = next_word(word - 16, work.one);
        }
    } else if (y == 0) {
        u32 state[8];
        run_rounds(w, 1, state, work.one);
        add_initial_state(state);
        store_digest(work, message, state);
    }
}

}  // namespace noncegrid::batch
