// The arithmetic of a launch with one thread for each item.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/index.hpp"
#include "grid/geometry.hpp"

namespace noncegrid {

/// A size, or a place, along x, y and z.
using ItemCoordinates = std::array<std::uint64_t, 3>;

/// Reads "N", "WxH" or "WxHxD". Throws InputError.
ItemCoordinates parse_items(std::string_view text);

/// Which thread takes which item. If the items are a single row, each block takes as many as it has threads,
/// whatever its shape. Items in 2D or 3D are cut along each axis into pieces of the block's shape. With
/// blocks of 16x16, 1000 items need a grid of 4, and 1920x1080 a grid of 120x68.
struct LaunchPlan {
    ItemCoordinates items;
    Dim3 block;
    Dim3 grid;

    bool is_row() const { return items[1] == 1 && items[2] == 1; }
    Index item_count() const { return Index{items[0]} * items[1] * items[2]; }
    Index blocks() const { return Index{grid.x} * grid.y * grid.z; }
    Index threads() const { return blocks() * thread_count(block); }
    Index idle_threads() const { return threads() - item_count(); }

    /// Nothing for an idle thread.
    std::optional<ItemCoordinates> item_at(Dim3 block_index, Dim3 thread) const;
};

/// Throws an InputError that names the limit that the block or the grid would pass.
LaunchPlan plan_launch(ItemCoordinates items, Dim3 block, const DeviceLimits& limits);

/// Visits every place in a grid or block, in the order in which a GPU numbers them.
template <class Visit>
void for_each_place(Dim3 size, Visit&& visit) {
    for (unsigned z = 0; z < size.z; ++z) {
        for (unsigned y = 0; y < size.y; ++y) {
            for (unsigned x = 0; x < size.x; ++x) {
                visit(Dim3{x, y, z});
            }
        }
    }
}

}  // namespace noncegrid
