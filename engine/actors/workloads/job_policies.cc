#include "engine/actors/workloads/job_policies.h"

#include <algorithm>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "model/object.h"

namespace reckon {
namespace {

// How the Pod meets the rule; empty if it does not.
std::string MatchOf(const Value& rule, const Value& pod) {
  const std::string name = absl::StrCat(NamespaceOf(pod), "/", NameOf(pod));
  for (const Value& pattern : rule["onPodConditions"].items()) {
    const absl::string_view type = pattern["type"].as_string();
    if (ConditionOf(pod, type)["status"] == pattern["status"])
      return absl::StrCat("Pod ", name, " has condition ", type);
  }
  const Value& codes = rule["onExitCodes"];
  if (codes.is_null()) return "";
  for (absl::string_view list :
       {"containerStatuses", "initContainerStatuses"}) {
    for (const Value& container : pod["status"][list].items()) {
      const int64_t code =
          container["state"]["terminated"]["exitCode"].as_int();
      if (code == 0 ||
          (codes.Has("containerName") &&
           codes["containerName"] != container["name"]) ||
          codes["values"].Contains(code) != (codes["operator"] == "In"))
        continue;
      return absl::StrCat("Container ", container["name"].as_string(),
                          " for pod ", name, " failed with exit code ", code);
    }
  }
  return "";
}

}  // namespace

IntervalSet ParseIndexes(absl::string_view text, int64_t end) {
  IntervalSet indexes;
  for (absl::string_view range : absl::StrSplit(text, ',', absl::SkipEmpty())) {
    const std::vector<absl::string_view> bounds = absl::StrSplit(range, '-');
    int first = 0;
    int last = 0;
    if (!absl::SimpleAtoi(bounds.front(), &first) ||
        !absl::SimpleAtoi(bounds.back(), &last))
      continue;
    indexes.Insert(first, std::min<int64_t>(last, end - 1));
  }
  return indexes;
}

std::string FormatIndexes(const IntervalSet& indexes) {
  std::string text;
  for (const auto& [first, last] : indexes.runs()) {
    absl::StrAppend(&text, text.empty() ? "" : ",", first);
    if (last > first)
      absl::StrAppend(&text, last > first + 1 ? "-" : ",", last);
  }
  return text;
}

int64_t CountOf(const IntervalSet& indexes) {
  int64_t count = 0;
  for (const auto& [first, last] : indexes.runs()) count += last - first + 1;
  return count;
}

FailureAction ActionFor(const Value& job_spec, const Value& failed_pod) {
  const Value& rules = job_spec["podFailurePolicy"]["rules"];
  for (size_t i = 0; i < rules.size(); ++i) {
    const std::string match = MatchOf(rules.item(i), failed_pod);
    if (match.empty()) continue;
    const Value& action = rules.item(i)["action"];
    return {action, absl::StrCat(match, " matching ", action.as_string(),
                                 " rule at index ", i)};
  }
  return {};
}

std::optional<size_t> MetSuccessRule(const Value& job_spec,
                                     const IntervalSet& succeeded) {
  const Value& rules = job_spec["successPolicy"]["rules"];
  for (size_t i = 0; i < rules.size() && !succeeded.runs().empty(); ++i) {
    const Value& rule = rules.item(i);
    const IntervalSet named = ParseIndexes(rule["succeededIndexes"].as_string(),
                                           job_spec["completions"].as_int());
    IntervalSet either = succeeded;
    for (const auto& [first, last] : named.runs()) either.Insert(first, last);
    const int64_t met =
        CountOf(succeeded) +
        (rule.Has("succeededIndexes") ? CountOf(named) - CountOf(either) : 0);
    if (met > 0 && met >= rule["succeededCount"].as_int(CountOf(named)))
      return i;
  }
  return std::nullopt;
}

}  // namespace reckon
