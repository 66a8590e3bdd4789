// The 2D search kernel in OpenCL C. It shares out the work as cuda/search.cuh does, by the arithmetic that
// grid/grid_math.hpp explains, and takes the fields of gpu/kernels/search_arguments.hpp. The generated functions
// for_x, for_y and for_xy, and constants such as kBlockX, stand ahead of this file.

#define kThreads (kBlockX * kBlockY * kBlockZ)

typedef struct {
    uint candidates, x_first, x_count, y_first, y_count, y_per_block;
} SearchGrid;

typedef struct {
    uint radix, reciprocal, reciprocal_bits, word, shift;
    uchar symbols[256];
} DeviceDigit;

typedef struct {
    Word words[kJobValues];
} JobValues;

// Writes the digits of `value` into `words`, which stand for the window. `word_mask` has a bit for each word
// that a digit may lie in.
NONCEGRID_DEVICE void write_digits(__global const DeviceDigit* digits, uint count, uint value, ulong word_mask,
                                   Word* words) {
#pragma unroll
    for (uint word = 0; word < kDigitWords; ++word) {
        words[word] = 0;
    }
#pragma unroll 1
    for (uint i = 0; i < count; ++i) {
        const uint higher = (uint)((ulong)value * digits[i].reciprocal >> digits[i].reciprocal_bits);
        const Word symbol = (Word)digits[i].symbols[value - higher * digits[i].radix] << digits[i].shift;
        const uint place = digits[i].word;
        value = higher;
        // Indexing by `place` would move the array from registers to memory.
#pragma unroll
        for (uint word = 0; word < kDigitWords; ++word) {
            words[word] |= (word_mask >> word & 1) != 0 && word == place ? symbol : 0;
        }
    }
}

NONCEGRID_INLINE uint candidate_of(uint nth) {
    return ((uint)get_group_id(0) * kPerThread + nth) * kBlockX + (uint)get_local_id(0);
}

__kernel __attribute__((reqd_work_group_size(kBlockX, kBlockY, kBlockZ))) void search(
    const SearchGrid grid, __global const DeviceDigit* digits, uint x_digits, uint y_digits,
    __global const Word* heads, __global const Quad* tail_rows, uint tail_blocks, __global uint* hits,
    uint hit_capacity, __global const volatile ulong* aborted, ulong number, ulong one,
    const JobValues job) {
    __local Quad tile_rows[kTileRows][kRowQuads];
    // One thread reads the host's word for all, so that they leave together.
    __local uint is_aborted;
    const uint first_row = kBlockY * kBlockZ > 1 ? (uint)(get_local_id(2) * kBlockY + get_local_id(1)) : 0;
    const uint rank = first_row * kBlockX + (uint)get_local_id(0);
    // The sieve's table follows the digits. Mesa 22's compiler misplaces it unless the offset is in bytes.
    __global const uint* table =
        (__global const uint*)((__global const uchar*)digits + (x_digits + y_digits) * sizeof *digits);
    const Tail tail = {tail_rows, tail_blocks};
    const Multipliers times = {(uint)one};
    if (rank == 0) {
        is_aborted = *aborted >= number;
    }

    Word held[kPerThread][kXValues];
#pragma unroll
    for (uint nth = 0; nth < kPerThread; ++nth) {
        // A thread beyond the last candidate still helps with the tiles.
        const uint own = candidate_of(nth) < grid.candidates ? candidate_of(nth) : 0;
        Word words[kDigitWords];
        write_digits(digits, x_digits, grid.x_first + own % grid.x_count, kXWords, words);
        __global const Word* head = heads + (ulong)(own / grid.x_count) * kHeadWords;
        for_x(job.words, head, head + kStateWords, words, held[nth]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint slice = (uint)get_group_id(1) * grid.y_per_block;
    const uint end = slice + min(grid.y_count - slice, grid.y_per_block);
    for (uint start = slice; start < end && !is_aborted; start += kTileRows) {
        const uint rows = min(end - start, kTileRows);
        for (uint row = rank; row < rows; row += kThreads) {
            Word words[kDigitWords];
            write_digits(digits + x_digits, y_digits, grid.y_first + start + row, kYWords, words);
            for_y(job.words, words, tile_rows[row]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (candidate_of(0) < grid.candidates) {
#pragma unroll 1
            for (uint row = first_row; row < rows; row += kBlockY * kBlockZ) {
                Word miss[kPerThread];
                bool any_hit = false;
#pragma unroll
                for (uint nth = 0; nth < kPerThread; ++nth) {
                    miss[nth] = for_xy(job.words, held[nth], tile_rows[row], tail, table, times, /*zeros=*/0);
                    any_hit |= miss[nth] == 0;
                }
                // One branch serves all the thread's candidates.
                if (any_hit) {
#pragma unroll
                    for (uint nth = 0; nth < kPerThread; ++nth) {
                        if (miss[nth] == 0 && candidate_of(nth) < grid.candidates) {
                            const uint place = atomic_inc(hits);
                            if (place < hit_capacity) {
                                hits[2 + 2 * place] = candidate_of(nth);
                                hits[3 + 2 * place] = grid.y_first + start + row;
                            }
                        }
                    }
                }
            }
        }
        if (rank == 0) {
            is_aborted = *aborted >= number;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
