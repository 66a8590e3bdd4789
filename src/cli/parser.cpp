#include "cli/parser.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/bytes.hpp"
#include "base/url.hpp"
#include "cli/log.hpp"
#include "cli/manual.hpp"
#include "cli/output.hpp"
#include "options/job_file/job_file.hpp"

namespace noncegrid::cli {
namespace {

template <class Named>
std::vector<std::string> names_of(const std::vector<Named>& items) {
    std::vector<std::string> names(items.size());
    std::transform(items.begin(), items.end(), names.begin(), [](const Named& item) { return item.name; });
    return names;
}

bool is_called(const Option& option, const std::string& word) {
    return "--" + option.name == word || std::string{'-', option.short_name} == word;
}

/// "--user" for "--user=me", and "-u" for "-ume".
std::string option_name_in(const std::string& word) {
    return word.substr(0, word.starts_with("--") ? word.find('=') : 2);
}

/// Where the value starts, in a word that holds it after the option's `name`.
std::size_t value_offset(const std::string& name) {
    return name.size() + (name.starts_with("--") ? 1 : 0);
}

/// CLI11 reads meanings into values: its versions differ on brackets, and on `--prefix=` with nothing after
/// it. So it gets each value's place in `values` instead.
struct MaskedWords {
    /// Reversed, as CLI11 wants them.
    std::vector<std::string> words;
    std::vector<std::string> values;
};

MaskedWords mask_values(std::vector<std::string> words, const std::vector<Option>& options) {
    MaskedWords masked;
    auto word = words.begin();
    while (word != words.end() && *word != "--") {
        const std::string name = option_name_in(*word);
        const auto option =
            std::ranges::find_if(options, [&](const Option& each) { return is_called(each, name); });
        const bool is_flag = option != options.end() && option->value.is_nothing();
        if (is_flag && name.size() == 2 && name != *word) {
            // -cs stands for -c -s.
            masked.words.push_back(name);
            word->erase(1, 1);
            continue;
        }
        if (option == options.end() || is_flag || (name == *word && word + 1 == words.end())) {
            masked.words.push_back(*word);
        } else {
            masked.words.insert(masked.words.end(), {name, std::to_string(masked.values.size())});
            masked.values.push_back(name == *word ? *++word : word->substr(value_offset(name)));
        }
        ++word;
    }
    masked.words.insert(masked.words.end(), word, words.end());
    std::reverse(masked.words.begin(), masked.words.end());
    return masked;
}

void refuse_late_subcommand(const Invocation& invocation, const std::string& word) {
    if (invocation.command->subcommand(word) != nullptr) {
        throw InputError(
            fmt::format("{} must come before the options: '{} {} ...'", quote(word), invocation.path, word));
    }
}

/// An option without its value, as from an empty shell variable, takes the next option's name.
std::string swallowed_option(const Arguments& arguments, const Command& command) {
    const std::vector<Option> options = command.options();
    for (const auto& [name, value] : arguments.values) {
        if (std::any_of(options.begin(), options.end(),
                        [&word = value](const Option& option) { return is_called(option, word); })) {
            return fmt::format(", since --{} took {} as its value", name, quote(value));
        }
    }
    return {};
}

void collect_inputs(Arguments& arguments, const std::vector<std::string>& rest,
                    const Invocation& invocation) {
    const Command& command = *invocation.command;
    bool options_ended = false;
    for (const std::string& word : rest) {
        if (word == "--" && !options_ended) {
            options_ended = true;
        } else if (!options_ended && word.size() > 1 && word[0] == '-') {
            // What follows an option's name may be a password.
            const std::string name = word.substr(0, word[1] == 'p' ? 2 : word.find_first_of("=:"));
            const std::string bare = name.substr(std::min(name.find_first_not_of('-'), name.size()));
            const std::string hint = suggestion(bare, names_of(command.options()), "--");
            throw InputError(fmt::format("{} is not an option of '{}'{}", quote(name), invocation.path,
                                         hint.empty() ? "; --help lists them" : hint));
        } else if (command.input.value.is_nothing() || (!command.input.many && !arguments.inputs.empty())) {
            refuse_late_subcommand(invocation, word);
            const std::vector<Option> options = command.options();
            const bool takes_password = std::any_of(options.begin(), options.end(), [](const Option& each) {
                return each.value.kind == ValueKind::secret;
            });
            throw InputError(fmt::format(
                "unexpected argument {}{}; see '{} --help'",
                takes_password ? "(not shown, in case it is a password)" : quote(without_login(word)),
                swallowed_option(arguments, command), invocation.path));
        } else {
            arguments.inputs.push_back(word);
        }
    }
}

/// Nothing if help was asked for.
std::optional<Arguments> parse_options(const Invocation& invocation) {
    const std::vector<Option> options = invocation.command->options();
    CLI::App app;
    app.allow_extras();
    for (const Option& option : options) {
        (option.value.is_nothing() ? app.add_flag(names_for(option))->disable_flag_override()
                                   : app.add_option(names_for(option)))
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
    MaskedWords masked = mask_values(invocation.words, options);
    try {
        app.parse(masked.words);
    } catch (const CLI::CallForHelp&) {
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw InputError(printable(error.what()));
    }
    Arguments arguments;
    for (const Option& option : options) {
        const auto& given = app.get_option("--" + option.name)->results();
        if (given.size() > 1 && !option.value.is_nothing() && !option.value.may_repeat) {
            throw InputError("--" + option.name + " is given more than once");
        }
        for (const std::string& place : given) {
            arguments.add(option.name, option.value.is_nothing() ? "" : masked.values.at(std::stoul(place)));
        }
    }
    collect_inputs(arguments, app.remaining(), invocation);
    return arguments;
}

std::optional<std::string> config_path_in(const std::vector<std::string>& words) {
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (words[i] == "--config" && i + 1 < words.size()) {
            return words[i + 1];
        }
        if (words[i].starts_with("--config=")) {
            return words[i].substr(words[i].find('=') + 1);
        }
    }
    return std::nullopt;
}

void descend(Invocation& invocation, const Command& subcommand) {
    invocation.command = &subcommand;
    invocation.path += " " + subcommand.name;
}

[[noreturn]] void refuse_missing_subcommand(const Invocation& invocation) {
    const std::vector<std::string> names = names_of(invocation.command->subcommands);
    const std::string choice =
        fmt::format("'{}' needs one of these next: {}", invocation.path, fmt::join(names, ", "));
    if (invocation.words.empty() || invocation.words[0].starts_with('-')) {
        for (const std::string& word : invocation.words) {
            refuse_late_subcommand(invocation, word);
        }
        throw InputError(choice);
    }
    throw InputError(quote(without_login(invocation.words[0])) + " is unknown: " + choice +
                     suggestion(invocation.words[0], names));
}

/// Those of its subcommands too, since a job file may still choose one.
void collect_private_options(const Command& command, std::vector<Option>& found) {
    for (const Option& option : command.options()) {
        if (option.value.kind == ValueKind::secret || option.value.kind == ValueKind::url) {
            found.push_back(option);
        }
    }
    for (const Command& subcommand : command.subcommands) {
        collect_private_options(subcommand, found);
    }
}

}  // namespace

void blank_secrets(const Command& command, std::span<char*> words) {
    std::vector<Option> options;
    collect_private_options(command, options);
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string word = words[i];
        const std::string name = option_name_in(word);
        const auto option = std::find_if(options.begin(), options.end(),
                                         [&](const Option& each) { return is_called(each, name); });
        if (option == options.end() || (name == word && ++i == words.size())) {
            continue;
        }
        std::string_view secret = words[i] + (name == word ? 0 : value_offset(name));
        if (option->value.kind == ValueKind::url) {
            secret = login_in(secret);
            secret.remove_suffix(secret.empty() ? 0 : 1);
        }
        std::fill_n(words[i] + (secret.data() - words[i]), secret.size(), '*');
    }
}

