// The reckon binary.

#include <csignal>
#include <vector>

#include "cli/apply.h"
#include "cli/bisect.h"
#include "cli/blame.h"
#include "cli/command.h"
#include "cli/command_line.h"
#include "cli/completion.h"
#include "cli/damaged_log.h"
#include "cli/diff.h"
#include "cli/drive.h"
#include "cli/envtest_assets.h"
#include "cli/envtest_stand_ins.h"
#include "cli/explore.h"
#include "cli/export.h"
#include "cli/fork.h"
#include "cli/get.h"
#include "cli/gotest/commands.h"
#include "cli/log.h"
#include "cli/serve.h"
#include "cli/show.h"
#include "cli/status.h"
#include "cli/ui.h"
#include "cli/verify.h"
#include "cli/why.h"

namespace reckon {
namespace {

absl::StatusOr<Exit> Run(int argc, char** argv) {
  if (auto stood_in = RunStandIn(argc, argv)) return *stood_in;
  const Command program = {
      .name = "reckon",
      .summary =
          "An event-sourced simulation engine for Kubernetes controllers.",
      .examples = {"reckon apply cluster.log -f manifests/",
                   "reckon log cluster.log", "reckon get --help"},
  };
  const std::vector<Command> commands = {
      ApplyCommand(),      GetCommand(),    LogCommand(),
      StatusCommand(),     WhyCommand(),    BlameCommand(),
      DiffCommand(),       BisectCommand(), ShowCommand(),
      UiCommand(),         ReportCommand(), VerifyCommand(),
      ForkCommand(),       ExportCommand(), ServeCommand(),
      ExploreCommand(),    ReplayCommand(), EnvtestAssetsCommand(),
      GoOverlayCommand(),  GoTestCommand(), DriveCommand(),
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
