// The one file that includes CLI11, which is slow to compile.

#include "cli/arguments/command_line.h"

#include <CLI/CLI.hpp>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/commit.h"
#include "cli/output/terminal.h"

namespace reckon {
namespace {

using Takes = Parameter::Takes;

std::string LastName(const Parameter& parameter) {
  return parameter.names.substr(parameter.names.rfind(',') + 1);
}

std::string Examples(const Command& command) {
  if (command.examples.empty()) return "";
  return absl::StrCat("Examples:\n  ", absl::StrJoin(command.examples, "\n  "));
}

void Declare(const Parameter& parameter, CLI::App& app) {
  if (parameter.takes == Takes::kNothing) {
    app.add_flag(parameter.names)
        ->description(parameter.help)
        ->disable_flag_override();
    return;
  }
  const bool is_flag = absl::StartsWith(parameter.names, "-");
  CLI::Option* option = app.add_option(parameter.names)
                            ->description(parameter.help)
                            ->required(parameter.required);
  if (is_flag) option->take_all();
  if (!is_flag && parameter.takes == Takes::kMany) {
    option->expected(1, -1)->allow_extra_args();
  }
  const std::string value = parameter.choices.empty()
                                ? parameter.value_name
                                : absl::StrJoin(parameter.choices, "|");
  option->type_name(value)->option_text(value.empty() ? " " : value);
}

bool TakesCommand(const Command& command) {
  return std::any_of(
      command.parameters.begin(), command.parameters.end(),
      [](const Parameter& each) { return each.names == kTrailingCommand; });
}

bool TakesForeignArguments(const Command& command,
                           const std::vector<std::string>& words) {
  return command.parameters.size() == 1 &&
         command.parameters[0].names == kForeignArguments &&
         !(words.size() == 1 && (words[0] == "--help" || words[0] == "-h"));
}

// How many of the words are reckon's own.
int CountOwnWords(absl::Span<const Command> commands, int argc,
                  const char* const* argv) {
  for (const Command& command : commands) {
    if (argc < 2 || command.name != argv[1] || !TakesCommand(command)) continue;
    return static_cast<int>(
        std::find(argv, argv + argc, absl::string_view("--")) - argv);
  }
  return argc;
}

absl::StatusOr<Arguments> Collect(const Command& command, const CLI::App& app,
                                  const std::vector<std::string>& trailing) {
  Arguments::Values values;
  for (const Parameter& parameter : command.parameters) {
    const std::string name = LastName(parameter);
    if (name == kTrailingCommand) {
      if (trailing.empty() || app.count(name) > 0) {
        return UsageError("put the command to run last, after \"--\"");
      }
      values[name] = trailing;
      continue;
    }
    const std::vector<std::string>& choices = parameter.choices;
    for (std::string& value : values[name] = app.get_option(name)->results()) {
      // kubectl takes -o=json.
      if (name != parameter.names && absl::StartsWith(value, "=")) {
        value.erase(0, 1);
      }
      // Most likely a shell variable that was not set.
      if (value.empty()) return UsageError(absl::StrCat(name, " is empty"));
      if (!choices.empty() &&
          !std::count(choices.begin(), choices.end(), value)) {
        return UsageError(absl::StrCat(name, " cannot be \"", value,
                                       "\"; it takes ",
                                       absl::StrJoin(choices, ", ")));
      }
    }
  }
  return Arguments(std::move(values));
}

absl::Status Misuse(const CLI::App& app, absl::string_view cause) {
  std::string typed = app.get_name();
  for (const CLI::App* command : app.get_subcommands()) {
    absl::StrAppend(&typed, " ", command->get_name());
  }
  return UsageError(absl::StrCat(cause, "; see \"", typed, " --help\""));
}

}  // namespace

absl::StatusOr<Exit> RunCommandLine(const Command& program,
                                    absl::Span<const Command> commands,
                                    int argc, const char* const* argv) {
  CLI::App app(program.summary, program.name);
  app.footer(Examples(program));
  app.require_subcommand(0, 1);
  app.add_flag("--version")
      ->description("Print the commit that this was built from");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  std::vector<std::string> names;
  for (const Command& command : commands) {
    CLI::App* sub = app.add_subcommand(command.name, command.summary);
    sub->group("Commands")->footer(Examples(command));
    for (const Parameter& parameter : command.parameters) {
      Declare(parameter, *sub);
    }
    names.push_back(command.name);
  }
  if (argc > 1 && argv[1] == absl::string_view("help")) {
    const char* const words[] = {
        argv[0],
        argc > 2 && argv[2] != absl::string_view("help") ? argv[2] : "--help",
        "--help"};
    return RunCommandLine(program, commands, std::size(words), words);
  }
  if (argc > 1 && argv[1][0] != '-' &&
      !std::count(names.begin(), names.end(), argv[1])) {
    return UsageError(absl::StrCat("there is no command \"", argv[1],
                                   "\"; there are ",
                                   absl::StrJoin(names, ", ")));
  }
  for (const Command& command : commands) {
    if (argc < 2 || command.name != argv[1]) continue;
    const std::vector<std::string> words(argv + 2, argv + argc);
    if (TakesForeignArguments(command, words)) {
      return command.run(Arguments({{kForeignArguments, words}}));
    }
  }
  const int own = CountOwnWords(commands, argc, argv);
  try {
    app.parse(own, argv);
  } catch (const CLI::CallForHelp&) {
    Print(app.help());
    return Exit::kSuccess;
  } catch (const CLI::ParseError& error) {
    return Misuse(app, error.what());
  }
  if (app.count("--version") > 0) {
    PrintLine(absl::StrCat(program.name, " commit ", BuildCommit()));
    return Exit::kSuccess;
  }
  for (const Command& command : commands) {
    const CLI::App& sub = *app.get_subcommand(command.name);
    if (!sub.parsed()) continue;
    const absl::StatusOr<Arguments> arguments =
        Collect(command, sub, {argv + std::min(own + 1, argc), argv + argc});
    if (!arguments.ok()) return arguments.status();
    return command.run(*arguments);
  }
  std::fputs(app.help().c_str(), stderr);
  return Exit::kUsage;
}

}  // namespace reckon
