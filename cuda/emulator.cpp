#include "cuda/emulator.hpp"

#include <deque>
#include <map>
#include <utility>

#include "codegen/interpreter.hpp"
#include "grid/geometry.hpp"
#include "grid/grid_backend.hpp"

namespace noncegrid {
namespace {

constexpr std::size_t kEmulatedLanes = 64;

/// One launch. It mirrors cuda/kernels/search.cuh, but gathers the threads' hashes into batches for speed.
template <class Word>
class EmulatedLaunch {
public:
    EmulatedLaunch(const Program& program, const Tuning& tuning, const Launch& launch)
        : program_(program),
          tuning_(tuning),
          launch_(launch),
          geometry_(search_geometry(launch, tuning, {})),
          machine_(program) {
        const std::vector<WideWord> arguments = compute_job_values(program, launch);
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            machine_[program.job_values[i]].fill(static_cast<Word>(arguments[i]));
        }
    }

    std::vector<GridHit> run() {
        for (unsigned block_x = 0; block_x < geometry_.grid.x; ++block_x) {
            // Blocks of one column hold the same candidates, so their work for each x is done once here.
            const std::vector<Holder> holders = hold_candidates(block_x);
            for (unsigned block_y = 0; block_y < geometry_.grid.y; ++block_y) {
                run_block(holders, block_y);
            }
            hash_batch();
        }
        return std::move(hits_);
    }

private:
    using Machine = Interpreter<Word, kEmulatedLanes>;
    using Window = std::array<Word, kUnusedDigitWord + 1>;

    /// A thread with one of its candidates, and its registers.
    struct Holder {
        Dim3 thread;
        unsigned candidate;
        std::vector<Word> values;
    };

    /// Runs `stage` for `count` items. `input(item, source, index)` feeds it, and `exports` are returned for
    /// each.
    template <class Input>
    std::vector<std::vector<Word>> run_for_each(Stage stage, const std::vector<NodeId>& exports,
                                                std::size_t count, Input input) {
        hash_batch();
        std::vector<std::vector<Word>> results(count);
        for (std::size_t first = 0; first < count; first += kEmulatedLanes) {
            const std::size_t lanes = std::min(kEmulatedLanes, count - first);
            machine_.run(stage, [&](Op source, std::size_t index, typename Machine::Lane& values) {
                for (std::size_t lane = 0; lane < lanes; ++lane) {
                    values[lane] = input(first + lane, source, index);
                }
            });
            for (std::size_t lane = 0; lane < lanes; ++lane) {
                for (const NodeId id : exports) {
                    results[first + lane].push_back(machine_[id][lane]);
                }
            }
        }
        return results;
    }

    std::vector<Holder> hold_candidates(unsigned block_x) {
        const Dim3 block = geometry_.block;
        const SearchGrid& grid = geometry_.rectangle;
        std::vector<Holder> holders;
        std::vector<Window> digits;
        for (unsigned rank = 0; rank < thread_count(block); ++rank) {
            const Dim3 thread{rank % block.x, rank / block.x % block.y, rank / block.x / block.y};
            for (unsigned nth = 0; nth < tuning_.candidates_per_thread; ++nth) {
                const unsigned candidate =
                    candidate_of(block_x, block.x, thread.x, tuning_.candidates_per_thread, nth);
                if (candidate < grid.candidates) {
                    holders.push_back({thread, candidate, {}});
                    launch_.frame->x.write(grid.x_first + candidate % grid.x_count, digits.emplace_back());
                }
            }
        }
        auto values = run_for_each(
            Stage::x, program_.x_values, holders.size(), [&](std::size_t i, Op source, std::size_t index) {
                const Head& head = launch_.heads[holders[i].candidate / grid.x_count];
                return source == Op::head ? static_cast<Word>(head_word(head, index)) : digits[i][index];
            });
        for (std::size_t i = 0; i < holders.size(); ++i) {
            holders[i].values = std::move(values[i]);
        }
        return holders;
    }

    void run_block(const std::vector<Holder>& holders, unsigned block_y) {
        const Dim3 block = geometry_.block;
        for (unsigned nth = 0;; ++nth) {
            const Tile tile = tile_of(geometry_.rectangle, block_y, tile_rows(program_, tuning_), nth);
            if (tile.rows == 0) {
                return;
            }
            std::vector<Window> digits(tile.rows);
            for (unsigned row = 0; row < tile.rows; ++row) {
                launch_.frame->y.write(tile.y_first + row, digits[row]);
            }
            const auto rows = run_for_each(
                Stage::y, program_.row_values, tile.rows,
                [&](std::size_t row, Op /*source*/, std::size_t index) { return digits[row][index]; });
            for (const Holder& holder : holders) {
                for (unsigned row = first_row_of(holder.thread, block); row < tile.rows;
                     row += block.y * block.z) {
                    queue_hash(holder, rows[row], tile.y_first + row);
                }
            }
        }
    }

