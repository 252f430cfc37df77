#include "cli/envtest_stand_ins.h"

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/cluster.h"
#include "cli/envtest_etcd.h"
#include "cli/envtest_flags.h"
#include "cli/terminal.h"
#include "cli/token_file.h"
#include "engine/manifests/files.h"
#include "log/memory_log.h"
#include "model/check.h"
#include "server/server.h"
#include "server/token_signer.h"

namespace reckon {
namespace {

// envtest looks in help for lines that start with certain flags: none may.
constexpr char kHelp[] =
    R"(This is reckon, standing in for a program that envtest starts.
It takes that program's flags. See docs/envtest.md.

RECKON_LOG_DIR=DIR    keeps each run's log in DIR
RECKON_NO_COLLECT=1   turns garbage collection off
)";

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

absl::StatusOr<Exit> RunApiServer(const GoFlags& given) {
  Transport transport;
  RECKON_ASSIGN_OR_RETURN(ApiServerFlags flags, ReadApiServerFlags(given));
  for (const std::string& warning : flags.warnings) PrintWarning(warning);
  RECKON_ASSIGN_OR_RETURN(ServerOptions options, ServerOptionsOf(flags));
  RECKON_ASSIGN_OR_RETURN(const auto signer, SignerOf(flags.signing_key_file));
  RECKON_ASSIGN_OR_RETURN(
      const auto log, OpenLog(LogPathFor(FlagValue(given, "etcd-servers"))));

  const absl::string_view no_collect =
      absl::NullSafeStringView(std::getenv("RECKON_NO_COLLECT"));
  flags.settings.collect =
      no_collect.empty() || no_collect == "0" || no_collect == "false";
  flags.settings.token_signer = signer.get();
  RECKON_ASSIGN_OR_RETURN(
      const auto engine, Engine::Open(*log, RealEnvironment(), flags.settings));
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
  if (!flags.ok()) return flags.status();
  for (const auto& [name, value] : *flags) {
    if (name != "help" && name != "h" && name != "version") continue;
    Print(kHelp);
    return Exit::kSuccess;
  }
  return program == "etcd" ? RunEtcd(*flags) : RunApiServer(*flags);
}

}  // namespace reckon
