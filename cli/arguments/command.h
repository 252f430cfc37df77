// What a command of the reckon binary is. To add one, write
// cli/commands/NAME.cc with a function that describes it, and list that in
// cli/reckon.cc. Two that share most of their code share a file.

#ifndef RECKON_CLI_ARGUMENTS_COMMAND_H_
#define RECKON_CLI_ARGUMENTS_COMMAND_H_

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace reckon {

enum class Exit {
  kSuccess = 0,
  kRefused = 1,  // A finding, or an input that was refused.
  kUsage = 2,
  kFailure = 3,  // reckon or its storage failed.
};

// A flag or a positional argument.
struct Parameter {
  enum class Takes { kOne, kMany, kNothing };

  // "-n,--namespace" or "--at" for a flag, "LOG" for a positional argument.
  // Arguments knows it by the last of these names.
  std::string names;
  std::string help;
  // What help calls a flag's value: "FILE".
  std::string value_name;
  Takes takes = Takes::kOne;
  bool required = false;
  // If there are any, no other value is accepted.
  std::vector<std::string> choices;
};

// What was typed. Asking for a name that the command does not declare aborts.
class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;
  explicit Arguments(Values values) : values_(std::move(values)) {}

  bool Declares(absl::string_view name) const { return values_.contains(name); }
  bool Has(absl::string_view name) const { return !All(name).empty(); }
  // The last value given.
  std::string Get(absl::string_view name,
                  absl::string_view otherwise = "") const;
  const std::vector<std::string>& All(absl::string_view name) const;

 private:
  Values values_;
};

struct Command {
  std::string name;
  std::string summary;  // One line.
  std::vector<Parameter> parameters;
  // Whole command lines, and comments that start with "#".
  std::vector<std::string> examples;
  // An error is printed, and gives the exit status that ExitFor says.
  std::function<absl::StatusOr<Exit>(const Arguments&)> run;
};

// An error in how a command was typed.
absl::Status UsageError(absl::string_view message);

// kUsage for a UsageError; kRefused for InvalidArgument, NotFound,
// AlreadyExists and OutOfRange; kFailure for any other error.
Exit ExitFor(const absl::Status& status);

// Prints an error, if there is one, and gives the process's exit status.
int Finish(const absl::StatusOr<Exit>& result);

}  // namespace reckon

#endif  // RECKON_CLI_ARGUMENTS_COMMAND_H_
