#include "cli/commands/diff.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/arguments/secrets_flag.h"
#include "cli/arguments/selection.h"
#include "cli/logs/cluster.h"
#include "cli/logs/inspection.h"
#include "cli/output/changes.h"
#include "cli/output/terminal.h"
#include "inspect/describe.h"
#include "model/base/check.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

struct Words {
  std::vector<std::string> moments;
  std::vector<std::string> object;
};

bool IsMoment(absl::string_view word) {
  absl::ConsumePrefix(&word, "@");
  return !word.empty() &&
         std::all_of(word.begin(), word.end(), absl::ascii_isdigit);
}

// The moments may come before the object or after it.
absl::StatusOr<Words> SortWords(const Arguments& arguments) {
  std::vector<std::string> words;
  for (const char* name : {"FROM", "TO", "KIND", "NAME"}) {
    if (arguments.Has(name)) words.push_back(arguments.Get(name));
  }
  const bool leading = IsMoment(words[0]);
  Words sorted{.object = words};
  while (sorted.moments.size() < 2 && !sorted.object.empty()) {
    const auto next = leading ? sorted.object.begin() : sorted.object.end() - 1;
    if (!IsMoment(*next)) break;
    sorted.moments.insert(
        leading ? sorted.moments.end() : sorted.moments.begin(), *next);
    sorted.object.erase(next);
  }
  if (sorted.moments.empty()) {
    return UsageError(
        "FROM must be a resourceVersion, such as 12, or an event, such as @30");
  }
  if (arguments.Has("--at")) sorted.moments.push_back(arguments.Get("--at"));
  if (sorted.moments.size() > 2) return UsageError("give either TO or --at");
  sorted.moments.resize(2);
  return sorted;
}

struct ChangedObject {
  ObjectKey key;
  std::string change;
  std::vector<Difference> differences;
};

std::vector<ChangedObject> Compare(const Arguments& arguments,
                                   const Inspection& inspection,
                                   const Selection& selection,
                                   const State& from, const State& to) {
  std::set<ObjectKey> keys;
  for (const State* state : {&from, &to}) {
    state->ForAll([&](const ObjectKey& key, const Value&) {
      if (selection.Admits(key)) keys.insert(key);
    });
  }
  const std::vector<FieldPattern> fields = FieldsOf(arguments);
  std::vector<ChangedObject> changed;
  for (const ObjectKey& key : keys) {
    const Value& before = from.Get(key);
    const Value& after = to.Get(key);
    DiffOptions options =
        inspection.OptionsFor(key, after.is_null() ? before : after);
    options.bookkeeping = arguments.Has("--show-managed-fields");
    std::vector<Difference> differences =
        Narrow(DiffObjects(before, after, options), fields);
    if (differences.empty()) continue;
    changed.push_back({key,
                       before.is_null()                ? "created"
                       : after.is_null()               ? "deleted"
                       : UidOf(before) != UidOf(after) ? "recreated"
                                                       : "changed",
                       std::move(differences)});
  }
  return changed;
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  RECKON_ASSIGN_OR_RETURN(const Words words, SortWords(arguments));
  RECKON_ASSIGN_OR_RETURN(const Inspection inspection,
                          Inspection::Open(arguments, words.moments[1]));
  RECKON_ASSIGN_OR_RETURN(
      const Selection selection,
      Select(words.object, arguments.Get("--namespace"), inspection.survey));
  RECKON_ASSIGN_OR_RETURN(const Moment from,
                          MomentAt(*inspection.log, words.moments[0]));
  RECKON_ASSIGN_OR_RETURN(const Moment to,
                          MomentAt(*inspection.log, words.moments[1]));
  const std::vector<ChangedObject> changed =
      Compare(arguments, inspection, selection, from.state, to.state);
  RECKON_RETURN_IF_ERROR(
      NoteGapBetween(*inspection.log, 0, std::max(from.sequence, to.sequence)));
  if (arguments.Has("--output")) {
    std::vector<Value> items;
    for (const auto& [key, change, differences] : changed) {
      items.push_back(
          Value::Object({{"key", KeyAsJson(key)},
                         {"change", change},
                         {"differences", DifferencesAsJson(differences)}}));
    }
    Print(ToIndentedJson(
        Value::Object({{"from", PositionAsJson(from.position())},
                       {"to", PositionAsJson(to.position())},
                       {"items", Value::Array(std::move(items))}})));
    return Exit::kSuccess;
  }
  for (const auto& [key, change, differences] : changed) {
    PrintPainted(
        {{DescribeKey(key, *inspection.survey.catalog()), Colour::kBold},
         {" " + change}});
    PrintDifferences(differences);
  }
  if (changed.empty()) {
    PrintNote(absl::StrCat("No differences between ",
                           DescribePosition(from.position()), " and ",
                           DescribePosition(to.position())));
  }
  return Exit::kSuccess;
}

}  // namespace

Command DiffCommand() {
  return {
      .name = "diff",
      .summary =
          "Print what changed between two resourceVersions, field by field",
      .parameters =
          {LogParameter(),
           {.names = "FROM",
            .help = "A resourceVersion, or @N for the Nth event",
            .required = true},
           {.names = "TO",
            .help =
                "The same, to compare with FROM (default: the end of the log)"},
           {.names = "KIND",
            .help = "Only this kind, or with /NAME this object"},
           {.names = "NAME", .help = "Only this object"},
           {.names = "--at", .help = "The same as TO", .value_name = "RV"},
           NamespaceFilterParameter(),
           FieldParameter(),
           {.names = "--show-managed-fields",
            .help = "Also compare metadata.managedFields and resourceVersion",
            .takes = Parameter::Takes::kNothing},
           ShowSecretsParameter(),
           JsonParameter()},
      .examples =
          {"reckon diff cluster.log 120 135",
           "reckon diff cluster.log 120 deploy/web",
           "reckon diff cluster.log @300 @420 pods --field status.phase"},
      .run = Run,
  };
}

}  // namespace reckon
