// Commands describe their options as data. The parser, job files, help, the man page and the shell
// completions all read that one description.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "options/value_type.hpp"

namespace noncegrid {

struct Option {
    /// The long name without dashes, which is also its key in a job file.
    std::string name;
    ValueType value;
    std::string help;
    /// Options that are other ways to say one thing, such as all targets, share a family. One of them on the
    /// command line cancels the whole family in a job file: --starts-with replaces the file's zero-bits.
    std::string family;
    /// Further keys of a job file that this option cancels, outside its family.
    std::vector<std::string> also_replaces;
    /// The letter of its short form, such as 'u' for -u; 0 for none.
    char short_name = 0;

    /// The help, and after it the choices. It may hold mentions.
    std::string description() const;
};

/// A titled part of a command's help.
struct OptionGroup {
    std::string title;
    std::vector<Option> options;
};

/// The words of a command that are not options; `input` in a job file. Commands check for themselves that
/// they got one.
struct Input {
    /// Nothing if the command takes none.
    ValueType value;
    std::string help;
    bool many = false;
};

/// What the user gave, as text. A flag that is set has an empty value.
struct Arguments {
    std::map<std::string, std::string> values;
    std::vector<std::string> inputs;
    /// Takes warnings and notes for the user.
    Notify notify = [](Severity, const std::string&) {};
    /// Set by plan and bench, which only describe or time a search. The puzzle then takes no short cut (git
    /// does, for a commit that wins already), and does not object to effects that will never happen.
    bool is_trial = false;
    /// Options that take a file, but whose value here is the file's content. `kInputKey` stands for the
    /// inputs.
    std::set<std::string> given_whole;
    /// For an option that was repeated: the values after the first, which is in `values`.
    std::map<std::string, std::vector<std::string>> further_values;
    /// The options that come from a job file or a configuration, and not from the command line.
    std::set<std::string> from_file;

    bool has(const std::string& name) const { return values.contains(name); }

    /// The option's value as `parse` reads it, if it was given. Any InputError starts with the option's name.
    template <class Parse>
    auto read(const std::string& name, Parse&& parse) const {
        using Value = std::decay_t<decltype(parse(std::string()))>;
        const auto given = values.find(name);
        if (given == values.end()) {
            return std::optional<Value>();
        }
        return std::optional<Value>(naming(mention(name), [&] { return parse(given->second); }));
    }

    std::optional<std::string> text(const std::string& name) const;
    /// Every value of an option that may be repeated, in order.
    std::vector<std::string> all(const std::string& name) const;
    /// Gives the option one more value.
    void add(const std::string& name, const std::string& value);
    std::optional<std::uint64_t> number(const std::string& name, std::uint64_t least,
                                        std::uint64_t most) const;

    /// The text of the file that `value`, of the option `name`, names or holds. Throws InputError beyond
    /// `limit`.
    std::string text_file(const std::string& name, const std::string& value, std::size_t limit) const;

    /// Throws InputError unless the option was given.
    void require(const std::string& name) const;
    /// Throws InputError if more than one of the options was given.
    void allow_one_of(const std::vector<std::string>& names) const;
    /// The only input. Throws an InputError that asks for `what` if there is none.
    const std::string& input(const std::string& what) const;
};

struct Command {
    std::string name;
    /// One line.
    std::string summary;
    /// A whole command line, from "noncegrid" on.
    std::string example;
    Input input;
    std::vector<OptionGroup> groups;
    std::vector<Command> subcommands;
    /// Returns the exit status. Empty if a subcommand is needed.
    std::function<int(const Arguments&)> run;
    /// The exit status for bad usage or input.
    int usage_status = 2;

    std::vector<Option> options() const;
    /// Null if there is none of that name.
    const Command* subcommand(std::string_view word) const;
    /// Each file that `arguments` name: what messages call its option or input, and its path.
    std::vector<std::pair<std::string, std::string>> files_in(const Arguments& arguments) const;
    /// Throws InputError if two of the files in `arguments` are stdin, since the second would be empty.
    void require_stdin_once(const Arguments& arguments) const;
};

/// "; did you mean NAME?" for the nearest of the `known` names, after `lead`; empty if none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& known,
                       std::string_view lead = {});

}  // namespace noncegrid
