#include "cli/commands/get.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "cli/arguments/naming.h"
#include "cli/arguments/secrets_flag.h"
#include "cli/logs/cluster.h"
#include "cli/output/terminal.h"
#include "engine/history/unknown.h"
#include "engine/manifests/apply.h"
#include "engine/secrets/marker.h"
#include "engine/views/table.h"
#include "inspect/survey.h"
#include "model/base/check.h"
#include "model/json.h"
#include "model/object.h"
#include "model/yaml/yaml.h"

namespace reckon {
namespace {

constexpr char kMayLackObjects[] =
    "An imported log has only the objects that its dump or its requests show.";

// Objects of one kind, which share a table.
struct Group {
  const Kind* kind;
  std::vector<Value> objects;
};

std::string CellText(const Value& cell) {
  if (cell.is_null()) return "";
  return cell.is_string() ? cell.copy_string() : ToJson(cell);
}

class Getter {
 public:
  Getter(const Arguments& arguments, const Cluster& cluster)
      : arguments_(arguments),
        cluster_(cluster),
        format_(arguments.Get("--output")),
        ns_(arguments.Has("--all-namespaces")
                ? ""
                : arguments.Get("--namespace", "default")) {}

  absl::Status Fetch(const Wanted& wanted) {
    // Without its definition, only the whole log knows a kind that has no
    // objects now.
    if (cluster_.is_imported && !ResolveKinds(*catalog_, wanted.kind).ok()) {
      RECKON_RETURN_IF_ERROR(survey_.CatchUp(*cluster_.log));
      earlier_catalogs_.push_back(std::exchange(catalog_, survey_.catalog()));
    }
    RECKON_ASSIGN_OR_RETURN(const auto kinds,
                            ResolveKinds(*catalog_, wanted.kind));
    for (const Kind* kind : kinds) {
      if (groups_.empty() || groups_.back().kind != kind) {
        groups_.push_back({kind});
      }
      RECKON_ASSIGN_OR_RETURN(
          const Value list,
          cluster_.List(*kind, ns_, arguments_.Get("--selector")));
      const size_t before = groups_.back().objects.size();
      for (const Value& object : list["items"].items()) {
        if (!wanted.name.empty() && NameOf(object) != wanted.name) continue;
        groups_.back().objects.push_back(
            arguments_.Has("--show-managed-fields")
                ? object
                : WithMetadata(object, "managedFields", nullptr));
      }
      if (!wanted.name.empty() && groups_.back().objects.size() == before) {
        return Missing(*kind, wanted.name);
      }
    }
    return absl::OkStatus();
  }

  // `alone` prints one object without a List around it.
  void Show(bool alone) const {
    std::vector<Value> all;
    for (const Group& group : groups_) {
      if (format_ == "name") {
        for (const Value& object : group.objects) {
          PrintLine(TypedName(*group.kind, NameOf(object)));
        }
      } else if (IsTable() && !group.objects.empty()) {
        if (!all.empty()) PrintLine("");
        ShowTable(group);
      }
      all.insert(all.end(), group.objects.begin(), group.objects.end());
    }
    if (IsTable() && all.empty()) ShowNone();
    if (cluster_.is_imported) NoteUnknown(all);
    if (IsTable() || format_ == "name") return;
    const Value shown = alone && all.size() == 1 ? all[0] : ListOf(all);
    const std::string text =
        format_ == "json" ? ToIndentedJson(shown, 4) : ToYaml(shown);
    if (HoldsNumberedMarker(text)) {
      PrintNote("The values of Secrets are hidden. --show-secrets shows them.");
    }
    Print(text);
  }

 private:
  bool IsTable() const { return format_.empty() || format_ == "wide"; }

  static Value ListOf(const std::vector<Value>& objects) {
    return Json(R"({"apiVersion": "v1", "kind": "List",
                    "metadata": {"resourceVersion": ""}})")
        .With("items", Value::Array(objects));
  }

  static void NoteUnknown(const std::vector<Value>& objects) {
    std::map<absl::string_view, std::set<std::string>> names;
    for (const Value& object : objects) {
      if (!UnknownOf(object).empty())
        names[UnknownOf(object)].emplace(NameOf(object));
    }
    for (const auto& [mark, marked] : names)
      PrintNote(absl::StrCat("Partly unknown: ", Nearest("", marked), ": ",
                             mark, "."));
    if (objects.empty()) PrintNote(kMayLackObjects);
  }

