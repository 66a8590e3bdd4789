#include "search/puzzle_command.hpp"

namespace noncegrid {

std::vector<PuzzleCommand> puzzle_commands() {
    return {
        text_command(),  header_command(), genesis_command(), hashcash_command(),
        nostr_command(), git_command(),    create2_command(),
    };
}

}  // namespace noncegrid
