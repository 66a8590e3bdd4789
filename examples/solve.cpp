// Finds the lowest number that, after PREFIX, gives a SHA-256 that starts with HEX. It gives up after a
// minute.
#include <iostream>
#include <noncegrid/noncegrid.hpp>

namespace {

int solve(const noncegrid::Text& puzzle) {
    std::stop_source stop;
    const auto watch = [&](const noncegrid::Progress& progress) {
        std::cerr << progress.hashes << " hashes\r";
        if (progress.elapsed > std::chrono::minutes(1)) {
            stop.request_stop();
        }
    };
    const noncegrid::Result result = noncegrid::search(puzzle, {.on_progress = watch}, stop.get_token());
    if (!result.solution) {
        std::cerr << "nothing found in " << result.hashes << " hashes\n";
        return 1;
    }
    std::cout << result.solution->nonce << '\t' << result.solution->hash << '\n';

    // What the receiver of the nonce would do.
    return noncegrid::verify(puzzle, result.solution->nonce).valid ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) {
        std::cerr << "usage: solve PREFIX HEX\n";
        return 2;
    }
    try {
        return solve({.prefix = argv[1], .target = noncegrid::HexEnds{.starts_with = argv[2]}});
    } catch (const std::exception& error) {
        std::cerr << "solve: " << error.what() << '\n';
        return 2;
    }
}
