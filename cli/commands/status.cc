#include "cli/commands/status.h"

#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/arguments/naming.h"
#include "cli/arguments/secrets_flag.h"
#include "cli/arguments/selection.h"
#include "cli/logs/cluster.h"
#include "cli/output/terminal.h"
#include "inspect/describe.h"
#include "inspect/readiness.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/json.h"
#include "model/object.h"
#include "model/readiness/readiness.h"

namespace reckon {
namespace {

struct Judged {
  Value object;
  Readiness readiness;
};

std::vector<Judged> JudgeAll(const Cluster& cluster, const Catalog& catalog,
                             bool strict) {
  std::vector<Judged> judged;
  cluster.engine->state().ForAll(
      [&](const ObjectKey& key, const Value& stored) {
        judged.push_back(
            {stored, JudgeStored(catalog, key, stored, cluster.time, strict)});
      });
  return judged;
}

// Keeps the objects in a namespace, which must exist.
absl::Status KeepNamespace(const std::string& ns, std::vector<Judged>& judged) {
  std::set<std::string> known;
  for (const Judged& each : judged) {
    if (each.object["kind"] == "Namespace" &&
        each.object["apiVersion"] == "v1") {
      known.emplace(NameOf(each.object));
    }
  }
  std::erase_if(judged, [&](const Judged& each) {
    return NamespaceOf(each.object) != ns;
  });
  if (known.contains(ns) || !judged.empty()) return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat("there is no namespace \"", ns,
                                          "\" at that moment; there are ",
                                          Nearest(ns, known)));
}

void ShowJson(const std::vector<Judged>& judged, Position position) {
  std::vector<Value> items;
  for (const auto& [object, readiness] : judged) {
    items.push_back(Value::Object({{"apiVersion", object["apiVersion"]},
                                   {"kind", object["kind"]},
                                   {"namespace", NamespaceOf(object)},
                                   {"name", NameOf(object)},
                                   {"status", VerdictName(readiness.verdict)},
                                   {"reason", readiness.reason}}));
  }
  Print(ToIndentedJson(
      Value::Object({{"resourceVersion", position.resource_version},
                     {"event", position.sequence},
                     {"items", Value::Array(std::move(items))}})));
}

// The last resourceVersion that making the new cluster took.
absl::StatusOr<uint64_t> EndOfBootstrap(const EventLog& log) {
  uint64_t writes = 0;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const proto::Event& event) {
    writes += IsBootstrap(event) && event.has_write();
    return IsBootstrap(event);
  }));
  return writes;
}

void ShowTable(const std::vector<Judged>& judged, uint64_t changed_after) {
  std::vector<std::vector<std::string>> rows = {
      {"NAMESPACE", "KIND", "NAME", "STATUS", "REASON"}};
  for (const auto& [object, readiness] : judged) {
    if (changed_after > 0 && ResourceVersionOf(object) <= changed_after)
      continue;
    rows.push_back({std::string(NamespaceOf(object)),
                    object["kind"].copy_string(), std::string(NameOf(object)),
                    std::string(VerdictName(readiness.verdict)),
                    readiness.reason});
  }
  const size_t left_out = judged.size() + 1 - rows.size();
  if (rows.size() > 1) PrintColumns(std::move(rows));
  if (left_out > 0) {
    PrintNote(
        absl::StrCat("Left out: ", left_out,
                     " objects that every cluster has. --all shows them."));
  }
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  RECKON_ASSIGN_OR_RETURN(
      const Cluster cluster,
      Cluster::Open(arguments.Get("LOG"), SecretsOf(arguments),
                    arguments.Get("--at")));
  std::vector<Judged> judged =
      JudgeAll(cluster, *cluster.catalog, arguments.Has("--strict"));
  if (const std::string ns = arguments.Get("--namespace"); !ns.empty()) {
    RECKON_RETURN_IF_ERROR(KeepNamespace(ns, judged));
  }
  if (arguments.Has("--output")) {
    ShowJson(judged, cluster.engine->position());
    return Exit::kSuccess;
  }
  RECKON_ASSIGN_OR_RETURN(const uint64_t seeded, EndOfBootstrap(*cluster.log));
  ShowTable(judged, arguments.Has("--all") ? 0 : seeded);
  return Exit::kSuccess;
}

}  // namespace

Command StatusCommand() {
  return {
      .name = "status",
      .summary = "Print each object's readiness, with the reason",
      .parameters = {LogParameter(),
                     AtParameter(),
                     NamespaceFilterParameter(),
                     {.names = "--strict",
                      .help = "Count an object that no controller has reported "
                              "on as Unknown, not Current",
                      .takes = Parameter::Takes::kNothing},
                     {.names = "--all",
                      .help = "Also the objects that every cluster starts with",
                      .takes = Parameter::Takes::kNothing},
                     ShowSecretsParameter(),
                     {.names = "-o,--output",
                      .help = "One JSON document, with no object left out",
                      .choices = {"json"}}},
      .examples = {"reckon status cluster.log",
                   "reckon status cluster.log -n shop",
                   "reckon status cluster.log --at @240 --strict"},
      .run = Run,
  };
}

}  // namespace reckon