Invocation find_command(const Command& root, std::vector<std::string> words) {
    if (words.empty()) {
        words.emplace_back("help");
    }
    if (words[0] == "help") {
        words.erase(words.begin());
        words.emplace_back("--help");
    }
    Invocation invocation{&root, root.name, std::move(words)};
    while (const Command* next =
               invocation.words.empty() ? nullptr : invocation.command->subcommand(invocation.words[0])) {
        descend(invocation, *next);
        invocation.words.erase(invocation.words.begin());
    }
    return invocation;
}

int invoke(const Command& root, Invocation invocation) {
    const auto has_word = [&](const char* word) {
        return std::count(invocation.words.begin(), invocation.words.end(), word) > 0;
    };
    const Command& search = *root.subcommand("search");
    const bool takes_puzzles = invocation.command->subcommand(search.subcommands[0].name) != nullptr;
    const bool names_subcommand = !invocation.command->subcommands.empty() && !invocation.words.empty() &&
                                  !invocation.words[0].starts_with('-');

    std::optional<JobFile> job_file;
    if (const auto path = config_path_in(invocation.words); path && takes_puzzles && !names_subcommand) {
        job_file = read_job_file(*path);
        descend(invocation,
                *invocation.command->subcommand(job_file->puzzle_among(names_of(search.subcommands))));
    }
    const Command& command = *invocation.command;
    const bool wants_help = has_word("--help") || has_word("-h");
    if ((!command.run && !wants_help) || (names_subcommand && command.input.value.is_nothing())) {
        refuse_missing_subcommand(invocation);
    }
    auto arguments = parse_options(invocation);
    if (!arguments || !command.run) {
        print(help_page({invocation.path, &command}));
        return 0;
    }
    std::vector<std::string> warnings;
    if (const auto path = arguments->text("config")) {
        const JobFile file = job_file ? *job_file : read_job_file(*path);
        if (const Command* as_searched = search.subcommand(command.name)) {
            warnings = merge_job_file(file, command, *as_searched, *arguments);
        } else {
            merge_configuration(file, command, *arguments);
        }
    }
    configure_log(*arguments);
    arguments->notify = log;
    command.require_stdin_once(*arguments);
    for (const std::string& warning : warnings) {
        log(Severity::warning, warning);
    }
    return command.run(*arguments);
}

}  // namespace noncegrid::cli
