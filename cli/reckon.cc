// The reckon binary.

#include <csignal>
#include <vector>

#include "cli/arguments/command.h"
#include "cli/arguments/command_line.h"
#include "cli/commands/apply.h"
#include "cli/commands/bisect.h"
#include "cli/commands/blame.h"
#include "cli/commands/check.h"
#include "cli/commands/completion.h"
#include "cli/commands/diff.h"
#include "cli/commands/drive.h"
#include "cli/commands/envtest_assets.h"
#include "cli/commands/envtest_stand_ins.h"
#include "cli/commands/explore.h"
#include "cli/commands/export.h"
#include "cli/commands/fork.h"
#include "cli/commands/get.h"
#include "cli/commands/import.h"
#include "cli/commands/log.h"
#include "cli/commands/merge.h"
#include "cli/commands/scenario.h"
#include "cli/commands/schema.h"
#include "cli/commands/serve.h"
#include "cli/commands/show.h"
#include "cli/commands/status.h"
#include "cli/commands/ui.h"
#include "cli/commands/verify.h"
#include "cli/commands/why.h"
#include "cli/gotest/commands.h"
#include "cli/init/command.h"
#include "cli/logs/damaged_log.h"

namespace reckon {
namespace {

absl::StatusOr<Exit> Run(int argc, char** argv) {
  if (auto stood_in = RunStandIn(argc, argv)) return *stood_in;
  const Command program = {
      .name = "reckon",
      .summary =
          "Finds races in Kubernetes operators by running them against a "
          "simulated cluster.\n"
          "To start, run `reckon init` in a Go or kopf operator's project.\n"
          "A LOG holds every request of a run, in order, as events: @68 is the "
          "68th event.",
      .examples = {"reckon apply cluster.log -f manifests/",
                   "reckon log cluster.log", "reckon get --help"},
  };
  const std::vector<Command> commands = {
      ApplyCommand(),      GetCommand(),      LogCommand(),
      StatusCommand(),     WhyCommand(),      BlameCommand(),
      DiffCommand(),       BisectCommand(),   ShowCommand(),
      UiCommand(),         ReportCommand(),   VerifyCommand(),
      ForkCommand(),       ExportCommand(),   ImportCommand(),
      CheckCommand(),      ScenarioCommand(), ServeCommand(),
      ExploreCommand(),    ReplayCommand(),   EnvtestAssetsCommand(),
      MergeCommand(),      InitCommand(),     SchemaCommand(),
      GoOverlayCommand(),  GoTestCommand(),   DriveCommand(),
      CompletionCommand(),
  };
  if (argc > 1 && argv[1] == absl::string_view(kCompleteWord)) {
    PrintCompletions(commands, std::vector<std::string>(argv + 2, argv + argc));
    return Exit::kSuccess;
  }
  const absl::StatusOr<Exit> exit =
      RunCommandLine(program, commands, argc, argv);
  return exit.ok() ? exit : WithWayToRecover(exit.status());
}

}  // namespace
}  // namespace reckon

int main(int argc, char** argv) {
  // A write past `ulimit -f` then fails as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  return reckon::Finish(reckon::Run(argc, argv));
}