  absl::Status Missing(const Kind& kind, const std::string& name) const {
    std::set<std::string> names;
    cluster_.engine->state().ForEach(
        kind.storage, "", [&](const Value& object) {
          const absl::string_view ns = NamespaceOf(object);
          names.insert(absl::StrCat(
              NameOf(object),
              ns.empty() || ns == ns_ ? "" : absl::StrCat(" (-n ", ns, ")")));
        });
    return absl::NotFoundError(absl::StrCat(
        ApiStatus::NotFound(kind.AsResource(name)).message(), "; there are ",
        names.empty() ? "none" : Nearest(name, names),
        cluster_.is_imported ? absl::StrCat(". ", kMayLackObjects) : ""));
  }

  void ShowNone() const {
    const bool namespaced =
        std::any_of(groups_.begin(), groups_.end(),
                    [](const Group& group) { return group.kind->namespaced; });
    PrintNote(namespaced && !ns_.empty()
                  ? absl::StrCat("No resources found in ", ns_, " namespace.")
                  : "No resources found");
  }

  void ShowTable(const Group& group) const {
    const Kind& kind = *group.kind;
    const Value table =
        ToTable(kind, ListOf(group.objects).With("kind", kind.list_kind),
                IncludeObject::kNone, cluster_.time);
    std::vector<std::vector<std::string>> rows(group.objects.size() + 1);
    if (kind.namespaced && ns_.empty()) {
      rows[0].push_back("NAMESPACE");
      for (size_t i = 0; i < group.objects.size(); ++i) {
        rows[i + 1].emplace_back(NamespaceOf(group.objects[i]));
      }
    }
    for (size_t place = 0; place < table["columnDefinitions"].size(); ++place) {
      const Value& column = table["columnDefinitions"].item(place);
      if (column["priority"].as_int() > 0 && format_ != "wide") continue;
      rows[0].push_back(absl::AsciiStrToUpper(column["name"].as_string()));
      const bool typed = groups_.size() > 1 && column["format"] == "name";
      for (size_t i = 0; i < group.objects.size(); ++i) {
        const std::string text =
            !IsContentKnown(group.objects[i]) &&
                    !group.objects[i]["metadata"].Has("creationTimestamp") &&
                    column["format"] != "name"
                ? "<unknown>"
                : CellText(table["rows"].item(i)["cells"].item(place));
        rows[i + 1].push_back(typed ? TypedName(kind, text) : text);
      }
    }
    PrintColumns(std::move(rows));
  }

  const Arguments& arguments_;
  const Cluster& cluster_;
  std::shared_ptr<const Catalog> catalog_ = cluster_.catalog;
  const std::string format_;
  const std::string ns_;  // Empty for all.
  std::vector<Group> groups_;
  Survey survey_;
  // They own the kinds of earlier groups.
  std::vector<std::shared_ptr<const Catalog>> earlier_catalogs_;
};

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  std::vector<std::string> words = arguments.All("NAME");
  words.insert(words.begin(), arguments.Get("KIND"));
  RECKON_ASSIGN_OR_RETURN(const std::vector<Wanted> wanted, ParseWanted(words));
  const bool by_name = !wanted[0].name.empty();
  if (by_name && arguments.Has("--selector")) {
    return UsageError("give either a name or a selector");
  }
  RECKON_ASSIGN_OR_RETURN(
      const Cluster cluster,
      Cluster::Open(arguments.Get("LOG"), SecretsOf(arguments),
                    arguments.Get("--at")));
  Getter getter(arguments, cluster);
  for (const Wanted& each : wanted) RECKON_RETURN_IF_ERROR(getter.Fetch(each));
  getter.Show(/*alone=*/by_name && wanted.size() == 1);
  return Exit::kSuccess;
}

}  // namespace

Command GetCommand() {
  using Takes = Parameter::Takes;
  return {
      .name = "get",
      .summary =
          "Print objects as kubectl does, at any resourceVersion of a log",
      .parameters = {LogParameter(),
                     {.names = "KIND",
                      .help = "As for kubectl: pods, deploy/web, svc,cm or all",
                      .required = true},
                     {.names = "NAME",
                      .help = "Only these objects",
                      .takes = Takes::kMany},
                     {.names = "-n,--namespace",
                      .help = "The namespace (default: default)",
                      .value_name = "NS"},
                     {.names = "-A,--all-namespaces",
                      .help = "Every namespace",
                      .takes = Takes::kNothing},
                     {.names = "-l,--selector",
                      .help = "A label selector, such as app=web,tier!=db",
                      .value_name = "SEL"},
                     AtParameter(),
                     {.names = "-o,--output",
                      .help = "The output format (default: a table)",
                      .choices = {"json", "yaml", "name", "wide"}},
                     {.names = "--show-managed-fields",
                      .help = "Keep metadata.managedFields in JSON and YAML",
                      .takes = Takes::kNothing},
                     ShowSecretsParameter()},
      .examples = {"reckon get cluster.log deploy -A",
                   "reckon get cluster.log cm/settings -o yaml --at 212"},
      .run = Run,
  };
}

}  // namespace reckon
