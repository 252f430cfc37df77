#include "cli/init/go_project.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>
#include <system_error>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "cli/gotest/packages.h"
#include "cli/gotest/toolchain.h"
#include "cli/init/bundle.h"
#include "cli/init/deployment.h"
#include "cli/init/roles.h"
#include "cli/init/scenario.h"
#include "model/base/check.h"
#include "model/json.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

constexpr char kClientCopy[] = ".reckon/go";

// Builds the generator in `scratch`, and gives its answer to the request.
absl::StatusOr<Value> Generate(const fs::path& scratch, const Value& request) {
  const fs::path source = scratch / "generator";
  RECKON_RETURN_IF_ERROR(
      WriteFiles(source, BundledDirectory("cli/init/generator")));
  RECKON_RETURN_IF_ERROR(WriteFile(scratch / "request.json", ToJson(request)));
  // The project's toolchain must parse its code. Its other settings are for
  // its own builds.
  RECKON_ASSIGN_OR_RETURN(const GoToolchain toolchain,
                          FindGoToolchain(request["Root"].copy_string()));
  RECKON_RETURN_IF_ERROR(
      OutputOf({"env", "GOFLAGS=-buildvcs=false", "GOWORK=off",
                "GOOS=", "GOARCH=", toolchain.root + "/bin/go", "build", "-C",
                source, "-o", "generator", "."})
          .status());
  RECKON_ASSIGN_OR_RETURN(
      const std::string output,
      OutputOf({source / "generator", scratch / "request.json"}));
  RECKON_ASSIGN_OR_RETURN(const Value answer, ParseJson(output));
  if (answer.Has("error")) {
    return absl::InvalidArgumentError(answer["error"].as_string());
  }
  return answer;
}

Files FilesIn(const Value& texts) {
  Files files;
  for (const Member& file : texts.members()) {
    files.emplace(file.key(), file.value.as_string());
  }
  return files;
}

}  // namespace

absl::StatusOr<Plan> PlanGoProject(const Project& project,
                                   const fs::path& client, bool own_module) {
  std::error_code error;
  std::string scratch = fs::temp_directory_path(error) / "reckon-init-XXXXXX";
  if (mkdtemp(scratch.data()) == nullptr) {
    return absl::InternalError(
        absl::StrCat("cannot make ", scratch, ": ", std::strerror(errno)));
  }
  const absl::Cleanup remove = [&] { fs::remove_all(scratch, error); };
  const Files bundled = BundledDirectory("clients/go");
  if (client.empty()) {
    RECKON_RETURN_IF_ERROR(WriteFiles(scratch + "/client", bundled));
  }

  const Samples samples = ChooseSamples(project);
  const OperatorDeployment deployment = FindDeployment(project, samples.ns);
  Value environment = Value::Object();
  for (const auto& [name, value] : deployment.environment) {
    environment = environment.With(name, value);
  }
  std::vector<std::string> manifests = project.installed;
  const std::string rbac = RbacWithoutNamespace(project);
  const std::string placed_rbac = absl::StrCat(kSimulationDirectory, "/rbac");
  std::ranges::replace(manifests, rbac, placed_rbac);
  const Value request = Value::Object({
      {"Root", project.root.string()},
      {"Directory", kSimulationDirectory},
      {"Scratch", scratch},
      {"Client", client.empty() ? scratch + "/client" : client.string()},
      {"ClientCopy", client.empty() ? kClientCopy : ""},
      {"OwnModule", own_module},
      {"Manifests", Value::Strings(manifests)},
      {"Deployment", deployment.path},
      {"Arguments", Value::Strings(deployment.flags)},
      {"Environment", environment},
      {"UnknownVariables", Value::Strings(deployment.unknown_variables)},
  });
  RECKON_ASSIGN_OR_RETURN(const Value answer, Generate(scratch, request));

  Plan plan = {.files = FilesIn(answer["files"]),
               .edits = FilesIn(answer["edits"]),
               .commands = {"reckon test ./..."}};
  plan.files[absl::StrCat(kSimulationDirectory, "/scenario.yaml")] =
      WriteScenario(project, samples, /*with_files=*/false);
  if (!rbac.empty()) {
    plan.files[placed_rbac + "/kustomization.yaml"] =
        PlaceRbac(project, rbac, deployment.ns);
  }
  for (const Value& note : answer["notes"].items()) {
    plan.notes.push_back(note.copy_string());
  }
  if (answer["usesCopy"].as_bool()) {
    plan.client = bundled;
    plan.client_directory = kClientCopy;
  }
  return plan;
}

}  // namespace reckon
