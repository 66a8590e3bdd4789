// What makes a hash win, and the easier test that back ends apply in its place.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/digest.hpp"

namespace noncegrid {

/// Passes a digest if digest AND mask equals value.
struct Filter {
    Digest mask;
    Digest value;

    bool passes(const Digest& digest) const;
    /// One digest in 2^bits() passes.
    unsigned bits() const { return mask.count_ones(); }

    friend bool operator==(const Filter&, const Filter&) = default;
};

/// A mask-and-value test or a ≤ test, on a digest in its printed order.
/// The static functions take the digest's size in bytes, and throw InputError.
class Target {
public:
    static Target leading_zeros(std::size_t size, std::size_t bits);
    static Target trailing_zeros(std::size_t size, std::size_t bits);
    static Target masked(const Digest& mask, const Digest& value);
    /// The hash, in hex, must start and end with these digits; `?` matches any digit.
    static Target hex_ends(std::size_t size, std::string_view starts_with, std::string_view ends_with);
    static Target at_most(const Digest& threshold);

    /// A copy that also demands upper or lower case in an Ethereum address, where EIP-55 makes the case a
    /// checksum. `letters` has a character for each hex digit: `?`, or the digit that the target already
    /// demands there, in the wanted case.
    Target with_letter_case(std::string letters) const;

    /// `spelled` is the digest's EIP-55 spelling, which only a target with a letter case reads. Working it
    /// out takes a hash, so `judge` and the Verifier supply it.
    bool accepts(const Digest& digest, std::string_view spelled = {}) const;
    /// Why `digest` loses; empty if it wins.
    std::string why_not(const Digest& digest, std::string_view spelled = {}) const;
    /// What a winning `digest` has achieved, in this target's terms: "23 trailing zero bits".
    std::string why_it_wins(const Digest& digest) const;
    /// The share of all digests that win.
    double probability() const;

    /// A filter of at most `bits` bits that every winner passes. For "starts with abc", 8 bits give "starts
    /// with ab".
    Filter eased(unsigned bits) const;
    /// Whether `a` comes nearer to winning than `b`: it passes a harder eased filter, or else is lower.
    bool nearer(const Digest& a, const Digest& b) const;

    /// Words for a person. Two targets are described alike only if they are equal.
    std::string describe() const;

    /// The hardest filter that every winner passes. For a ≤ target it is the threshold's leading zero bits.
    const Filter& implied_filter() const { return filter_; }
    const std::optional<Digest>& threshold() const { return threshold_; }
    /// Empty if any case will do.
    const std::string& letter_case() const { return letter_case_; }

private:
    Target(const Filter& filter, const std::optional<Digest>& threshold);
    bool is_leading_zeros() const;
    bool is_trailing_zeros() const;

    Filter filter_;
    std::optional<Digest> threshold_;
    std::string letter_case_;
    /// The positions of the mask's bits; `eased` takes the first few. They run from the left, or from the
    /// right if the mask has the digest's last bit but not its first.
    std::vector<std::uint16_t> easing_order_;
};

/// Reads a big-endian number of at most `size` bytes.
Digest parse_hex_number(std::size_t size, std::string_view text);

/// Reads N as decimal, `0x…` or `2^K`, and returns N - 1 in `size` bytes: the highest digest below N.
Digest parse_highest_below(std::size_t size, std::string_view text);

/// Expands Bitcoin's compact form to 32 bytes. Its top byte is the number's length in bytes, and the other
/// three are the number's first bytes: 1d00ffff is 00 ff ff and 26 zero bytes. Refuses one that is zero,
/// negative or overflows.
Digest expand_compact_bits(std::uint32_t compact);

/// Reads the 8 hex digits of a compact target.
std::uint32_t parse_compact_bits(std::string_view text);

}  // namespace noncegrid
