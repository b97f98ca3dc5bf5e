#include "cli/parser.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <span>

#include "abreast/core.hpp"
#include "cli/errors.hpp"
#include "cli/terminal.hpp"

namespace abreast::cli {
namespace {

// CLI11 takes "[2024]" for a list and drops the brackets. A null character, which no real argument
// has, hides the closing one.
void hide_brackets(std::string& word) {
  if (word.ends_with(']')) word.push_back('\0');
}
std::string restored(const std::string& word) { return word.substr(0, word.find('\0')); }

/// `to-gray` is also known by the library's spelling.
std::string with_underscores(std::string name) {
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

/// Turns `--range -5 5` into `--range -5,5`, so that no number is taken for a path or an option.
Arguments with_numbers_joined(const Command& root, const Arguments& words) {
  const Command* command = &root;
  Arguments result;
  for (auto word = words.begin(); word != words.end();) {
    result.push_back(*word++);
    const std::string name = result.back().substr(0, result.back().find('='));
    const auto child = std::ranges::find(command->subcommands, name, &Command::name);
    if (child != command->subcommands.end()) command = &*child;
    const auto option = std::ranges::find(command->options, name, &Option::name);
    if (option == command->options.end() || option->numbers == 1) continue;

    if (name == result.back() && word != words.end()) result.push_back(*word++);
    std::string& value = result.back();
    while (word != words.end() && std::ranges::count(value, ',') + 1 < option->numbers &&
           to_number(*word)) {
      value += ',' + *word++;
    }
  }
  return result;
}

void describe(const Command& command, CLI::App& app) {
  for (const Command& subcommand : command.subcommands) {
    CLI::App* child = app.add_subcommand(subcommand.name, subcommand.summary);
    if (const auto alias = with_underscores(subcommand.name); alias != subcommand.name) {
      child->alias(alias);
    }
    describe(subcommand, *child);
  }
  // Words that name no command are kept for `fail_to_choose`.
  app.require_subcommand(0, 1)->allow_extras(!command.subcommands.empty());
  if (!command.arguments.empty()) {
    app.add_option("PATHS", command.arguments_help)
        ->expected(0, -1)
        ->allow_extra_args()
        ->option_text(command.arguments);
  }
  for (const Option& option : command.options) {
    if (option.placeholder.empty()) {
      app.add_flag(option.name, option.help)->disable_flag_override();
    } else {
      app.add_option(option.name, option.help)
          ->take_last()
          ->option_text(option.placeholder + (option.is_required ? " (required)" : ""));
    }
  }
}

[[noreturn]] void fail_to_choose(const Command& group, const CLI::App& app) {
  std::vector<std::string_view> names;
  names.reserve(group.subcommands.size());
  for (const Command& command : group.subcommands) names.emplace_back(command.name);
  const Arguments extras = app.remaining();
  throw UsageError("{}; choose from {}, or see --help",
                   extras.empty() ? "a command is missing"
                                  : fmt::format("'{}' is not a command", restored(extras[0])),
                   fmt::join(names, ", "));
}

void set_option(const Option& option, const CLI::Option& given) {
  if (given.count() == 0) {
    if (option.is_required) throw UsageError("{} {} is required", option.name, option.placeholder);
    return;
  }
  try {
    const std::span values(given.results());
    for (const std::string& value : option.repeats ? values : values.last(1)) {
      option.set(restored(value));
    }
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", option.name, error.what());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::value) throw;
    throw UsageError("{}: {}", option.name, error.what());
  }
}

int run_chosen(const Command& command, const CLI::App& app, const Arguments& after_dashes) {
  if (!command.subcommands.empty()) {
    if (app.get_subcommands().empty() || app.remaining_size() > 0) fail_to_choose(command, app);
    const CLI::App& child = *app.get_subcommands().front();
    return run_chosen(*std::ranges::find(command.subcommands, child.get_name(), &Command::name),
                      child, after_dashes);
  }
  for (const Option& option : command.options) set_option(option, *app.get_option(option.name));
  Arguments arguments;
  if (!command.arguments.empty()) {
    std::ranges::transform(app.get_option("PATHS")->results(), std::back_inserter(arguments),
                           restored);
    arguments.insert(arguments.end(), after_dashes.begin(), after_dashes.end());
  } else if (!after_dashes.empty()) {
    throw UsageError("{} takes no arguments", command.name);
  }
  return command.run(arguments);
}

}  // namespace

int parse_and_run(const Command& root, Arguments words) {
  CLI::App app(root.summary, root.name);
  app.set_version_flag("--version", fmt::format("{} {}", root.name, version()));
  app.get_formatter()->column_width(32);
  describe(root, app);
  // CLI11 would hand what follows "--" to the parent command.
  const auto dashes = std::ranges::find(words, "--");
  const Arguments after_dashes(dashes == words.end() ? dashes : dashes + 1, words.end());
  words.erase(dashes, words.end());
  words = with_numbers_joined(root, words);
  std::ranges::for_each(words, hide_brackets);
  std::ranges::reverse(words);  // CLI11 consumes them from the back.
  try {
    app.parse(words);
  } catch (const CLI::Success& help_or_version) {
    std::ostringstream text;
    app.exit(help_or_version, text);
    print(text.str());
    return 0;
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}; see --help", error.what());
  }
  return run_chosen(root, app, after_dashes);
}

}  // namespace abreast::cli
