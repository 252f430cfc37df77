#include "cli/commands/serve.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "cli/arguments/port_flag.h"
#include "cli/arguments/release_flags.h"
#include "cli/commands/apply.h"
#include "cli/commands/serve_kubeconfig.h"
#include "cli/commands/workloads_file.h"
#include "cli/logs/cluster.h"
#include "cli/output/terminal.h"
#include "engine/manifests/apply.h"
#include "log/files/temporary_directory.h"
#include "model/base/check.h"
#include "server/http/openssl.h"
#include "server/http/tls.h"
#include "server/server.h"
#include "server/temporary.h"
#include "server/token_signer.h"

namespace reckon {
namespace {

absl::Status CheckUsage(const Arguments& arguments) {
  if (!arguments.Has("--at")) return absl::OkStatus();
  if (!arguments.Has("LOG")) return UsageError("--at needs a LOG");
  if (arguments.Has("--filename")) {
    return UsageError(
        "--at serves the past read-only, so it cannot be used with -f");
  }
  if (arguments.Has("--workloads") || arguments.Has("--workloads-config")) {
    return UsageError(
        "--at serves the past read-only, so it cannot be used with --workloads "
        "or --workloads-config");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<WorkloadConfig>> WorkloadsToRun(
    const Arguments& arguments) {
  if (!arguments.Has("--workloads-config")) {
    return arguments.Has("--workloads") ? std::optional(WorkloadConfig())
                                        : std::nullopt;
  }
  const std::string path = arguments.Get("--workloads-config");
  absl::StatusOr<WorkloadConfig> config = ReadWorkloadConfig(path);
  if (config.ok()) return std::optional(*std::move(config));
  return absl::InvalidArgumentError(
      absl::StrCat(path, ": ", config.status().message()));
}

absl::StatusOr<ListenOptions> WhereToListen(const Arguments& arguments) {
  ListenOptions listen;
  listen.address = arguments.Get("--bind-address", listen.address);
  RECKON_ASSIGN_OR_RETURN(listen.port, PortOf(arguments));
  return listen;
}

std::string UrlOf(const std::string& address, int port) {
  const bool everywhere = address == "0.0.0.0" || address == "::";
  return absl::StrCat("https://",
                      HostAndPort(everywhere ? "localhost" : address, port));
}

// Null if there is a LOG.
absl::StatusOr<std::unique_ptr<TemporaryDirectory>> TemporaryLog(
    const Arguments& arguments) {
  if (arguments.Has("LOG")) return nullptr;
  const std::string pattern = TemporaryPattern("reckon");
  auto made = TemporaryDirectory::Create(pattern);
  if (made.ok()) return made;
  return absl::InternalError(absl::StrCat("cannot make a log in ",
                                          pattern.substr(0, pattern.rfind('/')),
                                          ": ", made.status().message()));
}

// The engine to serve, and the log that it needs.
struct Source {
  std::unique_ptr<EventLog> read;
  std::unique_ptr<RocksLog> written;
  std::unique_ptr<Engine> engine;
};

absl::StatusOr<Source> OpenSource(const Arguments& arguments,
                                  const std::string& path, Settings settings) {
  Source source;
  if (arguments.Has("--at")) {
    RECKON_ASSIGN_OR_RETURN(
        source.read, OpenLogToRead(path, Secrets::kShown, arguments.Get("--at"),
                                   Reads::kUpToTheMoment));
    RECKON_ASSIGN_OR_RETURN(Moment moment,
                            MomentAt(*source.read, arguments.Get("--at")));
    settings.collect = false;
    source.engine = Engine::View(*source.read, std::move(moment),
                                 RealEnvironment(), std::move(settings));
    return source;
  }
  RECKON_ASSIGN_OR_RETURN(
      source.written, OpenLogToWrite(path, {.sync = arguments.Has("--sync")}));
  RECKON_ASSIGN_OR_RETURN(
      source.engine,
      Engine::Open(*source.written, RealEnvironment(), std::move(settings)));
  return source;
}

// Gives kRefused, having said why, if the server should not start.
absl::StatusOr<Exit> Apply(Engine& engine, absl::Span<const Manifest> manifests,
                           WebhookCaller& webhooks) {
  RECKON_ASSIGN_OR_RETURN(
      const std::vector<Applied> results,
      ApplyManifests(engine, manifests, {.webhooks = &webhooks}));
  return ReportApplied(results);
}

// Until a signal comes.
absl::StatusOr<Exit> Serve(Transport& transport, Engine& engine,
                           ListenOptions listen,
                           std::optional<WorkloadConfig> workloads,
                           absl::Span<const Manifest> manifests,
                           KubeconfigFile& kubeconfig) {
  const ServingCertificate certificate = NewServingCertificate(listen.address);
  listen.tls = {certificate.certificate, certificate.key};
  if (workloads) workloads->authority = certificate.authority;
  const std::string token = NewSecret();
  Server server(
      transport, engine,
      {.listen = listen,
       .tokens = {{token, {.name = "admin", .groups = {"system:masters"}}}},
       .workloads = std::move(workloads),
       .on_failure = [](const absl::Status& s) { PrintError(s.message()); }});
  RECKON_ASSIGN_OR_RETURN(const int port, server.Listen());
  kubeconfig.Withdraw();
  const auto start = [&]() -> absl::StatusOr<Exit> {
    if (!manifests.empty()) {
      RECKON_ASSIGN_OR_RETURN(const Exit applied,
                              Apply(engine, manifests, server.webhooks()));
      if (applied != Exit::kSuccess) return applied;
    }
    const std::string url = UrlOf(listen.address, port);
    PrintNote(absl::StrCat(
        "serving resourceVersion ", engine.state().resource_version(), " at ",
        url, ", as Kubernetes ", engine.settings().release.ToString()));
    RECKON_RETURN_IF_ERROR(
        kubeconfig.Publish(url, certificate.authority, token));
    return Exit::kSuccess;
  };
  absl::StatusOr<Exit> started = Exit::kSuccess;
  // On a fiber, since a manifest may meet a webhook.
  transport.Spawn([&] {
    started = start();
    if (!started.ok() || *started != Exit::kSuccess) transport.Stop();
  });
  transport.Run();
  return started;
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  RECKON_RETURN_IF_ERROR(CheckUsage(arguments));
  RECKON_ASSIGN_OR_RETURN(ListenOptions listen, WhereToListen(arguments));
  RECKON_ASSIGN_OR_RETURN(std::optional<WorkloadConfig> workloads,
                          WorkloadsToRun(arguments));
  RECKON_ASSIGN_OR_RETURN(const Release release, ReleaseOf(arguments));
  KubeconfigFile kubeconfig(arguments.Get("--kubeconfig"));
  RECKON_RETURN_IF_ERROR(kubeconfig.Claim());
  std::vector<Manifest> manifests;
  if (arguments.Has("--filename")) {
    RECKON_ASSIGN_OR_RETURN(
        manifests, ReadSomeManifests(arguments.All("--filename"), release));
  }

  // Before the log is open, so that no signal can leave it unclosed.
  Transport transport;
  const std::unique_ptr<TokenSigner> signer = NewTokenSigner();
  RECKON_ASSIGN_OR_RETURN(const auto temporary, TemporaryLog(arguments));
  const std::string path = temporary ? temporary->path() : arguments.Get("LOG");
  Settings settings = {.release = release,
                       .collect = !arguments.Has("--no-collect"),
                       .token_signer = signer.get()};
  if (workloads) settings = SettingsFor(*workloads, std::move(settings));
  RECKON_ASSIGN_OR_RETURN(Source source,
                          OpenSource(arguments, path, std::move(settings)));
  PrintNote(absl::StrCat("log: ", path, source.read ? " (read-only)" : ""));
  if (temporary)
    PrintNote("it is removed when the server ends; name a LOG to keep one");
  absl::StatusOr<Exit> exit =
      Serve(transport, *source.engine, std::move(listen), std::move(workloads),
            manifests, kubeconfig);
  source.engine.reset();
  if (source.written) RECKON_RETURN_IF_ERROR(source.written->Close());
  return exit;
}

}  // namespace

Command ServeCommand() {
  using Takes = Parameter::Takes;
  return {
      .name = "serve",
      .summary = "Serve the Kubernetes API of a log, to kubectl or any client",
      .parameters =
          {{.names = "LOG",
            .help = "The log to create or continue (default: a temporary one, "
                    "removed at exit)"},
           {.names = "--kubeconfig",
            .help = "Where to write a kubeconfig once the server is ready; "
                    "removed at exit (required)",
            .value_name = "FILE",
            .required = true},
           PortParameter(),
           {.names = "--bind-address",
            .help = "The address to listen on (default: 127.0.0.1)",
            .value_name = "IP"},
           {.names = "-f,--filename",
            .help = "Manifests to apply first, as `reckon apply` does",
            .value_name = "PATH",
            .takes = Takes::kMany},
           KubernetesVersionParameter(),
           FeatureGatesParameter(),
           {.names = "--at",
            .help = "Serve this resourceVersion, or @N for the Nth event, "
                    "read-only",
            .value_name = "RV"},
           {.names = "--no-collect",
            .help = "Turn off garbage collection and namespace deletion, as "
                    "under envtest",
            .takes = Takes::kNothing},
           {.names = "--workloads",
            .help = "Run models of the workload controllers, a scheduler and a "
                    "kubelet",
            .takes = Takes::kNothing},
           {.names = "--workloads-config",
            .help = "Like --workloads, with Pods that behave as this YAML file "
                    "says",
            .value_name = "FILE"},
           {.names = "--sync",
            .help =
                "Flush each write to disk, so that it survives a power loss",
            .takes = Takes::kNothing}},
      .examples = {"reckon serve cluster.log --kubeconfig kubeconfig -f crds/",
                   "# Let kubectl look at the past.",
                   "reckon serve cluster.log --kubeconfig past --at 250"},
      .run = Run,
  };
}

}  // namespace reckon
