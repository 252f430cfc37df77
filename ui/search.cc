#include "ui/search.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/secrets/marker.h"
#include "inspect/describe.h"
#include "inspect/event_filter.h"
#include "inspect/kind_names.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/json.h"
#include "re2/re2.h"

namespace reckon::ui {
namespace {

// For one answer: events to look up in the index, and to replay.
constexpr uint64_t kMostLookedUp = 131072;
constexpr uint64_t kMostReplayed = 8192;

// What free text is sought in: the event's line, and all that it wrote or sent.
std::string TextOf(const proto::Event& event, const Change* change,
                   const Catalog& catalog) {
  std::string text =
      absl::StrCat(DescribeActor(event.actor(), event.reconcile()), " ",
                   DescribeEvent(event, change, catalog), "\n",
                   event.key().resource(), "\n", event.ask().body());
  if (change != nullptr && change->type == Change::Type::kAdded) {
    AppendJson(WithoutBookkeeping(change->object), text);
  } else {
    for (const proto::Edit& edit : event.write().edits()) {
      if (!absl::StartsWith(edit.pointer(), "/metadata/managedFields"))
        absl::StrAppend(&text, "\n", edit.pointer(), " ", edit.json());
    }
  }
  return WithoutMarkerNumbers(text);
}

EventFilter FilterFrom(const ShownRun& run, const Value& json) {
  EventFilter filter = {.selection = {.name = json["name"].copy_string(),
                                      .ns = json["namespace"].copy_string()},
                        .writes = json["writes"].as_bool(),
                        .refusals = json["refusals"].as_bool()};
  for (const Value& resource : json["resources"].items())
    filter.selection.resources.insert(resource.copy_string());
  for (size_t lane = 0; lane < run.lanes.size(); ++lane) {
    if (json["lanes"].Contains(run.lanes[lane]))
      filter.actors.insert(run.index->actors[lane]);
  }
  for (const Value& field : json["fields"].items())
    filter.fields.emplace_back(field.as_string());
  return filter;
}

// Numbers the paths of one page, since most recur.
class PathTable {
 public:
  Value NumberOf(const KeyedPath& path) {
    std::vector<Value> steps;
    steps.reserve(path.steps.size());
    for (const KeyedPath::Step& step : path.steps) {
      // Even a key may be a copy of a Secret's value.
      const std::string name = WithoutMarkerNumbers(step.name);
      steps.push_back(step.index
                          ? Value::Array({name, *step.index,
                                          WithoutMarkerNumbers(step.label)})
                          : Value(name));
    }
    const Value json = Value::Array(std::move(steps));
    const auto [known, is_new] =
        numbers_.try_emplace(ToJson(json), paths_.size());
    if (is_new) paths_.push_back(json);
    return known->second;
  }

  // Adds the number of each innermost place in a value.
  void AddLeaves(KeyedPath& path, const Value& value, const Schema* schema,
                 std::vector<Value>& numbers) {
    if (IsLeaf(value)) numbers.push_back(NumberOf(path));
    const auto visit = [&](KeyedPath::Step step, const Value& child,
                           const Schema* child_schema) {
      path.steps.push_back(std::move(step));
      AddLeaves(path, child, child_schema, numbers);
      path.steps.pop_back();
    };
    for (const Member& member : value.members())
      visit({member.name.copy_string()}, member.value,
            MemberSchema(schema, member.key()));
    for (const ItemMatch& item : MatchItems(nullptr, value, schema))
      visit(item.step, value.item(item.after.value_or(0)), ItemSchema(schema));
  }

  Value Take() { return Value::Array(std::move(paths_)); }

