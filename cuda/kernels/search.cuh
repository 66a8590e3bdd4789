// The 2D search kernel. x is a candidate message, which one thread holds as its hash state. y is the nonce's
// low digits: the threads of a block split the work that depends on y alone, leave it in shared memory, and
// then each hashes its own candidates with every y.
//
// The generator puts `Word`, the k-constants and the functions for_x, for_y and for_xy in front of this file.

namespace noncegrid {

constexpr unsigned kThreads = kBlockX * kBlockY * kBlockZ;

struct JobValues {
    Word words[kJobValues];
};

/// The window's words with only the digits of `value` in them, and one more word that stays zero.
template <unsigned WordMask>
NONCEGRID_DEVICE void write_digits(const DeviceDigit* digits, unsigned count, unsigned value,
                                   Word (&words)[33]) {
#pragma unroll 1
    for (unsigned i = 0; i < count; ++i) {
        const DeviceDigit& digit = digits[i];
        const Word symbol = static_cast<Word>(digit.symbols[value % digit.radix]) << digit.shift;
        value /= digit.radix;
        // Indexing by digit.word would move the array from registers to memory.
#pragma unroll
        for (unsigned word = 0; word < 32; ++word) {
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
    const Tail tail{static_cast<const Quad*>(arguments.tail), arguments.tail_blocks};
    const op::Multipliers times{arguments.one, arguments.one_shifted_by_7};
    const auto candidate = [&](unsigned nth) {
        return candidate_of(blockIdx.x, kBlockX, thread.x, kPerThread, nth);
    };

    Word held[kPerThread][kXValues];
#pragma unroll
    for (unsigned nth = 0; nth < kPerThread; ++nth) {
        // A thread beyond the last candidate still helps with the tiles, so it must not leave.
        const unsigned own = candidate(nth) < grid.candidates ? candidate(nth) : 0;
        Word digits[33] = {};
        write_digits<kXWordMask>(arguments.digits, arguments.x_digits, grid.x_first + own % grid.x_count,
                                 digits);
        for_x(job.words, static_cast<const Word*>(arguments.heads) + own / grid.x_count * 24ULL, digits,
              held[nth]);
    }

    for (unsigned nth_tile = 0;; ++nth_tile) {
        const Tile tile = tile_of(grid, blockIdx.y, kTileRows, nth_tile);
        if (tile.rows == 0) {
            return;
        }
        for (unsigned row = thread_rank(thread, block); row < tile.rows; row += kThreads) {
            Word digits[33] = {};
            write_digits<kYWordMask>(arguments.digits + arguments.x_digits, arguments.y_digits,
                                     tile.y_first + row, digits);
            for_y(job.words, digits, tile_rows[row]);
        }
        __syncthreads();

        if (candidate(0) < grid.candidates) {
#pragma unroll 1
            for (unsigned row = first_row_of(thread, block); row < tile.rows; row += kBlockY * kBlockZ) {
                Word miss[kPerThread];
#pragma unroll
                for (unsigned nth = 0; nth < kPerThread; ++nth) {
                    miss[nth] = for_xy(job.words, held[nth], tile_rows[row], tail, times);
                }
#pragma unroll
                for (unsigned nth = 0; nth < kPerThread; ++nth) {
                    if (__builtin_expect(miss[nth] == 0, 0) &&
                        (nth == 0 || candidate(nth) < grid.candidates)) {
                        record_hit(arguments, candidate(nth), tile.y_first + row);
                    }
                }
            }
        }
        __syncthreads();
    }
}

}  // namespace noncegrid
