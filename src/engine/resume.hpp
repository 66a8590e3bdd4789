// Loads the saved state of an earlier run into a search. Its solutions are verified again first.
#pragma once

#include "engine/search_state.hpp"

namespace noncegrid {

/// For a search with one epoch, before it starts. Throws InputError if the state does not fit.
void resume(SearchState& search, SavedState earlier);

}  // namespace noncegrid
