// Which thread takes which work. The kernels and the emulator both run this code, so it includes nothing.
#pragma once

#ifdef __CUDACC__
#define NONCEGRID_DEVICE __device__ __forceinline__
#define NONCEGRID_UNROLL _Pragma("unroll")
#define NONCEGRID_KEEP_LOOP _Pragma("unroll 1")
#else
#define NONCEGRID_DEVICE inline
#define NONCEGRID_UNROLL
#define NONCEGRID_KEEP_LOOP
#endif

namespace noncegrid {

struct Dim3 {
    unsigned x = 1;
    unsigned y = 1;
    unsigned z = 1;
};

/// The item, along one axis, of a thread in a launch of one thread for each item.
NONCEGRID_DEVICE unsigned long long item_of(unsigned block, unsigned block_size, unsigned thread) {
    return static_cast<unsigned long long>(block) * block_size + thread;
}

/// A thread's number within its block.
NONCEGRID_DEVICE unsigned thread_rank(Dim3 thread, Dim3 block) {
    return (thread.z * block.y + thread.y) * block.x + thread.x;
}

/// The rectangle of a search launch.
struct SearchGrid {
    /// Messages times x values. Threads beyond them are idle.
    unsigned candidates;
    unsigned x_first;
    unsigned x_count;
    unsigned y_first;
    unsigned y_count;
    /// blockIdx.y picks one slice of this many y values.
    unsigned y_per_block;
};

/// The `nth` of the candidates that a thread holds.
NONCEGRID_DEVICE unsigned candidate_of(unsigned block_x, unsigned width, unsigned thread_x,
                                       unsigned per_thread, unsigned nth) {
    return static_cast<unsigned>(item_of(block_x * per_thread + nth, width, thread_x));
}

/// Threads that share threadIdx.x share their candidates, and take the rows of a tile in turn, from this one.
NONCEGRID_DEVICE unsigned first_row_of(Dim3 thread, Dim3 block) {
    return thread.z * block.y + thread.y;
}

struct Tile {
    unsigned y_first;
    /// 0 once the block's slice is used up.
    unsigned rows;
};

NONCEGRID_DEVICE Tile tile_of(const SearchGrid& grid, unsigned block_y, unsigned tile_rows, unsigned nth) {
    const unsigned slice = block_y * grid.y_per_block;
    const unsigned end = grid.y_count - slice < grid.y_per_block ? grid.y_count : slice + grid.y_per_block;
    const unsigned start = slice + nth * tile_rows;
    const unsigned left = start < end ? end - start : 0;
    return {grid.y_first + start, left < tile_rows ? left : tile_rows};
}

}  // namespace noncegrid
