#include "sim/search/merge.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "model/base/check.h"
#include "model/json.h"
#include "sim/checks/finding.h"
#include "sim/checks/no_effect.h"

namespace reckon::sim {
namespace {

using Fields = std::initializer_list<absl::string_view>;
using Combine = absl::FunctionRef<Value(const Value&, const Value&)>;

Value Sum(const Value& one, const Value& other) {
  return static_cast<uint64_t>(one.as_int()) + other.as_int();
}

// `one`, with these counts of `other` added.
Value Summed(Value one, const Value& other, Fields counts) {
  for (const absl::string_view name : counts)
    one = one.With(name, Sum(one[name], other[name]));
  return one;
}

// The items of both lists. Two that agree in `key` are combined.
Value Joined(Value list, const Value& others, Fields key, Combine combine) {
  for (const Value& other : others.items()) {
    const absl::Span<const Value> items = list.items();
    const auto same = absl::c_find_if(items, [&](const Value& item) {
      return absl::c_all_of(
          key, [&](auto name) { return item[name] == other[name]; });
    });
    list = same == items.end()
               ? list.WithAppended(other)
               : list.WithItem(same - items.begin(), combine(*same, other));
  }
  return list;
}

Value Union(Value list, const Value& others) {
  for (const Value& other : others.items()) {
    if (!list.Contains(other)) list = list.WithAppended(other);
  }
  return list;
}

Value Intersection(const Value& list, const Value& others) {
  std::vector<Value> both;
  for (const Value& item : list.items()) {
    if (others.Contains(item)) both.push_back(item);
  }
  return Value::Array(std::move(both));
}

// Each line is like "pods: get, list".
Value UnusedInBoth(const Value& lines, const Value& others) {
  using Halves = std::pair<std::string, std::string>;
  std::map<std::string, std::set<std::string>> unused;
  for (const Value& line : others.items()) {
    const Halves halves = absl::StrSplit(line.as_string(), ": ");
    unused[halves.first] = absl::StrSplit(halves.second, ", ");
  }
  std::vector<Value> both;
  for (const Value& line : lines.items()) {
    const Halves halves = absl::StrSplit(line.as_string(), ": ");
    std::vector<std::string> verbs = absl::StrSplit(halves.second, ", ");
    std::erase_if(verbs, [&](const std::string& verb) {
      return !unused[halves.first].contains(verb);
    });
    if (!verbs.empty())
      both.emplace_back(
          absl::StrCat(halves.first, ": ", absl::StrJoin(verbs, ", ")));
  }
  return Value::Array(std::move(both));
}

Value MergedVariants(const Value& one, const Value& other) {
  Value refusals = one["refusals"];
  for (const auto& [number, refused] : other["refusals"].members())
    refusals = refusals.With(number.as_string(), refused);
  return Summed(one, other, {"schedules"})
      .With("refusals", refusals)
      .With("tried", refusals.size())
      .With("refused",
            absl::c_count_if(refusals.members(), [](const Member& each) {
              return each.value.as_bool();
            }));
}

Value MostTellingEdit(const Value& one, const Value& other) {
  return kStepOutcomeNames.Find(one["outcome"].as_string()) <
                 kStepOutcomeNames.Find(other["outcome"].as_string())
             ? other
             : one;
}

Value MergedCoverage(const Value& one, const Value& other) {
  // A shard that was interrupted in its fault-free runs has none.
  if (one["steps"].empty()) return other;
  if (other["steps"].empty()) return one;
  Value merged = Summed(one, other, {"tried", "combinations"});
  const auto join = [&](absl::string_view list, Fields key, Combine combine) {
    merged = merged.With(list, Joined(one[list], other[list], key, combine));
  };
  const auto adding = [](absl::string_view count) {
    return [count](const Value& left, const Value& right) {
      return Summed(left, right, {count});
    };
  };
  join("steps", {"step"}, adding("tried"));
  join("variants", {"kind"}, MergedVariants);
  join("fields", {"kind", "field"}, MostTellingEdit);
  join("skipped", {"check", "object", "reason"}, adding("runs"));
  join("waived", {"waiver"}, adding("runs"));
  return merged.With("noise", Union(one["noise"], other["noise"]))
      .With("unmatched", Intersection(one["unmatched"], other["unmatched"]))
      .With("unusedPermissions",
            UnusedInBoth(one["unusedPermissions"], other["unusedPermissions"]));
}

bool IsFailure(const Value& finding) {
  return finding["level"] == kLevelNames[Level::kFailure];
}

// Keeps the story that one search would have told.
Value MergedFinding(const Value& one, const Value& other) {
  const auto rank = [](const Value& finding) {
    return std::tuple(!IsFailure(finding), !finding["variant"].empty(),
                      finding["seed"].as_int());
  };
  const bool keeps_one = rank(one) <= rank(other);
  const Value& told = keeps_one ? one : other;
  const Value& rest = keeps_one ? other : one;
  // Each shard makes the fault-free runs.
  if (told["seed"] == rest["seed"]) return told;
  return Summed(told, rest, {"schedules"})
      .With("waivers", Union(told["waivers"], rest["waivers"]))
      .With("also",
            Joined(told["also"], rest["also"], {"name"},
                   [](const Value& first, const Value&) { return first; }));
}

Value Merged(const Value& one, const Value& other) {
  Value fired = one["fired"];
  for (const auto& [kind, count] : other["fired"].members())
    fired = fired.With(kind.as_string(), Sum(fired[kind.as_string()], count));
  Value merged = Summed(one, other, {"schedules"});
  for (const absl::string_view flag : {"strict", "interrupted"})
    merged = merged.With(flag, one[flag].as_bool() || other[flag].as_bool());
  return merged.With("fired", fired)
      .With("findings", Joined(one["findings"], other["findings"], {"cause"},
                               MergedFinding))
      .With("coverage", MergedCoverage(one["coverage"], other["coverage"]))
      .With("notes", Union(one["notes"], other["notes"]));
}

// One shard may have seen an effect of a field that another saw none of.
bool IsRefuted(const Value& finding, const Value& coverage) {
  return absl::StartsWith(finding["name"].as_string(),
                          kCheckNames[Check::kNoEffect]) &&
         absl::c_none_of(coverage["fields"].items(), [](const Value& field) {
           return field["outcome"] == kStepOutcomeNames[StepOutcome::kNoEffect];
         });
}

Value WithVerdict(const Value& report) {
  std::vector<Value> findings;
  for (const Value& finding : report["findings"].items()) {
    if (!IsRefuted(finding, report["coverage"])) findings.push_back(finding);
  }
  absl::c_stable_sort(findings, [](const Value& one, const Value& other) {
    return std::pair(!IsFailure(one), one["seed"].as_int()) <
           std::pair(!IsFailure(other), other["seed"].as_int());
  });
  const bool passed =
      !report["interrupted"].as_bool() &&
      (report["strict"].as_bool() ? findings.empty()
                                  : absl::c_none_of(findings, IsFailure));
  return report.With("passed", passed)
      .With("findings", Value::Array(std::move(findings)))
      .With("shard", Value::Object({{"index", 0}, {"count", 1}}));
}

absl::StatusOr<Value> MergeShards(const std::string& name,
                                  absl::Span<const Value> shards) {
  const auto refusal = [&](const auto&... why) {
    return absl::InvalidArgumentError(
        absl::StrCat("the reports of ", ToJson(name), " ", why...));
  };
  const int64_t count = shards[0]["shard"]["count"].as_int(1);
  std::map<int64_t, Value> by_index;
  std::set<int64_t> single_faults;
  for (const Value& report : shards) {
    const int64_t index = report["shard"]["index"].as_int();
    if (const int64_t own = report["shard"]["count"].as_int(1); own != count)
      return refusal("are of ", count, " shards and of ", own);
    if (report["kubernetes"] != shards[0]["kubernetes"])
      return refusal("are of different releases of Kubernetes");
    if (index < 0 || index >= count)
      return refusal("include the invalid shard ", index, "/", count);
    if (!by_index.try_emplace(index, report).second)
      return refusal("have shard ", index, "/", count, " twice");
    if (!report["coverage"]["steps"].empty())
      single_faults.insert(report["coverage"]["possible"].as_int());
  }
  if (count == 1) return shards[0];
  Value merged;
  for (const auto& [index, report] : by_index)
    merged = merged.is_null() ? report : Merged(merged, report);
  const auto note = [&](const auto&... words) {
    merged = merged.With("notes",
                         merged["notes"].WithAppended(absl::StrCat(words...)));
  };
  if (single_faults.size() > 1) {
    note(
        "the shards' fault-free runs differ, so a seed may not mean the same "
        "in each");
  }
  if (std::ssize(by_index) < count) {
    int64_t missing = 0;
    while (by_index.contains(missing)) ++missing;
    note("only ", by_index.size(), " of ", count,
         " shards have a report, so it is "
         "not a pass; the first without one is ",
         missing, "/", count);
    merged = merged.With("interrupted", true);
  }
  return WithVerdict(merged);
}

}  // namespace

absl::StatusOr<std::vector<Value>> MergeReports(
    absl::Span<const Value> reports) {
  std::map<std::string, std::vector<Value>> searches;
  for (const Value& report : reports) {
    searches[report[report.Has("test") ? "test" : "scenario"].copy_string()]
        .push_back(report);
  }
  std::vector<Value> merged;
  for (const auto& [name, shards] : searches) {
    RECKON_ASSIGN_OR_RETURN(merged.emplace_back(), MergeShards(name, shards));
  }
  return merged;
}

}  // namespace reckon::sim
