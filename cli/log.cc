#include "cli/log.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "cli/cluster.h"
#include "cli/naming.h"
#include "cli/terminal.h"
#include "engine/timeline/describe.h"
#include "engine/timeline/event_json.h"
#include "model/check.h"
#include "model/event.pb.h"
#include "model/json.h"

namespace reckon {
namespace {

// Which events to show. An empty part admits all.
struct Filter {
  bool AdmitsKind(const proto::Key& key) const {
    return resources.empty() || resources.contains(key.resource());
  }
  bool Admits(const proto::Key& key) const {
    return AdmitsKind(key) && (name.empty() || key.name() == name) &&
           (ns.empty() || key.namespace_name() == ns);
  }

  std::set<std::string> resources;
  std::string name;
  std::string ns;
};

// Adds what `typed` names now or, failing that, named before some definition
// was deleted.
absl::Status AddKinds(const Cluster& cluster, absl::string_view typed,
                      Filter& filter) {
  const auto add_from = [&](const Engine& engine) -> absl::Status {
    const std::shared_ptr<const Catalog> catalog = engine.catalog();
    RECKON_ASSIGN_OR_RETURN(const auto kinds, ResolveKinds(*catalog, typed));
    for (const Kind* kind : kinds) filter.resources.insert(kind->storage);
    // As in kubectl, -n says nothing about an object that has no namespace.
    if (kinds.size() == 1 && !kinds[0]->namespaced) filter.ns.clear();
    return absl::OkStatus();
  };
  absl::Status added = add_from(*cluster.engine);
  if (added.ok()) return added;
  Moment moment;
  RECKON_RETURN_IF_ERROR(Replay(
      *cluster.log, moment, [&](const proto::Event&, const Change* change) {
        if (change != nullptr && change->key.resource == kDefinitions &&
            add_from(*Engine::View(*cluster.log, moment, RealEnvironment()))
                .ok()) {
          added = absl::OkStatus();
        }
        return !added.ok();
      }));
  return added;
}

absl::StatusOr<Filter> FilterFor(const Arguments& arguments,
                                 const Cluster& cluster) {
  std::vector<std::string> words = arguments.All("KIND");
  if (arguments.Has("NAME")) words.push_back(arguments.Get("NAME"));
  RECKON_ASSIGN_OR_RETURN(const std::vector<Wanted> wanted, ParseWanted(words));
  Filter filter{.ns = arguments.Get("--namespace")};
  for (const Wanted& each : wanted) {
    if (each.name != wanted[0].name) return UsageError("name only one object");
    RECKON_RETURN_IF_ERROR(AddKinds(cluster, each.kind, filter));
    filter.name = each.name;
  }
  return filter;
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  RECKON_ASSIGN_OR_RETURN(const Cluster cluster,
                          Cluster::Open(arguments.Get("LOG")));
  RECKON_ASSIGN_OR_RETURN(const Filter filter, FilterFor(arguments, cluster));
  const std::shared_ptr<const Catalog> catalog = cluster.engine->catalog();
  const bool as_json = arguments.Has("--output");
  const bool all = as_json || arguments.Has("--all") || !filter.name.empty();
  size_t shown = 0;
  size_t left_out = 0;
  std::set<std::string> other_names;
  Moment moment;
  RECKON_RETURN_IF_ERROR(Replay(
      *cluster.log, moment,
      [&](const proto::Event& event, const Change* change) {
        const proto::Key& key = event.key();
        if (!filter.Admits(key)) {
          if (shown == 0 && filter.AdmitsKind(key) && !key.name().empty()) {
            other_names.insert(
                State::PlaceOf(key.namespace_name(), key.name()));
          }
        } else if (!all && IsBootstrap(event)) {
          ++left_out;
        } else {
          if (shown++ == 0 && !as_json) PrintLine(TimelineHeading());
          PrintLine(as_json ? ToJson(EventAsJson(event, change))
                            : TimelineLine(event, change, *catalog));
        }
        return true;
      }));
  if (shown == 0 && !filter.name.empty()) {
    return absl::NotFoundError(absl::StrCat(
        "no event concerns \"", filter.name, "\"; of that kind the log has ",
        other_names.empty() ? "none" : Nearest(filter.name, other_names)));
  }
  if (left_out > 0) {
    PrintNote(
        absl::StrCat("Left out: ", left_out,
                     " events that made the new cluster. --all shows them."));
  } else if (shown == 0) {
    PrintNote("No events found");
  }
  return Exit::kSuccess;
}

}  // namespace

Command LogCommand() {
  return {
      .name = "log",
      .summary = "Print the timeline: who did what, in order",
      .parameters = {LogParameter(),
                     {.names = "KIND",
                      .help = "Only this kind, or with /NAME this object"},
                     {.names = "NAME", .help = "Only this object"},
                     {.names = "-n,--namespace",
                      .help = "Only this namespace (default: all)",
                      .value_name = "NS"},
                     {.names = "--all",
                      .help = "Also the events that made the new cluster",
                      .takes = Parameter::Takes::kNothing},
                     {.names = "-o,--output",
                      .help = "One event a line, whole, with none left out",
                      .choices = {"json"}}},
      .examples = {"reckon log cluster.log",
                   "reckon log cluster.log deploy/web",
                   "reckon log cluster.log -o json | jq 'select(.refusal)'"},
      .run = Run,
  };
}

}  // namespace reckon
