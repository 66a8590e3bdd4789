// A puzzle lowers to a job, and turns the job's solutions back into its own form.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "job/job.hpp"
#include "verify/verifier.hpp"

namespace noncegrid {

/// A field that a puzzle adds to a solution's JSON record.
struct Field {
    std::string name;
    std::string value;
    /// Whether `value` is JSON already (a number or an object), not a string to be quoted.
    bool is_json = false;
};

struct Rendering {
    /// For plain output, without the final newline.
    std::string plain;
    /// Besides `index`, `hash` and `zero_bits`, which every solution has.
    std::vector<Field> fields;
};

struct Puzzle {
    Job job;
    /// Uses the solution's nonce bytes, not its index: a checkpoint may bring its own layout.
    std::function<Rendering(const Solution&)> render;
    /// Choices that the puzzle made at random or by the clock. A checkpoint keeps them for the next run.
    std::string memo;
    /// What to try next if the whole range holds no solution; may be empty.
    std::string advice_if_exhausted;
    /// If set, a search calls it once, after its last solution was delivered, however the search ended.
    std::function<void()> finish;
};

/// A verdict, with what its puzzle has to add.
struct Judgement : Verdict {
    /// Implicit, so that a puzzle with nothing to add just returns its verdict.
    Judgement(Verdict verdict = {}) : Verdict(std::move(verdict)) {}

    /// What a valid result has achieved, in the terms of its target: "23 trailing zero bits".
    std::string achievement;
    /// For its JSON record, besides `valid`, `hash`, `zero_bits` and `reason`.
    std::vector<Field> fields;
};

/// `nonce`, where the bytes are valid UTF-8, and `nonce_hex`.
std::vector<Field> nonce_fields(ByteView nonce);

}  // namespace noncegrid
