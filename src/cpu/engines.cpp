#include "cpu/engines.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "core/error.hpp"
#include "plan/grid_backend.hpp"
#include "plan/hash_rounds.hpp"

namespace noncegrid {
namespace {

template <class Hash>
bool passes(const Launch& launch, std::uint32_t candidate, std::uint32_t y) {
    using Word = typename Hash::Word;
    const Frame& frame = *launch.frame;
    const Head& head = launch.heads[candidate / launch.x.count];
    std::array<WideWord, kMaxWindowBlocks * kBlockWords> window{};
    std::copy(launch.second_block.begin(), launch.second_block.end(),
              std::copy(head.block.begin(), head.block.end(), window.begin()));
    frame.x.write(launch.x.first + candidate % launch.x.count, window);
    frame.y.write(y, window);

    PlainOps<Word> ops;
    std::array<Word, Hash::kStateWords> state{};
    std::copy_n(head.state.begin(), state.size(), state.begin());
    for (std::size_t block = 0; block < frame.window_blocks; ++block) {
        std::array<Word, kBlockWords> words{};
        std::copy_n(window.begin() + block * kBlockWords, kBlockWords, words.begin());
        compress<Hash>(ops, state, words);
    }
    const auto& tail = std::get<std::vector<Word>>(frame.tail_inputs);
    for (std::size_t block = 0; block < frame.tail_blocks; ++block) {
        run_rounds<Hash>(ops, state, [&](std::size_t t) { return tail[block * Hash::kRounds + t]; });
    }
    if (frame.hash == HashKind::sha256d) {
        hash_again<Hash>(ops, state);
    }
    for (std::size_t i = 0; i < state.size(); ++i) {
        if ((state[i] & launch.mask[i]) != launch.value[i]) {
            return false;
        }
    }
    return true;
}

class PortableExecutor : public Executor {
public:
    BackendInfo info() const override { return {"cpu", "cpu", "portable"}; }
    Appetite appetite(HashKind /*hash*/) const override { return {.launch_blocks = 1 << 16}; }
    std::optional<std::uint64_t> prepare(const Launch& launch) override {
        return static_cast<std::uint64_t>(launch.frame->hash);
    }

    void submit(const Launch& launch, std::uint64_t /*kernel*/) override {
        with_rounds(launch.frame->hash, [&]<class Hash>(Hash) {
            for (std::uint32_t candidate = 0; candidate < launch.candidates(); ++candidate) {
                for (std::uint32_t y = launch.y.first; y < launch.y.first + launch.y.count; ++y) {
                    if (passes<Hash>(launch, candidate, y)) {
                        hits_.push_back({candidate, y});
                    }
                }
            }
        });
    }
    std::optional<std::vector<GridHit>> collect() override { return std::exchange(hits_, {}); }

private:
    std::vector<GridHit> hits_;
};

}  // namespace

std::vector<EngineInfo> cpu_engines() {
    return {{"portable", "plain C++", true, {kHashKinds.begin(), kHashKinds.end()}}};
}

std::string choose_engine(HashKind /*hash*/, const std::string& requested) {
    if (!requested.empty() && requested != "portable") {
        throw InputError(quote(requested) + " is not one of portable");
    }
    return "portable";
}

std::unique_ptr<Backend> make_cpu_backend(const std::string& /*engine*/, std::shared_ptr<FrameCache> cache) {
    return std::make_unique<GridBackend>(std::make_unique<PortableExecutor>(), std::move(cache));
}

unsigned usable_cpu_threads() {
    return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace noncegrid
