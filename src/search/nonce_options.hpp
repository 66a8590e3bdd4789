// The options that say which nonces the `text` puzzle tries.
#pragma once

#include "puzzles/text.hpp"
#include "search/arguments.hpp"

namespace noncegrid {

OptionGroup nonce_options();

bool has_nonce_options(const Arguments& arguments);
NonceChoice read_nonce_choice(const Arguments& arguments);

}  // namespace noncegrid
