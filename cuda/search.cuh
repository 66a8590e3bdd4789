// The 2D search kernel. It hashes every candidate, which is one x of one message, with every y.
// grid/frame.hpp explains x and y, and grid/grid_math.hpp shows how they are shared out. In each thread
// block:
//
//   for_x    each thread does the work that depends on x alone, and keeps the results in registers
//   for_y    the threads split the work for a tile of y, and leave a row for each y in shared memory
//   for_xy   each thread finishes the hashes of its candidates with those rows; a result of 0 is a hit
//
// The last two repeat for each tile. source.cpp puts these three functions, `Word` and constants such
// as kBlockX in front of this file.

namespace noncegrid {

constexpr unsigned kThreads = kBlockX * kBlockY * kBlockZ;

/// What the host has computed for this launch: the exports of the program's job stage.
struct JobValues {
    Word words[kJobValues];
};

/// Writes the digits of `value` into `words`, which stand for the window and start as zeros. WordMask has a
/// bit for each word that a digit may lie in. The last word lies past the window, and stays zero.
template <op::u64 WordMask>
NONCEGRID_DEVICE void write_digits(const DeviceDigit* digits, unsigned count, unsigned value,
                                   Word (&words)[kDigitWords]) {
#pragma unroll 1
    for (unsigned i = 0; i < loop_bound(count); ++i) {
        const DeviceDigit& digit = digits[i];
        const auto higher = static_cast<unsigned>(op::u64{value} * digit.reciprocal >> digit.reciprocal_bits);
        const Word symbol = static_cast<Word>(digit.symbols[value - higher * digit.radix]) << digit.shift;
        value = higher;
        // Indexing by digit.word would move the array from registers to memory.
#pragma unroll
        for (unsigned word = 0; word < kDigitWords; ++word) {
            words[word] |= (WordMask >> word & 1) != 0 && word == digit.word ? symbol : 0;
        }
    }
}

NONCEGRID_DEVICE void record_hit(const SearchArguments& arguments, unsigned candidate, unsigned y) {
    const unsigned place = atomicAdd(&arguments.hits[0].candidate, 1U);
    if (place < arguments.hit_capacity) {
        arguments.hits[1 + place] = {candidate, y};
    }
}

extern "C" __global__ void __launch_bounds__(kThreads, kResidentBlocks)
    search(const SearchArguments arguments, const JobValues job) {
    __shared__ Quad tile_rows[kTileRows][kRowQuads];
    const SearchGrid& grid = arguments.grid;
    const Dim3 block{kBlockX, kBlockY, kBlockZ};
    const Dim3 thread{threadIdx.x, kBlockY > 1 ? threadIdx.y : 0, kBlockZ > 1 ? threadIdx.z : 0};
    const auto* table =
        reinterpret_cast<const unsigned*>(arguments.digits + arguments.x_digits + arguments.y_digits);
    const Tail tail{static_cast<const Quad*>(arguments.tail), arguments.tail_blocks};
    const auto one = static_cast<unsigned>(arguments.one);
    // Adding a zero from memory keeps the two apart. If they are loaded as a pair, the compiler may put
    // nearly all registers in one bank, which halves the speed.
    const Multipliers times{one, one + arguments.hits->y};
    const auto candidate = [&](unsigned nth) {
        return candidate_of(blockIdx.x, kBlockX, thread.x, kPerThread, nth);
    };

    // A barrier that also tells whether the host has aborted the launch. Only one thread reads the flag, so
    // all get the same answer and leave together.
    const auto meet_and_see_abort = [&] {
        return __syncthreads_or(thread_rank(thread, block) == 0 && *arguments.aborted >= arguments.number);
    };
    if (meet_and_see_abort()) {
        return;
    }

    // This loop is kept, since each copy of for_x is slow to compile. To stay in registers, `held` can't be
    // indexed by `nth`, so each pass moves the earlier candidates down and fills the last place.
    Word held[kPerThread][kXValues] = {};
#pragma unroll 1
    for (unsigned nth = 0; nth < kPerThread; ++nth) {
#pragma unroll
        for (unsigned i = 0; i + kXValues < kPerThread * kXValues; ++i) {
            held[i / kXValues][i % kXValues] = held[i / kXValues + 1][i % kXValues];
        }
        // A thread beyond the last candidate still helps with the tiles, so it must not leave.
        const unsigned own = candidate(nth) < grid.candidates ? candidate(nth) : 0;
        Word digits[kDigitWords] = {};
        write_digits<kXWords>(arguments.digits, arguments.x_digits, grid.x_first + own % grid.x_count,
                              digits);
        const Word* head =
            static_cast<const Word*>(arguments.heads) + own / grid.x_count * op::u64{kHeadWords};
        for_x(job.words, head, head + kStateWords, digits, held[kPerThread - 1]);
    }

#if NONCEGRID_POOL_WORDS > 0
    // With sliced words (see slices.cuh) the threads of a warp need each other, so even one without a
    // candidate has to hash.
    __shared__ Word pool[NONCEGRID_POOL_WORDS][32];
    fill_pool(job.words, held[0], op::Pool<kBlockY * kBlockZ>{pool, first_row_of(thread, block)});
    const op::Ring ring;
    const bool hashes = true;
    const auto miss_of = [&](unsigned, const Quad* row) {
        return op::any_own_bit(for_xy(job.words, &pool[0][thread.x], row, tail, table, ring));
    };
#else
    // See kept_zeros in gpu/tuning.hpp. Each is loaded, so that the compiler takes them for different
    // numbers.
    Word zeros[kPerThread][kKeptZeros + 1];
#pragma unroll
    for (unsigned i = 0; i < kPerThread * kKeptZeros; ++i) {
        zeros[i % kPerThread][i / kPerThread] = static_cast<const volatile GridHit*>(arguments.hits)->y;
    }
    // All threads must reach a barrier within a hash, so with any, even one without a candidate has to hash.
    const bool hashes = kBarriers > 0 || candidate(0) < grid.candidates;
    const auto miss_of = [&](unsigned nth, const Quad* row) {
        return for_xy(job.words, held[nth], row, tail, table, times, zeros[nth]);
    };
#endif

    for (unsigned nth_tile = 0;; ++nth_tile) {
        const Tile tile = tile_of(grid, blockIdx.y, kTileRows, nth_tile);
        if (tile.rows == 0) {
            return;
        }
        for (unsigned row = thread_rank(thread, block); row < tile.rows; row += kThreads) {
            Word digits[kDigitWords] = {};
            write_digits<kYWords>(arguments.digits + arguments.x_digits, arguments.y_digits,
                                  tile.y_first + row, digits);
            for_y(job.words, digits, tile_rows[row]);
        }
        __syncthreads();
        if (hashes) {
#pragma unroll 1
            for (unsigned row = first_row_of(thread, block); row < tile.rows; row += kBlockY * kBlockZ) {
                Word miss[kPerThread];
                bool any_hit = false;
#pragma unroll
                for (unsigned nth = 0; nth < kPerThread; ++nth) {
                    miss[nth] = miss_of(nth, tile_rows[row]);
                    any_hit |= miss[nth] == 0;
                }
                // One branch serves all the thread's candidates.
                if (__builtin_expect(any_hit, 0)) {
#pragma unroll
                    for (unsigned nth = 0; nth < kPerThread; ++nth) {
                        if (miss[nth] == 0 && candidate(nth) < grid.candidates) {
                            record_hit(arguments, candidate(nth), tile.y_first + row);
                        }
                    }
                }
            }
        }
        // The flag is read at this barrier, since at the one after for_y it slows SHA-256 by 1%.
        if (meet_and_see_abort()) {
            return;
        }
    }
}

}  // namespace noncegrid
