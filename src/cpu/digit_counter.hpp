// Counts through the values of x or y like an odometer, keeping their digits as the hash reads them.
#pragma once

#include <array>
#include <vector>

#include "grid/frame.hpp"

namespace noncegrid {

/// The words that an axis's digits add to the window. Stepping to the next value needs no division.
class DigitCounter {
public:
    explicit DigitCounter(const Axis& axis) : axis_(axis), places_(axis.digits.size()) {
        axis.write(0, words_);
    }

    void move_to(std::uint32_t value) {
        if (value == value_ + 1) {
            for (std::size_t i = 0; i < places_.size() && !step(i); ++i) {
            }
        } else if (value != value_) {
            std::uint32_t rest = value;
            for (std::size_t i = 0; i < places_.size(); ++i) {
                const auto radix = axis_.digits[i].alphabet.radix();
                set(i, rest % radix);
                rest /= radix;
            }
        }
        value_ = value;
    }

    /// What the present value adds to word `i` of the window.
    WideWord word(std::size_t i) const { return words_[i]; }

private:
    /// Moves digit `i` on by one. Returns false if it wraps around, and so carries into the next.
    bool step(std::size_t i) {
        const bool has_room = places_[i] + 1 < axis_.digits[i].alphabet.radix();
        set(i, has_room ? places_[i] + 1 : 0);
        return has_room;
    }

    void set(std::size_t i, std::uint32_t place) {
        const Digit& digit = axis_.digits[i];
        const auto symbol = [&](std::uint32_t at) -> WideWord {
            return static_cast<std::uint8_t>(digit.alphabet[at]);
        };
        words_[digit.word] += (symbol(place) - symbol(places_[i])) << digit.shift;
        places_[i] = place;
    }

    const Axis& axis_;
    std::array<WideWord, kMaxWindowWords> words_{};
    std::uint32_t value_ = 0;
    /// Each digit's place in its alphabet.
    std::vector<std::uint32_t> places_;
};

}  // namespace noncegrid
