// SHA-256, SHA-1 and SHA-512 for one GPU thread. This is CUDA, and also C++ for the emulator.
// Before it come grid/grid_math.hpp, batch_types.cuh and the constants of FIPS 180-4.
#pragma once

#ifdef __CUDACC__
#define BATCH_UNROLL _Pragma("unroll")
#define BATCH_KEEP_LOOP _Pragma("unroll 1")
#else
#define BATCH_UNROLL
#define BATCH_KEEP_LOOP
#endif

namespace noncegrid::batch {

template <class Word>
NONCEGRID_DEVICE Word rotate_right(Word word, unsigned bits) {
    return word >> bits | word << (8 * sizeof(Word) - bits);
}

template <class Word>
NONCEGRID_DEVICE Word choose(Word by, Word set, Word clear) {
    return (by & set) ^ (~by & clear);
}

template <class Word>
NONCEGRID_DEVICE Word majority(Word a, Word b, Word c) {
    return (a & b) ^ (a & c) ^ (b & c);
}

NONCEGRID_DEVICE u32 swap_bytes(u32 word) {
#ifdef __CUDACC__
    return __byte_perm(word, 0, 0x0123);
#else
    return __builtin_bswap32(word);
#endif
}

/// Ends a round: every word of the state moves down one place. Unrolled, this only renames registers.
template <class Word, unsigned kWords>
NONCEGRID_DEVICE void push_front(Word (&state)[kWords], Word first) {
    BATCH_UNROLL
    for (unsigned i = kWords - 1; i > 0; --i) {
        state[i] = state[i - 1];
    }
    state[0] = first;
}

struct Sha256 {
    using Word = u32;
    static constexpr unsigned kStateWords = 8;
    static constexpr unsigned kRounds = 64;

    /// 1, but the compiler can't know that. a * one + b runs on the multiplier, which is otherwise idle, and
    /// leaves the integer ALU to the rotations and the logic. A running sum goes in as a, or the
    /// compiler takes the common factor out and adds on the ALU after all.
    u32 one;
    NONCEGRID_DEVICE u32 add(u32 a, u32 b) const { return a * one + b; }

    NONCEGRID_DEVICE static u32 initial(unsigned i) { return static_cast<u32>(kSha2InitialState[i] >> 32); }
    NONCEGRID_DEVICE static u32 constant(unsigned t) {
        return static_cast<u32>(kSha2RoundConstants[t] >> 32);
    }

    /// The next word of the schedule, from those 16, 15, 7 and 2 places before it.
    NONCEGRID_DEVICE u32 expand(u32 w16, u32 w15, u32 w7, u32 w2) const {
        const u32 sigma0 = rotate_right(w15, 7) ^ rotate_right(w15, 18) ^ w15 >> 3;
        const u32 sigma1 = rotate_right(w2, 17) ^ rotate_right(w2, 19) ^ w2 >> 10;
        return add(add(add(w16, w7), sigma0), sigma1);
    }

    /// Word t of the schedule. Word i is kept at w[i % 16].
    NONCEGRID_DEVICE u32 schedule(const u32 (&w)[16], unsigned t) const {
        return expand(w[t % 16], w[(t + 1) % 16], w[(t + 9) % 16], w[(t + 14) % 16]);
    }

    NONCEGRID_DEVICE void round(u32 (&state)[8], unsigned t, u32 word) const {
        const u32 a = state[0];
        const u32 e = state[4];
        // The three rotations of each sum are nested, since the outer one and its + are one instruction.
        const u32 sum0 = rotate_right(a ^ rotate_right(a, 11) ^ rotate_right(a, 20), 2);
        const u32 sum1 = rotate_right(e ^ rotate_right(e, 5) ^ rotate_right(e, 19), 6);
        const u32 t1 = add(add(state[7], word + constant(t)), choose(e, state[5], state[6])) + sum1;
        state[3] = add(state[3], t1);
        push_front(state, add(majority(a, state[1], state[2]), t1) + sum0);
    }
};

struct Sha512 {
    using Word = u64;
    static constexpr unsigned kStateWords = 8;
    static constexpr unsigned kRounds = 80;

    NONCEGRID_DEVICE static u64 initial(unsigned i) { return kSha2InitialState[i]; }

    NONCEGRID_DEVICE static u64 schedule(const u64 (&w)[16], unsigned t) {
        const u64 w15 = w[(t + 1) % 16];
        const u64 w2 = w[(t + 14) % 16];
        const u64 sigma0 = rotate_right(w15, 1) ^ rotate_right(w15, 8) ^ w15 >> 7;
        const u64 sigma1 = rotate_right(w2, 19) ^ rotate_right(w2, 61) ^ w2 >> 6;
        return w[t % 16] + sigma0 + w[(t + 9) % 16] + sigma1;
    }

    NONCEGRID_DEVICE static void round(u64 (&state)[8], unsigned t, u64 word) {
        const u64 a = state[0];
        const u64 e = state[4];
        const u64 sum0 = rotate_right(a, 28) ^ rotate_right(a, 34) ^ rotate_right(a, 39);
        const u64 sum1 = rotate_right(e, 14) ^ rotate_right(e, 18) ^ rotate_right(e, 41);
        const u64 t1 = state[7] + sum1 + choose(e, state[5], state[6]) + kSha2RoundConstants[t] + word;
        state[3] += t1;
        push_front(state, t1 + sum0 + majority(a, state[1], state[2]));
    }
};

struct Sha1 {
    using Word = u32;
    static constexpr unsigned kStateWords = 5;
    static constexpr unsigned kRounds = 80;

    NONCEGRID_DEVICE static u32 initial(unsigned i) { return kSha1InitialState[i]; }

    NONCEGRID_DEVICE static u32 schedule(const u32 (&w)[16], unsigned t) {
        return rotate_right(w[t % 16] ^ w[(t + 2) % 16] ^ w[(t + 8) % 16] ^ w[(t + 13) % 16], 31);
    }

    NONCEGRID_DEVICE static void round(u32 (&state)[5], unsigned t, u32 word) {
        const u32 b = state[1];
        const u32 mixed = t < 20        ? choose(b, state[2], state[3])
                          : t / 20 == 2 ? majority(b, state[2], state[3])
                                        : b ^ state[2] ^ state[3];
        state[1] = rotate_right(b, 2);
        push_front(state, rotate_right(state[0], 27) + mixed + state[4] + kSha1RoundConstants[t / 20] + word);
    }
};

template <class Hash>
NONCEGRID_DEVICE void start(typename Hash::Word (&state)[Hash::kStateWords]) {
    BATCH_UNROLL
    for (unsigned i = 0; i < Hash::kStateWords; ++i) {
        state[i] = Hash::initial(i);
    }
}

/// Hashes one block into `state`. The schedule overwrites `words` as it goes, so that it all fits in
/// registers.
template <class Hash>
NONCEGRID_DEVICE void compress(const Hash& hash, typename Hash::Word (&state)[Hash::kStateWords],
                               typename Hash::Word (&words)[16]) {
    typename Hash::Word working[Hash::kStateWords];
    BATCH_UNROLL
    for (unsigned i = 0; i < Hash::kStateWords; ++i) {
        working[i] = state[i];
    }
    BATCH_UNROLL
    for (unsigned t = 0; t < Hash::kRounds; ++t) {
        if (t >= 16) {
            words[t % 16] = hash.schedule(words, t);
        }
        hash.round(working, t, words[t % 16]);
    }
    BATCH_UNROLL
    for (unsigned i = 0; i < Hash::kStateWords; ++i) {
        state[i] += working[i];
    }
}

}  // namespace noncegrid::batch
