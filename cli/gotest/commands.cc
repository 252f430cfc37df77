#include "cli/gotest/commands.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/arguments/command_line.h"
#include "cli/gotest/arguments.h"
#include "cli/gotest/overlay.h"
#include "cli/gotest/packages.h"
#include "cli/gotest/surroundings.h"
#include "cli/gotest/toolchain.h"
#include "cli/output/terminal.h"
#include "model/base/check.h"

namespace reckon {
namespace {

absl::StatusOr<Exit> PrintOverlay(const Arguments& arguments) {
  RECKON_ASSIGN_OR_RETURN(const GoToolchain toolchain,
                          FindGoToolchain(arguments.Get("-C", ".")));
  RECKON_ASSIGN_OR_RETURN(const GoOverlay overlay, MakeGoOverlay(toolchain));
  if (arguments.Has("--goroot")) {
    PrintLine(overlay.linked_root.empty() ? toolchain.root
                                          : overlay.linked_root);
    return Exit::kSuccess;
  }
  if (!overlay.linked_root.empty()) {
    PrintWarning(absl::StrCat(
        toolchain.version,
        " is in the module cache, where Go does not apply overlays. Use "
        "`reckon test`, or first run: export GOROOT=\"$(reckon go-overlay "
        "--goroot)\"; PATH=\"$GOROOT/bin:$PATH\""));
  }
  PrintLine(overlay.path);
  return Exit::kSuccess;
}

// Go drops all that a passing package prints, so reckonsim writes its warnings
// to the go command's standard error. It opens that by name, since an inherited
// descriptor would stay open in whatever a test leaves running.
void OfferStandardError() {
  struct stat file = {};
  if (fstat(STDERR_FILENO, &file) != 0) return;
  // Each opener of a file has its own offset, and would write over the others.
  if (S_ISREG(file.st_mode))
    fcntl(STDERR_FILENO, F_SETFL, fcntl(STDERR_FILENO, F_GETFL) | O_APPEND);
  setenv("RECKON_NOTICES", absl::StrCat("/proc/", getpid(), "/fd/2").c_str(),
         1);
}

// The go command takes this process's place, so it gets each signal, and its
// exit status is reckon's.
absl::Status BecomeGo(const GoTestArguments& given) {
  RECKON_ASSIGN_OR_RETURN(const GoToolchain toolchain,
                          FindGoToolchain(given.directory()));
  RECKON_ASSIGN_OR_RETURN(const GoOverlay overlay, MakeGoOverlay(toolchain));
  std::string path = overlay.path;
  if (const std::string own = given.Overlay(toolchain.flags); !own.empty()) {
    RECKON_ASSIGN_OR_RETURN(path,
                            MergeGoOverlays(overlay, own, given.directory()));
  }
  std::string go = "go";
  if (!overlay.linked_root.empty()) {
    setenv("GOROOT", overlay.linked_root.c_str(), 1);
    go = overlay.linked_root + "/bin/go";
  }
  OfferStandardError();
  std::signal(SIGXFSZ, SIG_DFL);  // main ignores it, which would be inherited.
  const std::vector<std::string> words = given.Complete(path, toolchain.flags);
  std::vector<const char*> argv = {go.c_str()};
  for (const std::string& word : words) argv.push_back(word.c_str());
  argv.push_back(nullptr);
  execvp(go.c_str(), const_cast<char* const*>(argv.data()));
  return absl::InternalError(
      absl::StrCat("cannot run ", go, ": ", std::strerror(errno)));
}

// Runs the go command as a child, and says whether the tests passed. A signal
// that ends this process is sent on to it.
bool Passes(const GoTestArguments& given) {
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    _exit(Finish(BecomeGo(given)));
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

absl::StatusOr<Exit> Test(const Arguments& arguments) {
  std::error_code error;
  const std::filesystem::path self =
      std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) {
    return absl::InternalError(
        absl::StrCat("cannot find the reckon binary: ", error.message()));
  }
  setenv("RECKON_BIN", self.c_str(), 1);
  setenv("RECKON_TEST", "1", 1);
  RECKON_RETURN_IF_ERROR(KeepFromRealClusters(self));
  const GoTestRuns runs =
      PlanGoTestRuns(GoTestArguments(arguments.All(kForeignArguments)));
  for (const std::string& package : runs.left_out) {
    PrintNote(absl::StrCat("reckon: left out ", package,
                           ", as end-to-end tests need a real cluster"));
  }
  if (!runs.simulation) {
    if (runs.here) return BecomeGo(*runs.here);
    return absl::NotFoundError("no package is left to test");
  }
  const bool others_pass = !runs.here || Passes(*runs.here);
  setenv("GOWORK", "off", 1);  // A workspace would not list its module.
  if (others_pass) return BecomeGo(*runs.simulation);
  Passes(*runs.simulation);
  return Exit::kRefused;
}

}  // namespace

Command GoOverlayCommand() {
  return {
      .name = "go-overlay",
      .summary =
          "Print the path of the `go test -overlay` file that makes Go runs "
          "replay exactly",
      .parameters = {{.names = "-C",
                      .help = "Use the Go toolchain that this directory "
                              "selects (default: the current directory)",
                      .value_name = "DIR"},
                     {.names = "--goroot",
                      .help = "Print the GOROOT that the overlay applies to",
                      .takes = Parameter::Takes::kNothing}},
      .examples = {"go test -count=1 -overlay=\"$(reckon go-overlay)\" ./...",
                   "dlv test --build-flags=\"-overlay=$(reckon go-overlay)\""},
      .run = PrintOverlay,
  };
}

Command GoTestCommand() {
  return {
      .name = "test",
      .summary =
          "Run `go test` with reckon's overlay and this binary, so that "
          "findings replay exactly",
      .parameters = {{.names = kForeignArguments,
                      .help = "Arguments for `go test`. The defaults include "
                              "-count=1 and -timeout=0",
                      .takes = Parameter::Takes::kMany}},
      .examples = {"reckon test ./...",
                   "reckon test -race -run TestSearch ./internal/controller"},
      .run = Test,
  };
}

}  // namespace reckon
