#include "cli/init/kopf_project.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "cli/init/bundle.h"
#include "cli/init/deployment.h"
#include "cli/init/kopf_handlers.h"
#include "cli/init/scenario.h"
#include "model/json.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

constexpr char kClientCopy[] = ".reckon/python";

// The driver stops Python's sockets. These open theirs in C, so the test
// replaces the functions that would.
constexpr std::pair<const char*, const char*> kNativeClients[] = {
    {"psycopg2", "connect"},
    {"psycopg", "connect Connection.connect AsyncConnection.connect"},
    {"MySQLdb", "connect"},
    {"mariadb", "connect"},
    {"pyodbc", "connect"},
    {"ldap", "initialize"},
    {"confluent_kafka", "Producer Consumer"},
    {"grpc",
     "insecure_channel secure_channel aio.insecure_channel aio.secure_channel"},
};

bool AnyImports(const PythonSources& sources, const std::string& module) {
  return std::ranges::any_of(
      sources, [&](const auto& file) { return Imports(file.second, module); });
}

// Marks each client of something outside, and shuts off the native ones.
std::string OutsideClients(const PythonSources& sources, bool& refuses) {
  std::string text;
  for (const char* module :
       {"boto3", "aioboto3", "azure", "google.cloud", "hvac", "redis",
        "pymongo", "pymysql", "asyncpg", "sqlalchemy", "pika", "kafka",
        "elasticsearch", "smtplib", "requests", "httpx"}) {
    if (!AnyImports(sources, module)) continue;
    text += "    " + MarkLine(absl::StrCat(
                         "the operator imports ", module,
                         ". What it calls outside the cluster is refused, "
                         "until you fake it in `services`"));
  }
  if (AnyImports(sources, "subprocess")) {
    text += "    " + MarkLine(
                         "the operator imports subprocess. A program that it "
                         "starts can reach real hosts, so fake any that would");
  }
  for (const auto& [module, functions] : kNativeClients) {
    if (!AnyImports(sources, module)) continue;
    refuses = true;
    text += "    " + MarkLine(absl::StrCat(
                         module, " would reach a real host. Put a fake in ",
                         "place of `refuse`"));
    for (const absl::string_view function : absl::StrSplit(functions, ' ')) {
      absl::StrAppend(&text, "    monkeypatch.setattr(\"", module, ".",
                      function, "\", refuse)\n");
    }
  }
  return text;
}

std::string PythonList(const std::set<std::string>& texts,
                       absl::string_view prefix) {
  std::vector<std::string> items;
  items.reserve(texts.size());
  for (const std::string& text : texts) {
    items.push_back(ToJson(absl::StrCat(prefix, text)));
  }
  return absl::StrCat("[", absl::StrJoin(items, ", "), "]");
}

// The first argument of `survives`.
std::string OperatorArgument(const KopfHandlers& handlers) {
  if (handlers.files.size() == 1 && handlers.modules.empty() &&
      handlers.python_path.empty()) {
    return ToJson("../../" + *handlers.files.begin());
  }
  std::vector<std::string> arguments;
  if (!handlers.files.empty()) {
    arguments.push_back(PythonList(handlers.files, "../../"));
  }
  if (!handlers.modules.empty()) {
    arguments.push_back("modules=" + PythonList(handlers.modules, ""));
  }
  if (!handlers.python_path.empty()) {
    arguments.push_back("python_path=" +
                        PythonList(handlers.python_path, "../../"));
  }
  return absl::StrCat("Operator(", absl::StrJoin(arguments, ", "), ")");
}

std::string WriteTest(const KopfHandlers& handlers,
                      const OperatorDeployment& deployment,
                      const PythonSources& sources, const std::string& ns) {
  std::string body;
  for (const auto& [name, value] : deployment.environment) {
    absl::StrAppend(&body, "    monkeypatch.setenv(", ToJson(name), ", ",
                    ToJson(value), ")\n");
  }
  for (const std::string& name : deployment.unknown_variables) {
    body += "    " +
            MarkLine(absl::StrCat("set ", name, ", which ", deployment.path,
                                  " takes from a Secret or ConfigMap"));
  }
  if (handlers.are_guessed &&
      handlers.files.size() + handlers.modules.size() > 1) {
    body += "    " + MarkLine(
                         "no `kopf run` was found, so every file with handlers "
                         "is run. Remove any that is not of this operator");
  }
  const std::string argument = OperatorArgument(handlers);
  bool refuses = false;
  body += OutsideClients(sources, refuses);
  return absl::StrCat(
      R"("""`reckon init` wrote this test. It is yours to edit.""")", "\n\n",
      argument.starts_with("Operator") ? "from reckon.sim import Operator\n\n\n"
                                       : "\n",
      refuses ? "def refuse(*args, **kwargs):\n    raise "
                "ConnectionRefusedError(\"this test has no fake for an outside "
                "service\")\n\n\n"
              : "",
      "def test_simulation(reckon_sim",
      absl::StrContains(body, "monkeypatch.") ? ", monkeypatch" : "", "):\n",
      body, "    reckon_sim.survives(", argument, ", \"scenario.yaml\"",
      handlers.is_namespaced ? ", namespaces=" + PythonList({ns}, "") : "",
      ")\n");
}

}  // namespace

std::optional<Plan> PlanKopfProject(const Project& project,
                                    const fs::path& client) {
  PythonSources sources;
  for (const std::string& path : project.paths) {
    if (path.ends_with(".py") && !IsTestOrExample(path)) {
      sources[path] = project.Text(path);
    }
  }
  const Samples samples = ChooseSamples(project);
  const OperatorDeployment deployment = FindDeployment(project, samples.ns);
  const KopfHandlers handlers = FindKopfHandlers(project, deployment, sources);
  if (handlers.files.empty() && handlers.modules.empty()) return std::nullopt;

  std::error_code error;
  const std::string directory = fs::is_directory(project.root / "test", error)
                                    ? "test/simulation"
                                    : "tests/simulation";
  Plan plan = {.commands = {absl::StrCat("pip install -r ", directory,
                                         "/requirements.txt"),
                            "pytest " + directory}};
  plan.files[directory + "/test_simulation.py"] =
      WriteTest(handlers, deployment, sources, samples.ns);
  plan.files[directory + "/scenario.yaml"] =
      WriteScenario(project, samples, /*with_files=*/true);
  const std::string requirements = directory + "/requirements.txt";
  const std::string copy = absl::StrCat("./", kClientCopy);
  plan.files[requirements] = absl::StrCat(
      "# Install this from the project's directory, beside the operator's own "
      "dependencies.\n",
      client.empty() ? copy : client.string(), "[kopf]\n");
  if (absl::StrContains(project.Has(requirements) ? project.Text(requirements)
                                                  : plan.files[requirements],
                        copy)) {
    plan.client = BundledDirectory("clients/python");
    plan.client_directory = kClientCopy;
  }
  return plan;
}

}  // namespace reckon
