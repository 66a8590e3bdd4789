#include "engine/shard.hpp"

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/numbers.hpp"

namespace noncegrid {
namespace {

/// A stripe is the longest power of two, up to kLongestStripe, of which each part gets kStripesForEachPart.
constexpr Index kLongestStripe = Index{1} << 36;
constexpr unsigned kStripesForEachPart = 16;

}  // namespace

ShardChoice parse_shard(std::string_view text) {
    const std::size_t slash = text.find('/');
    if (slash == std::string_view::npos) {
        throw InputError(quote(text) + " is not of the form I/N, such as 1/8");
    }
    const std::uint64_t parts = parse_number(text.substr(slash + 1), 1, 0xffffffff);
    return {parse_number(text.substr(0, slash), 1, parts), parts};
}

Shard::Shard(Range range, ShardChoice choice) : range_(range), choice_(choice) {
    const Index share = range.size() / (Index{kStripesForEachPart} * choice.parts);
    while (2 * stripe_ <= share && stripe_ < kLongestStripe) {
        stripe_ *= 2;
    }
}

std::optional<Index> Shard::last_position() const {
    const Index last_offset = range_.last - range_.first;
    const Index last_stripe = last_offset / stripe_;
    if (last_stripe < choice_.part - 1) {
        return std::nullopt;
    }
    const Index beyond_first = last_stripe - (choice_.part - 1);
    const bool ends_the_range = beyond_first % choice_.parts == 0;
    return beyond_first / choice_.parts * stripe_ + (ends_the_range ? last_offset % stripe_ : stripe_ - 1);
}

double Shard::size() const {
    const auto last = last_position();
    return last ? static_cast<double>(*last) + 1 : 0;
}

Index Shard::index_at(Index position) const {
    return range_.first + (position / stripe_ * choice_.parts + choice_.part - 1) * stripe_ +
           position % stripe_;
}

std::optional<Index> Shard::position_of(Index index) const {
    const Index offset = index - range_.first;
    if (!range_.contains(index) || offset / stripe_ % choice_.parts != choice_.part - 1) {
        return std::nullopt;
    }
    return offset / stripe_ / choice_.parts * stripe_ + offset % stripe_;
}

Index Shard::run_from(Index position) const {
    return choice_.parts == 1 ? kMaxIndex : stripe_ - position % stripe_;
}

}  // namespace noncegrid
