// The completion scripts for bash and zsh.
#include <fmt/core.h>

#include <sstream>

#include "tools/cli/manual.hpp"

namespace noncegrid::cli {
namespace {

constexpr std::string_view kBashScript =
    R"bash(# Completions for noncegrid, written by 'noncegrid manual bash'.

# Sets commands, options and input for the command $1, and value for its option $2.
_noncegrid_describe() {{
    case $1 in
{}    esac
}}

_noncegrid() {{
    local place=noncegrid depth=1 commands options input value
    local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
    # Bash splits --option=value into three words.
    if [[ $word == = ]]; then
        word=
    elif [[ $previous == = ]]; then
        previous=${{COMP_WORDS[COMP_CWORD - 2]}}
    fi
    while :; do
        commands='' options='' input='' value=''
        _noncegrid_describe "$place" "$previous"
        if ((depth == COMP_CWORD)) || [[ " $commands " != *" ${{COMP_WORDS[depth]}} "* ]]; then
            break
        fi
        place+=" ${{COMP_WORDS[depth++]}}"
    done
    if [[ -z $value ]]; then
        if [[ $word != -* && -n $commands ]] && ((depth == COMP_CWORD)); then
            value=$commands
        elif [[ $word != -* && -n $input ]]; then
            value=$input
        else
            value=$options
        fi
    fi
    COMPREPLY=()
    case $value in
    FILE) compopt -o default ;;
    DIR) compopt -o dirnames ;;
    ANY) ;;
    *) mapfile -t COMPREPLY < <(compgen -W "$value" -- "$word") ;;
    esac
}}

complete -F _noncegrid noncegrid
)bash";

constexpr std::string_view kZshScript = R"zsh(#compdef noncegrid
# Completions for noncegrid, written by 'noncegrid manual zsh'.

local place=noncegrid
local -a subcommands specs
while true; do
    subcommands=() specs=()
    case $place in
{}    esac
    if ((CURRENT == 2 || ! ${{${{(@)subcommands%%:*}}[(Ie)$words[2]]}})); then
        break
    fi
    place+=" $words[2]"
    shift words
    ((CURRENT--))
done
if ((CURRENT == 2 && $#subcommands)) && [[ $PREFIX != -* ]]; then
    _describe command subcommands
else
    _arguments -S : '--help[Print the help]' $specs
fi
)zsh";

/// An option's values with spaces between, if its help is (or ends, after a colon, in) a list of the form
/// "a (the default), b or c". Otherwise empty.
std::string listed_values(const Option& option) {
    std::string list = option.help.substr(option.help.rfind(':') + 1);
    constexpr std::string_view note = " (the default)";
    if (const std::size_t at = list.find(note); at != std::string::npos) {
        list.erase(at, note.size());
    }
    const std::size_t last = list.rfind(" or ");
    if (last == std::string::npos) {
        return {};
    }
    std::istringstream items(list.replace(last, 3, ","));
    std::string values;
    for (std::string item; std::getline(items >> std::ws, item, ',');) {
        if (item.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
            return {};
        }
        values += (values.empty() ? "" : " ") + item;
    }
    return values;
}

std::string double_quoted(std::string_view text) {
    return '"' + backslashed(text, "\\\"$`") + '"';
}

std::string bash_case(const CommandAt& at) {
    std::string commands;
    for (const Command& subcommand : at.command->subcommands) {
        commands += (commands.empty() ? "" : " ") + subcommand.name;
    }
    std::string options = "--help";
    std::map<std::string, std::string> options_by_value;
    for (const Option& option : at.command->options()) {
        options += " --" + option.name;
        if (!option.value_name.empty()) {
            const std::string value =
                names_a_path(option.value_name) ? option.value_name : listed_values(option);
            std::string& pattern = options_by_value[value.empty() ? "ANY" : value];
            pattern += (pattern.empty() ? "--" : " | --") + option.name;
            pattern += option.short_name == '\0' ? "" : fmt::format(" | -{}", option.short_name);
        }
    }
    const std::string& input = at.command->input.name;
    std::string text =
        fmt::format("    '{}')\n        commands='{}' input='{}'\n        options='{}'\n        case $2 in\n",
                    at.path, commands, names_a_path(input) ? input : "", options);
    for (const auto& [value, pattern] : options_by_value) {
        text += fmt::format("        {}) value='{}' ;;\n", pattern, value);
    }
    return text + "        esac\n        ;;\n";
}

/// The ":message:action" that ends a specification of _arguments.
std::string zsh_value(const std::string& value_name, const std::string& values) {
    const std::string action = value_name == "FILE"  ? "_files"
                               : value_name == "DIR" ? "_files -/"
                               : values.empty()      ? " "
                                                     : "(" + values + ")";
    return ":" + backslashed(value_name, ":") + ":" + action;
}

std::string zsh_case(const CommandAt& at) {
    std::string text = "    '" + at.path + "')\n";
    const auto add = [&](std::string_view array, const std::string& item) {
        text += fmt::format("        {}+=({})\n", array, double_quoted(item));
    };
    for (const Command& subcommand : at.command->subcommands) {
        add("subcommands", subcommand.name + ":" + subcommand.summary);
    }
    for (const Option& option : at.command->options()) {
        const std::string help = "[" + backslashed(option.help, "\\[]:") + "]";
        add("specs", option.value_name.empty() ? "--" + option.name + help
                                               : "--" + option.name + "=" + help +
                                                     zsh_value(option.value_name, listed_values(option)));
        if (option.short_name != '\0' && !option.value_name.empty()) {
            add("specs", fmt::format("-{}+{}{}", option.short_name, help,
                                     zsh_value(option.value_name, listed_values(option))));
        }
    }
    if (const Input& input = at.command->input; !input.name.empty()) {
        add("specs", (input.many ? "*" : "1") + zsh_value(input.name, {}));
    }
    return text + "        ;;\n";
}

std::string all_cases(const Command& root, std::string (*write_case)(const CommandAt&)) {
    std::string cases;
    for (const CommandAt& at : every_command(root)) {
        cases += write_case(at);
    }
    return cases;
}

}  // namespace

std::string bash_completion(const Command& root) {
    return fmt::format(kBashScript, all_cases(root, bash_case));
}

std::string zsh_completion(const Command& root) {
    return fmt::format(kZshScript, all_cases(root, zsh_case));
}

}  // namespace noncegrid::cli
