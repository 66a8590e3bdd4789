#include "search/config/job_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/files.hpp"

namespace noncegrid {
namespace {

using Entry = JobFile::Entry;

constexpr std::size_t kMaxJobFileBytes = 1 << 20;
/// toml++ recurses on dotted keys without a limit, and takes quadratic time on tables. Each table or level
/// needs a dot or an opening bracket, so a limit on those bounds both.
constexpr std::size_t kMostNestingMarks = 4096;
constexpr std::string_view kJobFileFormat = "1";

InputError error_at(const std::string& path, std::size_t line, std::string_view cause) {
    return InputError(fmt::format("{}, line {}: {}", printable(path), line, cause));
}

/// Marks in strings and comments count too: telling them apart would take a second TOML parser.
void refuse_deep_nesting(const std::string& path, std::string_view text) {
    std::size_t line = 1;
    std::size_t marks = 0;
    for (const char each : text) {
        line += each == '\n' ? 1 : 0;
        if ((each == '.' || each == '[' || each == '{') && ++marks > kMostNestingMarks) {
            throw error_at(path, line,
                           fmt::format("more than {} dots and opening brackets; a job file has no nested "
                                       "keys, and a long message goes in a prefix-file",
                                       kMostNestingMarks));
        }
    }
}

/// Returns false for a table, an array or a date.
bool add_scalar(Entry& entry, const toml::node& node) {
    if (const auto* text = node.as_string()) {
        entry.values.push_back(text->get());
    } else if (const auto* flag = node.as_boolean()) {
        entry.kind = Entry::Kind::boolean;
        entry.values.emplace_back(flag->get() ? "true" : "false");
    } else if (node.is_number()) {
        entry.kind = Entry::Kind::number;
        entry.values.push_back(node.is_integer() ? fmt::to_string(node.as_integer()->get())
                                                 : fmt::to_string(node.as_floating_point()->get()));
    } else {
        return false;
    }
    return true;
}

std::string relative_to_file(const JobFile& file, const std::string& path) {
    return path == "-" ? path : (std::filesystem::path(file.path).parent_path() / path).string();
}

/// Nothing for a flag that is false.
std::optional<std::string> value_for(const JobFile& file, const Option& option, const Entry& entry) {
    const auto refuse = [&](std::string_view wanted) {
        return error_at(file.path, entry.line, fmt::format("{} must be {}", option.name, wanted));
    };
    if (entry.is_array && option.value_name != "LIST") {
        throw refuse("one value, not an array");
    }
    if (option.value_name.empty()) {
        if (entry.kind != Entry::Kind::boolean) {
            throw refuse("true or false");
        }
        return entry.values[0] == "true" ? std::optional<std::string>("") : std::nullopt;
    }
    // Text must be quoted even if it looks like a number, or TOML would turn 0x10 into 16, and 1.50 into 1.5.
    const bool is_path = names_a_path(option.value_name);
    const bool needs_quotes = is_path || option.value_name == "HEX" || option.value_name == "S";
    if (entry.kind == Entry::Kind::boolean || (needs_quotes && entry.kind != Entry::Kind::text)) {
        throw refuse(needs_quotes ? "text in quotes" : "a number, or text in quotes");
    }
    return is_path ? relative_to_file(file, entry.values[0]) : fmt::to_string(fmt::join(entry.values, ","));
}

void merge_input(const JobFile& file, const Entry& entry, const Input& input, Arguments& arguments) {
    if (entry.kind != Entry::Kind::text || (entry.values.size() != 1 && !input.many)) {
        throw error_at(file.path, entry.line, "input must be text in quotes");
    }
    if (arguments.inputs.empty()) {
        for (const std::string& value : entry.values) {
            arguments.inputs.push_back(input.name == "FILE" ? relative_to_file(file, value) : value);
        }
    }
}

void refuse_unknown_keys(const JobFile& file, const Command& command, const Command& as_searched) {
    std::vector<std::string> known{"puzzle", "format"};
    for (const Command* each : {&command, &as_searched}) {
        for (const Option& option : each->options()) {
            known.push_back(option.name);
        }
    }
    std::erase(known, "config");
    if (!as_searched.input.name.empty()) {
        known.emplace_back("input");
    }
    for (const auto& [key, entry] : file.entries) {
        if (std::find(known.begin(), known.end(), key) == known.end()) {
            throw error_at(file.path, entry.line,
                           fmt::format("{} is not a key of the {} puzzle{}", quote(key), command.name,
                                       suggestion(key, known)));
        }
    }
}

}  // namespace

std::string JobFile::puzzle_among(const std::vector<std::string>& known) const {
    const std::string choice = fmt::format("one of {}", fmt::join(known, ", "));
    const auto entry = entries.find("puzzle");
    if (entry == entries.end()) {
        throw InputError(
            fmt::format("{}: it needs a line such as puzzle = \"text\", with {}", printable(path), choice));
    }
    const std::vector<std::string>& values = entry->second.values;
    if (values.size() != 1 || std::find(known.begin(), known.end(), values[0]) == known.end()) {
        throw error_at(path, entry->second.line, "puzzle must be " + choice);
    }
    return values[0];
}

JobFile read_job_file(const std::string& path) {
    const std::string text = naming("--config", [&] { return read_text_file(path, kMaxJobFileBytes); });
    if (text.find('\0') != std::string::npos) {
        throw InputError(printable(path) +
                         ": it holds zero bytes; save it as UTF-8, or as UTF-16 with a byte-order mark");
    }
    refuse_deep_nesting(path, text);
    toml::table table;
    try {
        table = toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw error_at(path, error.source().begin.line, printable(error.description()));
    }
    JobFile file{path};
    for (const auto& [key, node] : table) {
        Entry& entry = file.entries[std::string(key.str())];
        entry.line = key.source().begin.line;
        const auto* array = node.as_array();
        entry.is_array = array != nullptr;
        const auto add = [&](const toml::node& item) { return add_scalar(entry, item); };
        if (!(entry.is_array ? !array->empty() && std::all_of(array->begin(), array->end(), add)
                             : add(node))) {
            throw error_at(
                path, entry.line,
                quote(key.str()) + " must be text, a number, true or false; a job file has no tables");
        }
    }
    if (const auto format = file.entries.find("format");
        format != file.entries.end() && format->second.values[0] != kJobFileFormat) {
        throw error_at(path, format->second.line,
                       fmt::format("this noncegrid reads format {}, not {}", kJobFileFormat,
                                   quote(format->second.values[0])));
    }
    return file;
}

std::vector<std::string> merge_job_file(const JobFile& file, const Command& command,
                                        const Command& as_searched, Arguments& arguments) {
    if (file.entries.contains("puzzle")) {
        file.puzzle_among({command.name});
    }
    refuse_unknown_keys(file, command, as_searched);
    const std::vector<Option> options = command.options();
    std::set<std::string> replaced_families;
    std::set<std::string> replaced_keys;
    for (const Option& option : options) {
        if (arguments.has(option.name)) {
            replaced_families.insert(option.family);
            replaced_keys.insert(option.also_replaces.begin(), option.also_replaces.end());
        }
    }
    replaced_families.erase("");
    std::vector<std::string> warnings;
    for (const Option& option : options) {
        const auto entry = file.entries.find(option.name);
        const auto value =
            entry == file.entries.end() ? std::nullopt : value_for(file, option, entry->second);
        if (value && !replaced_families.contains(option.family) && !replaced_keys.contains(option.name)) {
            arguments.values.try_emplace(option.name, *value);
        } else if (value && option.name == "best" && !arguments.has("best")) {
            warnings.push_back(
                fmt::format("{}, line {}: best is dropped, since a target flag replaces the file's whole "
                            "target; add --best to keep it",
                            printable(file.path), entry->second.line));
        }
    }
    if (const auto input = file.entries.find("input");
        input != file.entries.end() && !arguments.has("each")) {
        merge_input(file, input->second, command.input, arguments);
    }
    return warnings;
}

}  // namespace noncegrid
