#include "engine/request.hpp"

#include "base/error.hpp"

namespace noncegrid {

Range range_from(const Job& job, Index start) {
    const Index last = job.messages.last_index();
    if (start > last) {
        throw InputError(to_decimal(start) + " is beyond the last nonce, index " + to_decimal(last));
    }
    return {start, last};
}

Range limit_range(Range range, std::optional<Index> count) {
    if (count == Index{0}) {
        throw InputError("the range is empty");
    }
    return count ? range.head(*count) : range;
}

}  // namespace noncegrid
