// Takes up the work of an earlier run, believing nothing of it that can be checked.
#pragma once

#include "engine/search_state.hpp"

namespace noncegrid {

/// For a search with one epoch, before it starts. Throws InputError if the state does not fit.
void resume(SearchState& search, SavedState earlier);

}  // namespace noncegrid
