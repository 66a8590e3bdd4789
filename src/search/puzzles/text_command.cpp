// The options of the `text` puzzle.
#include "base/files.hpp"
#include "puzzles/text.hpp"
#include "search/puzzle_command.hpp"
#include "search/target_options.hpp"

namespace noncegrid {
namespace {

OptionGroup message_options() {
    OptionGroup group{"Message (prefix + nonce + suffix)",
                      {{"hash", "NAME", "sha256 (the default), sha256d, sha1 or sha512"}}};
    for (const auto& [part, place] :
         {std::pair<std::string, std::string>{"prefix", "before"}, {"suffix", "after"}}) {
        group.options.push_back({part, "S", "The text " + place + " the nonce", part});
        group.options.push_back({part + "-hex", "HEX", "The same in hex", part});
        group.options.push_back(
            {part + "-file", "FILE", "The same from a file, byte for byte; - is stdin", part});
    }
    return group;
}

OptionGroup nonce_options() {
    return {"Nonce",
            {{"alphabet", "NAME", "digits (the default), hex, lower, alnum, base64 or printable", "symbols"},
             {"chars", "S", "Your own alphabet: 2 to 256 distinct bytes", "symbols"},
             {"length", "N", "N symbols; or MIN..MAX or auto, for the fastest length", "", {"binary"}},
             {"binary", "FORM", "The index as raw bytes: le32, be32, le64 or be64", "symbols", {"length"}}}};
}

Bytes read_message_part(const Arguments& arguments, const std::string& part) {
    arguments.allow_one_of({part, part + "-hex", part + "-file"});
    if (const auto bytes = arguments.read(
            part + "-file", [](const std::string& path) { return read_file(path, kMaxMessageBytes); })) {
        if (bytes->ends_with('\n')) {
            arguments.notify(Severity::warning,
                             "--" + part + "-file: the file's final newline is part of the message");
        }
        if (bytes->starts_with("\xef\xbb\xbf")) {
            arguments.notify(Severity::warning,
                             "--" + part + "-file: the file's byte-order mark is part of the message");
        }
        return *bytes;
    }
    return arguments.read(part + "-hex", parse_hex).value_or(arguments.text(part).value_or(""));
}

void warn_of_trailing_space(const Arguments& arguments, const PrefixList& list) {
    for (std::size_t i = 0; i < list.prefixes.size(); ++i) {
        if (list.prefixes[i].ends_with(' ') || list.prefixes[i].ends_with('\t')) {
            return arguments.notify(Severity::warning,
                                    "--prefixes: line " + std::to_string(list.line_numbers[i]) +
                                        " ends in white space, which is part of the message");
        }
    }
}

HashKind read_text_hash(const Arguments& arguments) {
    if (arguments.text("suffix-file") == "-" &&
        (arguments.text("prefix-file") == "-" || arguments.text("prefixes") == "-")) {
        throw InputError("--suffix-file: stdin can give the prefix or the suffix, not both");
    }
    return arguments.read("hash", parse_hash_kind).value_or(HashKind::sha256);
}

NonceChoice read_nonce_choice(const Arguments& arguments) {
    arguments.allow_one_of({"binary", "alphabet", "chars"});
    arguments.allow_one_of({"binary", "length"});
    if (const auto space = arguments.read("binary", parse_binary_form)) {
        return *space;
    }
    const Alphabet alphabet =
        arguments.read("chars", [](const std::string& symbols) { return Alphabet(symbols); })
            .value_or(arguments.read("alphabet", Alphabet::named).value_or(Alphabet::named("digits")));
    const auto chosen =
        arguments.read("length", [&](const std::string& text) { return parse_length(text, alphabet); });
    return chosen ? *chosen : NonceSpace::counter(alphabet);
}

Puzzle make_text(const Arguments& arguments, const std::string& /*memo*/) {
    const HashKind hash = read_text_hash(arguments);
    TextPuzzle text{
        hash, {}, {}, read_nonce_choice(arguments), require_target(arguments, hash), arguments.has("binary")};
    arguments.allow_one_of({"prefixes", "prefix", "prefix-hex", "prefix-file"});
    const auto read_list = [](const std::string& path) {
        return parse_prefix_list(read_text_file(path, kMaxPrefixListBytes));
    };
    if (auto list = arguments.read("prefixes", read_list)) {
        warn_of_trailing_space(arguments, *list);
        text.prefix = std::move(*list);
    } else {
        text.prefix = read_message_part(arguments, "prefix");
    }
    text.suffix = read_message_part(arguments, "suffix");
    return text_puzzle(std::move(text));
}

Verdict verify_text(const Arguments& arguments) {
    const HashKind hash = read_text_hash(arguments);
    const Target target = require_target(arguments, hash);
    if (!arguments.has("nonce-hex")) {
        arguments.require("nonce");
    }
    const Bytes message = read_message_part(arguments, "prefix") + read_message_part(arguments, "nonce") +
                          read_message_part(arguments, "suffix");
    return judge(hash, {}, target, message);
}

}  // namespace

PuzzleCommand text_command() {
    OptionGroup searched = message_options();
    searched.options.push_back({"prefixes", "FILE", "Solve one puzzle for each line of FILE", "prefix"});
    return {.name = "text",
            .summary = "Any bytes, with a nonce between a prefix and a suffix",
            .groups = {searched, nonce_options(), search_target_options()},
            .example = "--prefix hello --alphabet alnum --length auto --zero-bits 24",
            .make = make_text,
            .verify_groups = {message_options(),
                              {"Nonce",
                               {{"nonce", "S", "The nonce to check"},
                                {"nonce-hex", "HEX", "The same in hex, as --binary prints it"}}},
                              target_options()},
            .verify_example = "--prefix abc --nonce 1010 --zero-bits 10",
            .verify = verify_text};
}

}  // namespace noncegrid
