#include "cli/commands/ui.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "cli/arguments/port_flag.h"
#include "cli/arguments/secrets_flag.h"
#include "cli/logs/cluster.h"
#include "cli/logs/damaged_log.h"
#include "cli/output/terminal.h"
#include "log/files/private_file.h"
#include "model/base/check.h"
#include "server/http/openssl.h"
#include "server/http/transport.h"
#include "ui/documents.h"
#include "ui/html.h"
#include "ui/site.h"

namespace reckon {
namespace {

// Unless --from says otherwise. A report holds every version of every object.
constexpr uint64_t kMostReported = 20000;
// Reading this many takes long enough to be worth a word.
constexpr uint64_t kManyEvents = 100000;

Parameter BesideParameter() {
  return {
      "--beside",
      "Show this other log beside LOG (default: a finding's fault-free run)",
      "OTHER"};
}

// Without its directory, which a shared report should not give away.
std::string NameOfLog(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path whole =
      std::filesystem::absolute(path, ignored).lexically_normal();
  return (whole.has_filename() ? whole : whole.parent_path()).filename();
}

absl::StatusOr<ui::Documents> ReadDocuments(const Arguments& arguments,
                                            std::unique_ptr<EventLog> log) {
  const std::string path = arguments.Get("LOG");
  if (log->head() >= kManyEvents) {
    PrintNote(absl::StrCat("reading ", log->head(), " events"));
  }
  ui::TitledLog beside = {"Fault-free run"};
  if (arguments.Has("--beside")) {
    beside.title = NameOfLog(arguments.Get("--beside"));
    RECKON_ASSIGN_OR_RETURN(beside.log, OpenLogToRead(arguments.Get("--beside"),
                                                      SecretsOf(arguments)));
  } else {
    RECKON_ASSIGN_OR_RETURN(beside.log, OpenFaultFreeIfWhole(path));
    if (beside.log != nullptr && SecretsOf(arguments) == Secrets::kHidden) {
      RECKON_ASSIGN_OR_RETURN(beside.log, HideSecrets(std::move(beside.log)));
    }
  }
  std::vector<ui::TitledLog> logs;
  logs.push_back({beside.log == nullptr       ? "Timeline"
                  : arguments.Has("--beside") ? NameOfLog(path)
                                              : "Failing run",
                  std::move(log)});
  if (beside.log != nullptr) logs.push_back(std::move(beside));
  return ui::Documents::Of(NameOfLog(path), std::move(logs),
                           SecretsOf(arguments));
}

// 0 if the flag is not given.
absl::StatusOr<uint64_t> EventNamedBy(const Arguments& arguments,
                                      absl::string_view flag,
                                      const EventLog& log) {
  if (!arguments.Has(flag)) return 0;
  RECKON_ASSIGN_OR_RETURN(const Moment moment,
                          MomentAt(log, arguments.Get(flag)));
  return std::max<uint64_t>(moment.sequence, 1);
}

absl::StatusOr<Exit> RunUi(const Arguments& arguments) {
  ListenOptions listen;
  RECKON_ASSIGN_OR_RETURN(listen.port, PortOf(arguments));
  RECKON_ASSIGN_OR_RETURN(
      auto log, OpenLogToRead(arguments.Get("LOG"), SecretsOf(arguments),
                              LastMomentAsked(arguments)));
  RECKON_ASSIGN_OR_RETURN(const uint64_t at,
                          EventNamedBy(arguments, "--at", *log));
  RECKON_ASSIGN_OR_RETURN(ui::Documents documents,
                          ReadDocuments(arguments, std::move(log)));
  if (const uint64_t first = documents.range().first; at != 0) {
    documents.Narrow({first, std::max(at, first)});
  }
  const std::string token = NewSecret();
  Transport transport;
  RECKON_ASSIGN_OR_RETURN(
      const int port, transport.Listen(listen, [&](const HttpRequest& request) {
        return ui::Answer(request, token, documents);
      }));
  PrintNote("Open this address. Ctrl-C ends the server.");
  PrintLine(absl::StrCat("http://", HostAndPort(listen.address, port),
                         "/?token=", token));
  std::fflush(stdout);
  transport.Run();
  return Exit::kSuccess;
}

bool IsReportPage(absl::string_view page) {
  return absl::StrContains(page, "<title>reckon</title>") &&
         absl::StrContains(page, "<script id=\"documents\"");
}

absl::StatusOr<Exit> RunReport(const Arguments& arguments) {
  const std::string file = arguments.Get("FILE");
  if (!absl::EndsWithIgnoreCase(file, ".html") &&
      !absl::EndsWithIgnoreCase(file, ".htm")) {
    return UsageError(absl::StrCat(
        "\"", file, "\" must end in .html, for a browser to open it"));
  }
  RECKON_RETURN_IF_ERROR(CheckOutputFile(file, IsReportPage));
  RECKON_ASSIGN_OR_RETURN(
      auto log, OpenLogToRead(arguments.Get("LOG"), SecretsOf(arguments),
                              LastMomentAsked(arguments)));
  RECKON_ASSIGN_OR_RETURN(const uint64_t from,
                          EventNamedBy(arguments, "--from", *log));
  RECKON_ASSIGN_OR_RETURN(const uint64_t to,
                          EventNamedBy(arguments, "--to", *log));
  if (to != 0 && from > to)
    return UsageError("--from must not come after --to");
  RECKON_ASSIGN_OR_RETURN(ui::Documents documents,
                          ReadDocuments(arguments, std::move(log)));

  const ui::Range all = documents.range();
  const ui::Range asked = {std::max(from, all.first),
                           to == 0 ? all.last : std::max(to, all.first)};
  documents.Narrow(asked);
  if (from == 0 && asked.size() > kMostReported) {
    const ui::Range kept = documents.AroundOpening(kMostReported);
    documents.Narrow(kept);
    PrintWarning(absl::StrCat(
        "the report holds only @", kept.first, " to @", kept.last, " of ",
        all.last,
        " events; --from and --to choose others, and reckon ui shows all"));
  }
  RECKON_ASSIGN_OR_RETURN(const std::string page, ui::ReportPage(documents));
  RECKON_RETURN_IF_ERROR(WritePrivateFile(file, page, IsReportPage));
  PrintNote(
      absl::StrCat("wrote ", documents.range().size(), " events to ", file));
  return Exit::kSuccess;
}

}  // namespace

Command UiCommand() {
  return {
      .name = "ui",
      .summary = "Serve a log's timeline to a browser on this machine",
      .parameters = {LogParameter(), AtParameter(), BesideParameter(),
                     PortParameter(), ShowSecretsParameter()},
      .examples = {"reckon ui race.log",
                   "reckon ui race.log --beside fixed.log --port 8080"},
      .run = RunUi,
  };
}

Command ReportCommand() {
  return {
      .name = "report",
      .summary = "Write a log's timeline as one HTML page that needs no server",
      .parameters =
          {LogParameter(),
           {.names = "FILE",
            .help = "The .html file to write",
            .required = true},
           {"--from",
            "Start at this resourceVersion, or with @N at the Nth event", "RV"},
           {"--at,--to",
            "End at this resourceVersion, or with @N at the Nth event", "RV"},
           BesideParameter(),
           ShowSecretsParameter()},
      .examples =
          {"reckon report race.log race.html",
           "reckon report cluster.log part.html --from @5000 --to @9000"},
      .run = RunReport,
  };
}

}  // namespace reckon
