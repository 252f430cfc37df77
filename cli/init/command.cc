#include "cli/init/command.h"

#include <filesystem>
#include <optional>
#include <string>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/init/go_project.h"
#include "cli/init/kopf_project.h"
#include "cli/init/plan.h"
#include "cli/init/project.h"
#include "cli/output/terminal.h"
#include "model/base/check.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

// The directory of one language's client, which --client may also name itself.
// Empty without that flag.
absl::StatusOr<fs::path> FindClient(const Arguments& arguments,
                                    const char* language, const char* proof) {
  if (!arguments.Has("--client")) return fs::path();
  const fs::path given = arguments.Get("--client");
  for (const fs::path& directory :
       {given / "clients" / language, given / language, given}) {
    std::error_code error;
    if (fs::exists(directory / proof, error)) {
      return fs::canonical(directory, error);
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat("--client must name a checkout of reckon, and ",
                   given.string(), " has no clients/", language));
}

absl::StatusOr<Plan> MakePlan(const Project& project,
                              const Arguments& arguments) {
  // A kopf project may have a Go module too, for a client of its kinds.
  if (!absl::StrContains(project.Text("go.mod"),
                         "sigs.k8s.io/controller-runtime")) {
    RECKON_ASSIGN_OR_RETURN(const fs::path client,
                            FindClient(arguments, "python", "src/reckon/sim"));
    if (std::optional<Plan> plan = PlanKopfProject(project, client))
      return *plan;
  }
  if (project.Has("go.mod")) {
    RECKON_ASSIGN_OR_RETURN(const fs::path client,
                            FindClient(arguments, "go", "reckonsim"));
    return PlanGoProject(project, client, arguments.Has("--own-module"));
  }
  return absl::InvalidArgumentError(absl::StrCat(
      project.root.string(),
      " has neither a go.mod nor a kopf handler. Name the operator's "
      "directory, or for another language see `reckon explore`"));
}

// go.mod is edited last, so that it never names what is not there.
absl::Status CarryOut(const Plan& plan, const Project& project) {
  std::error_code error;
  if (!plan.client.empty()) {
    const fs::path directory = project.root / plan.client_directory;
    const bool is_new = !fs::exists(directory, error);
    RECKON_RETURN_IF_ERROR(WriteFiles(directory, plan.client));
    PrintLine(absl::StrCat(is_new ? "wrote  " : "kept   ",
                           plan.client_directory,
                           ", a copy of reckon's client to commit"));
  }
  for (const auto& [path, text] : plan.files) {
    absl::Status status = WriteFile(project.root / path, text);
    if (!status.ok() && !absl::IsAlreadyExists(status)) return status;
    PrintLine(absl::StrCat(status.ok() ? "wrote  " : "kept   ", path));
  }
  for (const auto& [path, text] : plan.edits) {
    if (project.Text(path) == text) continue;
    RECKON_RETURN_IF_ERROR(
        WriteFile(project.root / path, text, /*replace=*/true));
    PrintLine("edited " + path);
  }
  return absl::OkStatus();
}

// From the files as they now are, so that a second run tells what is left.
void PrintMarks(const Plan& plan, const Project& project) {
  bool is_first = true;
  for (const auto& [path, unused] : plan.files) {
    int number = 0;
    for (const absl::string_view line :
         absl::StrSplit(project.Text(path), '\n')) {
      ++number;
      const size_t start = line.find(kMark);
      if (start == absl::string_view::npos) continue;
      if (is_first) Print("\nMarked with TODO(reckon), for you to resolve:\n");
      is_first = false;
      PrintLine(absl::StrCat("  ", path, ":", number, ": ",
                             line.substr(start + kMark.size())));
    }
  }
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const std::string directory = arguments.Get("DIR", ".");
  std::error_code error;
  const fs::path root = fs::canonical(directory, error);
  if (error || !fs::is_directory(root, error)) {
    return absl::NotFoundError(absl::StrCat(directory, " is not a directory"));
  }
  const Project project = Project::Read(root);
  RECKON_ASSIGN_OR_RETURN(const Plan plan, MakePlan(project, arguments));
  RECKON_RETURN_IF_ERROR(CarryOut(plan, project));
  for (const std::string& note : plan.notes) PrintLine("note: " + note);
  PrintMarks(plan, project);
  Print("\n");
  PrintLine(directory == "." ? "Next:" : "Next, in " + directory + ":");
  for (const std::string& command : plan.commands) PrintLine("  " + command);
  return Exit::kSuccess;
}

}  // namespace

Command InitCommand() {
  return {
      .name = "init",
      .summary = "Write a simulation test for a Go or kopf operator",
      .parameters =
          {{.names = "DIR",
            .help = "The operator's project (default: the current directory)"},
           {.names = "--client",
            .help = "Use the client library in this checkout of reckon "
                    "(default: copy the library into the project's .reckon)",
            .value_name = "DIR"},
           {.names = "--own-module",
            .help = "Put the Go test in its own module, and leave your go.mod "
                    "unchanged",
            .takes = Parameter::Takes::kNothing}},
      .examples = {"reckon init && reckon test ./...",
                   "reckon init my-operator --client ~/src/reckon"},
      .run = Run,
  };
}

}  // namespace reckon