    void queue_hash(const Holder& holder, const std::vector<Word>& row, unsigned y) {
        for (std::size_t i = 0; i < holder.values.size(); ++i) {
            machine_[program_.x_values[i]][batch_.size()] = holder.values[i];
        }
        for (std::size_t i = 0; i < row.size(); ++i) {
            machine_[program_.row_values[i]][batch_.size()] = row[i];
        }
        batch_.push_back({holder.candidate, y});
        if (batch_.size() == kEmulatedLanes) {
            hash_batch();
        }
    }

    void hash_batch() {
        if (batch_.empty()) {
            return;
        }
        std::array<typename Machine::Lane, 8> state{};
        const Word* round_inputs = std::get<std::vector<Word>>(launch_.frame->tail_inputs).data();
        const auto load = [&](Op source, std::size_t index, typename Machine::Lane& values) {
            if (source == Op::loop_state) {
                values = state[index];
            } else {
                values.fill(round_inputs[index]);
            }
        };
        const auto carry = [&](const std::vector<NodeId>& words) {
            std::transform(words.begin(), words.end(), state.begin(),
                           [&](NodeId id) { return machine_[id]; });
        };
        machine_.run(Stage::xy, load);
        carry(program_.loop_entry);
        for (std::size_t i = 0; program_.shape.tail == TailKind::looped && i < launch_.frame->tail_blocks;
             ++i) {
            machine_.run(Stage::loop, load);
            carry(program_.loop_exit);
            round_inputs += traits(program_.shape.hash).rounds;
        }
        machine_.run(Stage::finish, load);
        for (std::size_t lane = 0; lane < batch_.size(); ++lane) {
            if (machine_[program_.miss][lane] == 0) {
                hits_.push_back(batch_[lane]);
            }
        }
        batch_.clear();
    }

    const Program& program_;
    const Tuning& tuning_;
    const Launch& launch_;
    SearchGeometry geometry_;
    Machine machine_;
    std::vector<GridHit> batch_;
    std::vector<GridHit> hits_;
};

class Emulator : public Executor {
public:
    explicit Emulator(KernelChoice choice) : choice_(std::move(choice)) {
        require_block_fits(choice_.applied_to({}).block, {});
    }

    BackendInfo info(HashKind /*hash*/) const override { return {"emulate", "emulator", "interpreter"}; }

    LaunchPolicy launch_policy(HashKind /*hash*/) const override {
        return {.launch_blocks = 1 << 16,
                .depth = gpu_launch_policy({}).depth,
                .hit_capacity = choice_.hit_capacity};
    }

    std::optional<std::uint64_t> prepare(const Launch& launch) override {
        const Shape shape =
            choice_.generic.value_or(false) ? generic_shape(launch) : specialised_shape(launch);
        const auto [entry, is_new] = numbers_.try_emplace(shape, kernels_.size());
        if (is_new) {
            const Tuning tuning = choice_.applied_to(default_tuning(shape, {}));
            kernels_.emplace_back(build_program(shape, tuning), tuning);
        }
        return entry->second;
    }

    void submit(const Launch& launch, std::uint64_t kernel) override {
        const auto& [program, tuning] = kernels_[kernel];
        results_.push_back(program.shape.hash == HashKind::sha512
                               ? EmulatedLaunch<std::uint64_t>(program, tuning, launch).run()
                               : EmulatedLaunch<std::uint32_t>(program, tuning, launch).run());
    }

    std::optional<std::vector<GridHit>> collect() override {
        std::vector<GridHit> hits = std::move(results_.front());
        results_.pop_front();
        return hits.size() <= choice_.hit_capacity ? std::optional(std::move(hits)) : std::nullopt;
    }

private:
    KernelChoice choice_;
    std::map<Shape, std::uint64_t> numbers_;
    std::vector<std::pair<Program, Tuning>> kernels_;
    std::deque<std::vector<GridHit>> results_;
};

}  // namespace

std::unique_ptr<Backend> make_emulator(const KernelChoice& choice, std::shared_ptr<FrameCache> cache) {
    return std::make_unique<GridBackend>(std::make_unique<Emulator>(choice), std::move(cache));
}

}  // namespace noncegrid
