#include "options/job_file/job_file.hpp"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/files.hpp"
#include "base/line_splitter.hpp"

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
    return path == "-" || path.empty() ? path
                                       : (std::filesystem::path(file.path).parent_path() / path).string();
}

/// None for a flag that is false, and several for an option that is repeated.
std::vector<std::string> values_for(const JobFile& file, const Option& option, const Entry& entry) {
    const auto refuse = [&](std::string_view wanted) {
        return error_at(file.path, entry.line, fmt::format("{} must be {}", option.name, wanted));
    };
    if (entry.is_array && option.value.separator != "," && !option.value.may_repeat) {
        throw refuse("one value, not an array");
    }
    if (option.value.is_nothing()) {
        if (entry.kind != Entry::Kind::boolean) {
            throw refuse("true or false");
        }
        return entry.values[0] == "true" ? std::vector<std::string>(1) : std::vector<std::string>();
    }
    // Text must be quoted even if it looks like a number, or TOML would turn 0x10 into 16, and 1.50 into 1.5.
    const bool needs_quotes = option.value.is_literal();
    if (entry.kind == Entry::Kind::boolean || (needs_quotes && entry.kind != Entry::Kind::text)) {
        throw refuse(needs_quotes ? "text in quotes" : "a number, or text in quotes");
    }
    std::vector<std::string> values =
        option.value.may_repeat ? entry.values : std::vector{fmt::to_string(fmt::join(entry.values, ","))};
    for (std::string& value : values) {
        value = option.value.is_path() ? relative_to_file(file, value) : value;
    }
    return values;
}

void merge_input(const JobFile& file, const Entry& entry, const Input& input, Arguments& arguments) {
    if (entry.kind != Entry::Kind::text || (entry.values.size() != 1 && !input.many)) {
        throw error_at(file.path, entry.line, "input must be text in quotes");
    }
    if (arguments.inputs.empty()) {
        for (const std::string& value : entry.values) {
            arguments.inputs.push_back(input.value.kind == ValueKind::file ? relative_to_file(file, value)
                                                                           : value);
        }
    }
}

/// `known` are the keys besides `format` and the command's options. `owner` is what errors call the command.
void refuse_unknown_keys(const JobFile& file, const Command& command, std::vector<std::string> known,
                         const std::string& owner) {
    known.emplace_back("format");
    for (const Option& option : command.options()) {
        known.push_back(option.name);
    }
    std::erase(known, "config");
    for (const auto& [key, entry] : file.entries) {
        if (std::find(known.begin(), known.end(), key) == known.end()) {
            throw error_at(file.path, entry.line,
                           fmt::format("{} is not a key of {}{}", quote(key), owner, suggestion(key, known)));
        }
    }
}

/// The file's USER:PASSWORD stands for two options, and the command line may have replaced only one.
void keep_rest_of_login(const std::vector<std::string>& logins, Arguments& arguments) {
    const bool has_user = arguments.has("user");
    const bool has_password = arguments.has("password") || arguments.has("password-file");
    for (const std::string& login : logins) {
        const std::size_t colon = login.find(':');
        if (colon == std::string::npos) {
            throw InputError(mention("userpass") + ": it must be USER:PASSWORD");
        }
        if (!has_user) {
            arguments.add("user", login.substr(0, colon));
        }
        if (!has_password) {
            arguments.add("password", login.substr(colon + 1));
        }
    }
}

/// Returns warnings.
std::vector<std::string> merge_options(const JobFile& file, const Command& command, Arguments& arguments) {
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
        const auto values = entry == file.entries.end() ? std::vector<std::string>()
                                                        : values_for(file, option, entry->second);
        if (values.empty() || arguments.has(option.name)) {
            continue;
        }
        if (!replaced_families.contains(option.family) && !replaced_keys.contains(option.name)) {
            for (const std::string& value : values) {
                arguments.add(option.name, value);
            }
            arguments.from_file.insert(option.name);
        } else if (option.name == "userpass") {
            keep_rest_of_login(values, arguments);
        } else if (option.name == "best") {
            warnings.push_back(
                fmt::format("{}, line {}: best is dropped, since a target flag replaces the file's whole "
                            "target; add {} to keep it",
                            printable(file.path), entry->second.line, mention("best")));
        }
    }
    return warnings;
}

/// The parser quotes what it stumbled on. That is left out where it may be part of a password.
std::string syntax_fault(std::string_view text, const toml::parse_error& error) {
    bool may_be_secret = false;
    for (std::size_t number = 1; number <= error.source().begin.line; ++number) {
        const std::string_view line = take_line(text);
        const bool goes_on = line.find('=') == line.npos || line.find('"') < line.find('=');
        may_be_secret =
            (may_be_secret && goes_on) || line.find("pass") != line.npos || line.find('@') != line.npos;
    }
    const std::string_view words = error.description();
    return printable(may_be_secret ? words.substr(0, words.find(':')) : words);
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
    const std::string text =
        naming(mention("config"), [&] { return read_text_file(path, kMaxJobFileBytes); });
    if (text.find('\0') != std::string::npos) {
        throw InputError(printable(path) +
                         ": it holds zero bytes; save it as UTF-8, or as UTF-16 with a byte-order mark");
    }
    refuse_deep_nesting(path, text);
    toml::table table;
    try {
        table = toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw error_at(path, error.source().begin.line, syntax_fault(text, error));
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
    std::vector<std::string> known{"puzzle"};
    for (const Option& option : as_searched.options()) {
        known.push_back(option.name);
    }
    if (!as_searched.input.value.is_nothing()) {
        known.emplace_back("input");
    }
    refuse_unknown_keys(file, command, known, "the " + command.name + " puzzle");
    std::vector<std::string> warnings = merge_options(file, command, arguments);
    if (const auto input = file.entries.find("input");
        input != file.entries.end() && !arguments.has("each")) {
        merge_input(file, input->second, command.input, arguments);
    }
    return warnings;
}

void merge_configuration(const JobFile& file, const Command& command, Arguments& arguments) {
    refuse_unknown_keys(file, command, {}, "'noncegrid " + command.name + "'");
    merge_options(file, command, arguments);
}

}  // namespace noncegrid
