#include "puzzles/text.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/numbers.hpp"

namespace noncegrid {

PrefixList parse_prefix_list(std::string_view text) {
    PrefixList list;
    for (std::uint32_t number = 1; !text.empty(); ++number) {
        std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        if (line.ends_with('\r')) {
            line.remove_suffix(1);
        }
        if (line.find('\r') != std::string_view::npos) {
            throw InputError(
                fmt::format("line {} holds a lone carriage return; end lines with LF or CRLF", number));
        }
        if (line.size() > kMaxMessageBytes) {
            throw InputError(
                fmt::format("line {} is longer than the limit of {} MiB", number, kMaxMessageBytes >> 20));
        }
        if (!line.empty() && list.prefixes.size() == kMaxMessages) {
            throw InputError(fmt::format("there are more lines than the limit of {}", kMaxMessages));
        }
        if (!line.empty()) {
            list.prefixes.emplace_back(line);
            list.line_numbers.push_back(number);
        }
    }
    if (list.prefixes.empty()) {
        throw InputError("there is no line with a prefix");
    }
    return list;
}

NonceChoice parse_length(std::string_view text, const Alphabet& alphabet) {
    if (trim(text) == "auto") {
        return FreeLength{alphabet};
    }
    const std::size_t dots = text.find("..");
    const std::size_t shortest = parse_number(text.substr(0, dots), 1, kMaxNonceBytes);
    if (dots == std::string_view::npos) {
        return NonceSpace::padded(alphabet, shortest);
    }
    return FreeLength{alphabet, shortest, parse_number(text.substr(dots + 2), shortest, kMaxNonceBytes)};
}

NonceSpace parse_binary_form(std::string_view text) {
    text = trim(text);
    if (text != "le32" && text != "be32" && text != "le64" && text != "be64") {
        throw InputError(quote(text) + " is not one of le32, be32, le64, be64");
    }
    return NonceSpace::binary(text.ends_with("32") ? 4 : 8,
                              text[0] == 'l' ? std::endian::little : std::endian::big);
}

Puzzle text_puzzle(TextPuzzle text) {
    Job job{{text.hash, {}, std::move(text.suffix), {}}, text.target};
    auto lines = std::make_shared<std::vector<std::uint32_t>>();
    if (auto* list = std::get_if<PrefixList>(&text.prefix)) {
        job.messages.prefixes = std::move(list->prefixes);
        *lines = std::move(list->line_numbers);
    } else {
        job.messages.prefixes = {std::get<Bytes>(text.prefix)};
    }
    if (const auto* free = std::get_if<FreeLength>(&text.nonce)) {
        job.free_length = *free;
        job.messages.spaces = fastest_spaces(job.messages, *free);
    } else {
        job.messages.spaces = {std::get<NonceSpace>(text.nonce)};
    }
    job.messages.validate();

    const auto render = [lines, binary = text.binary](const Solution& solution) {
        Rendering shown{(binary ? to_hex(solution.nonce()) : solution.nonce()) + "\t" + solution.hash().hex(),
                        nonce_fields(solution.nonce())};
        if (!lines->empty()) {
            const std::string line = std::to_string((*lines)[solution.message()]);
            shown.plain = line + "\t" + shown.plain;
            shown.fields.push_back({"line", line, true});
        }
        return shown;
    };
    return {std::move(job), render};
}

}  // namespace noncegrid
