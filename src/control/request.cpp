#include "control/request.hpp"

#include "core/error.hpp"

namespace noncegrid {

Range range_within(const Job& job, Index start, std::optional<Index> count) {
    const Index last = job.messages.last_index();
    if (start > last) {
        throw InputError("--start: " + to_decimal(start) + " is beyond the last nonce, index " +
                         to_decimal(last));
    }
    if (count == Index{0}) {
        throw InputError("--count: the range is empty");
    }
    const Range rest{start, last};
    return count ? rest.head(*count) : rest;
}

}  // namespace noncegrid