 private:
  std::map<std::string, size_t> numbers_;
  std::vector<Value> paths_;
};

Value SearchableJson(const ShownRun& run, const proto::Event& event,
                     const Change* change, const Catalog& catalog,
                     PathTable& paths) {
  std::vector<Value> changed;
  for (Difference& each : FieldsChanged(event, change, run.index->survey)) {
    for (const std::optional<Value>& side : {each.before, each.after}) {
      if (side) paths.AddLeaves(each.path, *side, each.schema, changed);
    }
  }
  std::vector<Value> dropped;
  for (const KeyedPath& path : FieldsDropped(event))
    dropped.push_back(paths.NumberOf(path));
  return Value::Object({{"at", event.sequence()},
                        {"lane", run.LaneAt(event.sequence())},
                        {"resource", event.key().resource()},
                        {"namespace", event.key().namespace_name()},
                        {"name", event.key().name()},
                        {"wrote", change != nullptr},
                        {"refused", IsRefused(event)},
                        {"changed", Value::Array(std::move(changed))},
                        {"dropped", Value::Array(std::move(dropped))},
                        {"text", TextOf(event, change, catalog)}});
}

// Each usual way to type a kind, with what `reckon log` takes it for.
std::vector<Member> Spellings(const Catalog& catalog) {
  std::set<std::string> typed;
  for (const auto& kind : catalog.kinds()) {
    typed.insert(kind->categories.begin(), kind->categories.end());
    std::vector<std::string> names = kind->short_names;
    names.insert(names.end(), {kind->plural, kind->singular,
                               absl::AsciiStrToLower(kind->kind)});
    for (const std::string& name : names) {
      typed.insert(name);
      if (kind->group.empty()) continue;
      typed.insert({absl::StrCat(name, ".", kind->group),
                    absl::StrCat(name, ".", kind->version, ".", kind->group)});
    }
  }
  std::vector<Member> spellings;
  for (const std::string& each : typed) {
    std::vector<Value> resources;
    bool namespaced = false;
    for (const Kind* kind :
         ResolveKinds(catalog, each).value_or(std::vector<const Kind*>())) {
      resources.emplace_back(kind->storage);
      namespaced |= kind->namespaced;
    }
    if (resources.empty()) continue;
    spellings.push_back(
        {each, Value::Object({{"resources", Value::Array(std::move(resources))},
                              {"namespaced", namespaced}})});
  }
  return spellings;
}

}  // namespace

absl::StatusOr<Value> Search(const ShownRun& run, const Value& filter) {
  const RunIndex& index = *run.index;
  const EventFilter wanted = FilterFrom(run, filter);
  RE2::Options literally(RE2::Quiet);
  literally.set_literal(true);
  literally.set_case_sensitive(false);
  std::deque<RE2> words;
  for (const Value& word : filter["words"].items())
    words.emplace_back(word.copy_string(), literally);

  const uint64_t first =
      std::max<uint64_t>(run.range.first, filter["from"].as_int());
  uint64_t last =
      std::min<uint64_t>({run.range.last, first + kMostLookedUp - 1,
                          static_cast<uint64_t>(filter["to"].as_int(-1))});
  const bool replays = !words.empty() || !wanted.fields.empty();
  std::vector<uint64_t> found;
  for (uint64_t at = first; at <= last; ++at) {
    const RunIndex::Entry& entry = index.entry(at);
    if (!wanted.MayAdmit(index.keys[entry.key], index.actors[entry.lane],
                         IsWrite(entry.mark), entry.refused))
      continue;
    // Ending at a round number lets the next replay start at a checkpoint.
    if (replays && found.empty())
      last = std::min(last, ((at - 1) / kMostReplayed + 1) * kMostReplayed);
    found.push_back(at);
  }
  if (replays && !found.empty()) {
    const Range candidates = {found.front(), found.back()};
    found.clear();
    RECKON_ASSIGN_OR_RETURN(Checkpoint place, index.Before(candidates.first));
    RECKON_RETURN_IF_ERROR(index.Advance(
        place, candidates.last,
        [&](const proto::Event& event, const Change* change) {
          if (!wanted.Admits(event, change, index.survey)) return;
          const std::string text =
              words.empty() ? "" : TextOf(event, change, place.catalog());
          if (absl::c_all_of(words, [&](const RE2& word) {
                return RE2::PartialMatch(text, word);
              }))
            found.push_back(event.sequence());
        }));
  }
  return Value::Object(
      {{"found", Value::Array(std::vector<Value>(found.begin(), found.end()))},
       {"upTo", last}});
}

absl::StatusOr<Value> SearchablePage(const ShownRun& run, uint64_t page) {
  const Range range = run.Page(page);
  RECKON_ASSIGN_OR_RETURN(Checkpoint place, run.index->Before(range.first));
  PathTable paths;
  std::vector<Value> events;
  RECKON_RETURN_IF_ERROR(run.index->Advance(
      place, range.last, [&](const proto::Event& event, const Change* change) {
        events.push_back(
            SearchableJson(run, event, change, place.catalog(), paths));
      }));
  return Value::Object(
      {{"events", Value::Array(std::move(events))}, {"paths", paths.Take()}});
}

Value FilterNames(const ShownRun& run) {
  const RunIndex& index = *run.index;
  std::vector<bool> is_shown(index.keys.size());
  for (uint64_t at = run.range.first; at <= run.range.last; ++at)
    is_shown[index.entry(at).key] = true;
  std::set<std::string> resources;
  std::set<std::string> namespaces;
  for (size_t i = 0; i < index.keys.size(); ++i) {
    if (!is_shown[i]) continue;
    resources.insert(index.keys[i].resource);
    namespaces.insert(index.keys[i].ns);
  }
  const auto listed = [](std::set<std::string>& names) {
    names.erase("");
    return Value::Array(std::vector<Value>(names.begin(), names.end()));
  };
  return Value::Object(
      {{"kinds", Value::Object(Spellings(*index.survey.catalog()))},
       {"resources", listed(resources)},
       {"namespaces", listed(namespaces)}});
}

}  // namespace reckon::ui
