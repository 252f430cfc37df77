// The reckon binary.

#include <vector>

#include "cli/command.h"
#include "cli/command_line.h"

namespace reckon {
namespace {

absl::StatusOr<Exit> Run(int argc, char** argv) {
  const Command program = {
      .name = "reckon",
      .summary =
          "An event-sourced simulation engine for Kubernetes controllers.",
  };
  const std::vector<Command> commands = {};
  return RunCommandLine(program, commands, argc, argv);
}

}  // namespace
}  // namespace reckon

int main(int argc, char** argv) {
  return reckon::Finish(reckon::Run(argc, argv));
}
