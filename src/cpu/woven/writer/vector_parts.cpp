#include "cpu/woven/writer/vector_parts.hpp"

namespace noncegrid::woven {
namespace {

using Value = VectorCode::Value;
using State = std::array<Value, Sha256::kStateWords>;
using Words = std::array<Value, kShaBlockWords>;

Address vector_at(std::size_t field, std::size_t vector) {
    return {field, vector * kVectorBytes};
}

/// Turns the packed state whose vectors are `packed(0)` to `packed(7)` into a plain one.
template <class VectorAt>
State unpack(VectorCode& code, VectorAt packed) {
    State state{};
    for (std::size_t half = 0; half < 8; half += 4) {
        const auto words =
            code.transpose({packed(half), packed(half + 1), packed(half + 2), packed(half + 3)});
        for (std::size_t i = 0; i < 4; ++i) {
            state[kPackedOrder[half + i]] = words[i];
        }
    }
    return state;
}

/// Stores `input_of(t)`, which is W + K, for the rounds from `first_pair` on. It is called for every t in
/// turn.
template <class InputOf>
void store_paired(VectorCode& code, std::size_t first_pair, InputOf input_of) {
    for (std::size_t pair = 0; pair < kPairs; ++pair) {
        const Value even = input_of(2 * pair);
        const auto halves = code.interleave(even, input_of(2 * pair + 1));
        for (std::size_t i = 0; pair >= first_pair && i < 2; ++i) {
            code.store(vector_at(offsetof(Work, next_inputs), 2 * pair + i), halves[i]);
        }
    }
}

}  // namespace

void record_live_schedule(VectorCode& code, std::uint32_t y_words) {
    const std::uint64_t reached = reached_words(y_words);
    // The last sixteen words.
    Words whole{};
    // The same, with zeros for the words whose terms x has added up already.
    Words varying{};
    store_paired(code, hoisted_pairs(y_words), [&](std::size_t t) {
        const Value terms = code.load(vector_at(offsetof(Work, terms), t));
        if (t < kHoistedWords && (reached >> t & 1) == 0) {
            whole[t % 16] = terms + code.literal(-Sha256::constant(t));
            varying[t % 16] = code.literal(0);
            return terms;
        }
        Value word = t < 16 ? code.load(vector_at(offsetof(Work, y), t))
                            : Sha256::schedule(code, t < kHoistedWords ? varying : whole, t);
        if (has_hoisted_terms(reached, t)) {
            word = word + terms;
        }
        whole[t % 16] = varying[t % 16] = word;
        return word + code.literal(Sha256::constant(t));
    });
}

void record_second_schedule(VectorCode& code) {
    const State digest =
        unpack(code, [&](std::size_t i) { return code.load(vector_at(offsetof(Work, y), i)); });
    Words words{};
    store_paired(code, 0, [&](std::size_t t) {
        words[t % 16] = t < 8    ? digest[t]
                        : t < 16 ? code.literal(kSecondHashBlock[t])
                                 : Sha256::schedule(code, words, t);
        return words[t % 16] + code.literal(Sha256::constant(t));
    });
}

void record_rounds(VectorCode& code, std::size_t first_pair) {
    const auto state_at = [](std::size_t member, std::size_t i) {
        return vector_at(field_of_group(kGroupsAtOnce - 1, member), i);
    };
    State state = unpack(code, [&](std::size_t i) {
        const Value hoisted = code.load(state_at(offsetof(Work::Group, hoisted), i));
        return first_pair > 0 && i < 4 ? hoisted + code.load(vector_at(offsetof(Work, lead), i)) : hoisted;
    });
    for (std::size_t t = 2 * first_pair; t < Sha256::kSteps; ++t) {
        Sha256::round(code, state, t, code.broadcast({offsetof(Work, inputs), 4 * t}));
    }
    for (std::size_t half = 0; half < 8; half += 4) {
        const auto word = [&](std::size_t i) { return state[kPackedOrder[half + i]]; };
        const auto packed = code.transpose({word(0), word(1), word(2), word(3)});
        for (std::size_t i = 0; i < 4; ++i) {
            const Value before = code.load(state_at(offsetof(Work::Group, before), half + i));
            code.store(state_at(offsetof(Work::Group, after), half + i), packed[i] + before);
        }
    }
}

}  // namespace noncegrid::woven
