#include "cli/envtest_stand_ins.h"

#include <unistd.h>

#include <boost/url/parse.hpp>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "cli/envtest_flags.h"
#include "cli/terminal.h"
#include "engine/manifests/files.h"
#include "log/memory_log.h"
#include "log/rocks_log.h"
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

absl::string_view Variable(const char* name) {
  return absl::NullSafeStringView(std::getenv(name));
}

// The state is all in the API server, so etcd has only to look healthy.
absl::StatusOr<Exit> RunEtcd(const GoFlags& flags) {
  std::string urls = "http://127.0.0.1:2379";
  for (const auto& [name, value] : flags) {
    if (name == "listen-client-urls") urls = value;
  }
  const auto url = boost::urls::parse_uri(urls);
  if (!url || url->scheme_id() != boost::urls::scheme::http) {
    return UsageError("--listen-client-urls must be one http URL");
  }
  const std::string host = url->host_address();
  Transport transport;
  const absl::StatusOr<int> port = transport.Listen(
      {.address = host == "localhost" ? "127.0.0.1" : host,
       .port = url->port_number()},
      [](const HttpRequest& http) {
        return http.path == "/health"
                   ? HttpResponse::Text(200, R"({"health":"true"})")
                   : HttpResponse::Text(501, "reckon has no etcd\n");
      });
  if (!port.ok()) return port.status();
  transport.Run();
  return Exit::kSuccess;
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  absl::StatusOr<std::string> text = ReadInput(path);
  if (text.ok()) return text;
  return absl::InvalidArgumentError(
      absl::StrCat(path, ": ", text.status().message()));
}

// Lines of `token,user,uid,"group,group"`.
std::vector<StaticToken> TokensOf(absl::string_view text) {
  std::vector<StaticToken> tokens;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    const std::vector<std::string> cells = absl::StrSplit(
        absl::StripAsciiWhitespace(line), absl::MaxSplits(',', 3));
    if (cells.size() < 3) continue;
    User user{.name = cells[1], .uid = cells[2]};
    if (cells.size() > 3) {
      user.groups =
          absl::StrSplit(cells[3], absl::ByAnyChar(",\""), absl::SkipEmpty());
    }
    tokens.push_back({cells[0], std::move(user)});
  }
  return tokens;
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
  return ServerOptions{
      .listen = {flags.address, flags.port, std::move(tls)},
      .tokens = TokensOf(tokens),
      .notices = flags.warnings,
      .on_failure = [](const absl::Status& s) { PrintError(s.message()); }};
}

absl::StatusOr<std::unique_ptr<TokenSigner>> SignerOf(const std::string& path) {
  if (path.empty()) return NewTokenSigner();
  const absl::StatusOr<std::string> key = ReadFile(path);
  if (!key.ok()) return key.status();
  return TokenSignerWithKey(*key);
}

// A kept log is named after the package under test, in which `go test` runs.
absl::StatusOr<std::unique_ptr<EventLog>> NewLog() {
  const absl::string_view directory = Variable("RECKON_LOG_DIR");
  if (directory.empty()) return std::make_unique<MemoryLog>();
  std::error_code ignored;  // Creating the log says what is wrong.
  std::filesystem::create_directories(std::string(directory), ignored);
  const std::string path = absl::StrCat(
      directory, "/",
      std::filesystem::current_path(ignored).filename().string(),
      absl::FormatTime("-%Y%m%d-%H%M%S-", absl::Now(), absl::UTCTimeZone()),
      getpid());
  PrintNote(absl::StrCat("log: ", path));
  return RocksLog::Create(path);
}

absl::StatusOr<Exit> RunApiServer(const GoFlags& given) {
  Transport transport;
  absl::StatusOr<ApiServerFlags> flags = ReadApiServerFlags(given);
  if (!flags.ok()) return flags.status();
  for (const std::string& warning : flags->warnings) PrintWarning(warning);
  absl::StatusOr<ServerOptions> options = ServerOptionsOf(*flags);
  if (!options.ok()) return options.status();
  const auto signer = SignerOf(flags->signing_key_file);
  if (!signer.ok()) return signer.status();
  const auto log = NewLog();
  if (!log.ok()) return log.status();

  const absl::string_view no_collect = Variable("RECKON_NO_COLLECT");
  flags->settings.collect =
      no_collect.empty() || no_collect == "0" || no_collect == "false";
  flags->settings.token_signer = signer->get();
  const auto engine = Engine::Open(**log, RealEnvironment(), flags->settings);
  if (!engine.ok()) return engine.status();
  Server server(transport, **engine, *std::move(options));
  if (const absl::StatusOr<int> port = server.Listen(); !port.ok()) {
    return port.status();
  }
  transport.Run();
  return Exit::kSuccess;
}

}  // namespace

std::optional<absl::StatusOr<Exit>> RunStandIn(int argc,
                                               const char* const* argv) {
  if (argc == 0) return std::nullopt;
  const std::filesystem::path program =
      std::filesystem::path(argv[0]).filename();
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
