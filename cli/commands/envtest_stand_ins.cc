#include "cli/commands/envtest_stand_ins.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/commands/envtest_etcd.h"
#include "cli/commands/workloads_file.h"
#include "cli/logs/cluster.h"
#include "cli/output/terminal.h"
#include "engine/actor_names.h"
#include "engine/kinds/service_allocation.h"
#include "engine/manifests/files.h"
#include "log/memory_log.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "server/envtest/flags.h"
#include "server/envtest/token_file.h"
#include "server/server.h"
#include "server/token_signer.h"

namespace reckon {
namespace {

// envtest looks in help for lines that start with certain flags: none may.
constexpr char kHelp[] =
    R"(This is reckon, standing in for a program that envtest starts.
It takes that program's flags. See docs/envtest.md.

RECKON_LOG_DIR=DIR             keeps each run's log in DIR
RECKON_COLLECT=1               collects garbage and finishes deleting namespaces
RECKON_WORKLOADS=1             also runs the workload models
RECKON_WORKLOADS_CONFIG=FILE   the same, with Pods that behave as FILE says
RECKON_IGNORE_FLAGS=A,B        starts despite flags that reckon cannot honour
)";

std::string Variable(const char* name) {
  return std::string(absl::NullSafeStringView(std::getenv(name)));
}

absl::StatusOr<bool> Switch(const char* name, bool otherwise) {
  const std::string text = Variable(name);
  bool on = otherwise;
  if (text.empty() || absl::SimpleAtob(text, &on)) return on;
  return UsageError(absl::StrCat(name, " must be 1 or 0, not \"", text, "\""));
}

absl::StatusOr<std::optional<WorkloadConfig>> WorkloadsToRun() {
  const std::string path = Variable("RECKON_WORKLOADS_CONFIG");
  RECKON_ASSIGN_OR_RETURN(const bool run,
                          Switch("RECKON_WORKLOADS", !path.empty()));
  if (!run) return std::optional<WorkloadConfig>();
  if (path.empty()) return std::optional(WorkloadConfig());
  absl::StatusOr<WorkloadConfig> config = ReadWorkloadConfig(path);
  if (config.ok()) return std::optional(*std::move(config));
  return absl::InvalidArgumentError(
      absl::StrCat(path, ": ", config.status().message()));
}

// envtest discards a program's output, and of one that ends it reports only a
// timeout. So the reason goes to the standard error of the test.
void TellTest(const absl::Status& failure) {
  struct stat own = {};
  struct stat null = {};
  if (fstat(STDERR_FILENO, &own) != 0 || stat("/dev/null", &null) != 0 ||
      own.st_dev != null.st_dev || own.st_ino != null.st_ino)
    return;
  std::ofstream(absl::StrCat("/proc/", getppid(), "/fd/2"), std::ios::app)
      << "reckon: " << Printable(failure.message()) << "\n";
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  absl::StatusOr<std::string> text = ReadInput(path);
  if (text.ok()) return text;
  return absl::InvalidArgumentError(
      absl::StrCat(path, ": ", text.status().message()));
}

absl::StatusOr<ServerOptions> ServerOptionsOf(const ApiServerFlags& flags) {
  ServerTls tls;
  std::string tokens;
  for (const auto& [path, text] :
       {std::pair(&flags.certificate_file, &tls.certificate),
        std::pair(&flags.key_file, &tls.key),
        std::pair(&flags.client_authority_file, &tls.client_authority),
        std::pair(&flags.token_file, &tokens)}) {
    if (path->empty()) continue;
    absl::StatusOr<std::string> read = ReadFile(*path);
    if (!read.ok()) return read.status();
    *text = *std::move(read);
  }
  RECKON_ASSIGN_OR_RETURN(std::vector<StaticToken> known,
                          ParseTokenFile(tokens, flags.token_file));
  return ServerOptions{
      .listen = {flags.address, flags.port, std::move(tls)},
      .tokens = std::move(known),
      .notices = flags.warnings,
      .spacing = WriteSpacing::Scope::kAllWrites,
      .on_failure = [](const absl::Status& s) { PrintError(s.message()); }};
}

absl::StatusOr<std::unique_ptr<TokenSigner>> SignerOf(const std::string& path) {
  if (path.empty()) return NewTokenSigner();
  const absl::StatusOr<std::string> key = ReadFile(path);
  if (!key.ok()) return key.status();
  return TokenSignerWithKey(*key);
}

absl::StatusOr<std::unique_ptr<EventLog>> OpenLog(const std::string& path) {
  if (path.empty()) return std::make_unique<MemoryLog>();
  PrintNote(absl::StrCat("log: ", path));
  return OpenLogToWrite(path);
}

// kube-apiserver gives out no address beyond --service-cluster-ip-range.
absl::Status KeepServiceRange(Engine& engine) {
  return engine
      .Handle({.verb = Verb::kPatch,
               .group = "networking.k8s.io",
               .version = "v1",
               .resource = "servicecidrs",
               .name = "kubernetes",
               .body = Value().WithPath(
                   {"metadata", "annotations", kExactRangeAnnotation}, "true"),
               .caller = {.actor = std::string(kBootstrapActor)}})
      .status();
}

absl::StatusOr<Exit> RunApiServer(const GoFlags& given) {
  Transport transport;
  const std::vector<std::string> ignored =
      absl::StrSplit(Variable("RECKON_IGNORE_FLAGS"), ',');
  absl::StatusOr<ApiServerFlags> read = ReadApiServerFlags(given, ignored);
  if (!read.ok()) return UsageError(read.status().message());
  ApiServerFlags& flags = *read;
  for (const std::string& warning : flags.warnings) PrintWarning(warning);
  RECKON_ASSIGN_OR_RETURN(std::optional<WorkloadConfig> workloads,
                          WorkloadsToRun());
  // envtest runs no kube-controller-manager. The workload models count on one.
  RECKON_ASSIGN_OR_RETURN(flags.settings.collect,
                          Switch("RECKON_COLLECT", workloads.has_value()));
  RECKON_ASSIGN_OR_RETURN(ServerOptions options, ServerOptionsOf(flags));
  // The file has the certificate's chain.
  if (workloads && options.listen.tls)
    workloads->authority = options.listen.tls->certificate;
  options.workloads = std::move(workloads);
  RECKON_ASSIGN_OR_RETURN(const auto signer, SignerOf(flags.signing_key_file));
  RECKON_ASSIGN_OR_RETURN(
      const auto log, OpenLog(LogPathFor(FlagValue(given, "etcd-servers"))));

  flags.settings.token_signer = signer.get();
  RECKON_ASSIGN_OR_RETURN(
      const auto engine, Engine::Open(*log, RealEnvironment(), flags.settings));
  RECKON_RETURN_IF_ERROR(KeepServiceRange(*engine));
  Server server(transport, *engine, std::move(options));
  RECKON_RETURN_IF_ERROR(server.Listen().status());
  transport.Run();
  return Exit::kSuccess;
}

}  // namespace

std::optional<absl::StatusOr<Exit>> RunStandIn(int argc,
                                               const char* const* argv) {
  if (argc == 0) return std::nullopt;
  const absl::string_view path = argv[0];
  const absl::string_view program = path.substr(path.rfind('/') + 1);
  if (program != "etcd" && program != "kube-apiserver") return std::nullopt;
  const absl::StatusOr<GoFlags> flags =
      SplitFlags(std::vector<std::string>(argv + 1, argv + argc));
  if (!flags.ok()) return UsageError(flags.status().message());
  for (const auto& [name, value] : *flags) {
    if (name != "help" && name != "h" && name != "version") continue;
    Print(kHelp);
    return Exit::kSuccess;
  }
  const absl::StatusOr<Exit> exit =
      program == "etcd" ? RunEtcd(*flags) : RunApiServer(*flags);
  if (!exit.ok()) TellTest(exit.status());
  return exit;
}

}  // namespace reckon
