#include "cli/commands/envtest_etcd.h"

#include <unistd.h>

#include <boost/url/parse.hpp>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "model/base/check.h"
#include "server/http/transport.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

constexpr char kLogTarget[] = "/reckon/log";

std::optional<ListenOptions> AddressOf(const std::string& text) {
  const auto url = boost::urls::parse_uri(text);
  if (!url || url->scheme_id() != boost::urls::scheme::http)
    return std::nullopt;
  const std::string host = url->host_address();
  return ListenOptions{.address = host == "localhost" ? "127.0.0.1" : host,
                       .port = url->port_number()};
}

// Empty if `directory` is. Opening the log says what else is wrong with it.
std::string PathIn(absl::string_view directory, const std::string& name) {
  if (directory.empty()) return "";
  std::error_code ignored;
  fs::create_directories(std::string(directory), ignored);
  return fs::absolute(std::string(directory), ignored) / name;
}

// Named after the package under test, in which `go test` runs.
std::string KeptLogPath() {
  std::error_code ignored;
  return PathIn(absl::NullSafeStringView(std::getenv("RECKON_LOG_DIR")),
                absl::StrCat(fs::current_path(ignored).filename().string(),
                             absl::FormatTime("-%Y%m%d-%H%M%S-", absl::Now(),
                                              absl::UTCTimeZone()),
                             getpid()));
}

}  // namespace

absl::StatusOr<Exit> RunEtcd(const GoFlags& flags) {
  const std::optional<ListenOptions> address =
      AddressOf(FlagValue(flags, "listen-client-urls"));
  if (!address) return UsageError("--listen-client-urls must be one http URL");
  std::string log = KeptLogPath();
  if (log.empty()) log = PathIn(FlagValue(flags, "data-dir"), "reckon.log");
  const auto answer = [&log](const HttpRequest& http) {
    if (http.path == kLogTarget) return HttpResponse::Text(200, log);
    return http.path == "/health"
               ? HttpResponse::Text(200, R"({"health":"true"})")
               : HttpResponse::Text(501, "reckon has no etcd\n");
  };
  Transport transport;
  RECKON_RETURN_IF_ERROR(transport.Listen(*address, answer).status());
  transport.Run();
  return Exit::kSuccess;
}

std::string LogPathFor(const std::string& etcd_url) {
  const std::optional<ListenOptions> etcd = AddressOf(etcd_url);
  if (!etcd) return KeptLogPath();
  absl::StatusOr<HttpResponse> answer;
  Transport transport;
  transport.Spawn([&] {
    answer = transport.Post({.host = etcd->address,
                             .port = etcd->port,
                             .tls = false,
                             .server_name = etcd->address,
                             .target = kLogTarget,
                             .timeout = absl::Seconds(10)});
    transport.Stop();
  });
  transport.Run();
  return answer.ok() && answer->code == 200 ? answer->body : KeptLogPath();
}

}  // namespace reckon
