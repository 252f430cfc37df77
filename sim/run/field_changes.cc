#include "sim/run/field_changes.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "model/base/timestamp.h"
#include "model/base/utf8.h"
#include "model/json.h"

namespace reckon::sim {
namespace {

void Compare(const std::string& path, const Value& before, const Value& after,
             std::vector<FieldChange>& changes) {
  if (before == after) return;
  const auto opens = [](const Value& value) {
    return value.is_object() || value.is_null();
  };
  if (opens(before) && opens(after) && !(before.empty() && after.empty())) {
    const auto descend = [&](absl::string_view key, const Value& old,
                             const Value& now) {
      if (old.SameAs(now)) return;
      if (path == "metadata" &&
          (key == "resourceVersion" || key == "generation" ||
           key == "managedFields")) {
        return;
      }
      Compare(absl::StrCat(path, path.empty() ? "" : ".", key), old, now,
              changes);
    };
    for (const Member& member : after.members())
      descend(member.key(), before[member.key()], member.value);
    for (const Member& member : before.members()) {
      if (!after.Has(member.key()))
        descend(member.key(), member.value, nullptr);
    }
  } else if (before.is_array() && after.is_array() &&
             before.size() == after.size() && after.item(0).is_object()) {
    for (size_t index = 0; index < after.size(); ++index) {
      Compare(absl::StrCat(path, "[", ItemKey(after.item(index)), "]"),
              before.item(index), after.item(index), changes);
    }
  } else {
    changes.push_back({path, before, after});
  }
}

}  // namespace

std::vector<FieldChange> ChangedFields(const Value& before,
                                       const Value& after) {
  std::vector<FieldChange> changes;
  Compare("", before, after, changes);
  return changes;
}

absl::string_view ItemKey(const Value& item) {
  return item[item.Has("name") ? "name" : "type"].as_string();
}

bool IsTimestamp(const Value& value) {
  constexpr size_t kDate = sizeof "2025-01-01" - 1;
  constexpr size_t kTime = sizeof "00:00:00" - 1;
  const absl::string_view text = absl::StripSuffix(value.as_string(), " UTC");
  return text.size() > kDate + kTime &&
         (text[kDate] == 'T' || text[kDate] == ' ') &&
         text.find_first_not_of("0123456789.:+- Z", kDate + 1) == text.npos &&
         ParseTimestamp(absl::StrCat(text.substr(0, kDate), "T",
                                     text.substr(kDate + 1, kTime), "Z"));
}

bool IsUnder(absl::string_view path, absl::Span<const std::string> paths) {
  return std::any_of(paths.begin(), paths.end(), [&](const std::string& root) {
    return absl::StartsWith(path, root) &&
           (path.size() == root.size() || path[root.size()] == '.' ||
            path[root.size()] == '[');
  });
}

Value WithoutIgnoredFinalizers(const Value& object,
                               absl::Span<const std::string> paths) {
  const Value& all = object["metadata"]["finalizers"];
  std::vector<Value> kept;
  for (const Value& each : all.items()) {
    if (!IsUnder(absl::StrCat("metadata.finalizers[", each.as_string(), "]"),
                 paths)) {
      kept.push_back(each);
    }
  }
  if (kept.size() == all.size()) return object;
  return object.WithPathOrWithout({"metadata", "finalizers"},
                                  kept.empty() ? Value() : Value::Array(kept));
}

std::string Brief(const Value& value) {
  constexpr size_t kLongest = 48;
  if (value.is_null()) return "unset";
  const std::string text = ToJson(value);
  if (text.size() <= kLongest) return text;
  return absl::StrCat(Utf8Prefix(text, kLongest), "…");
}

}  // namespace reckon::sim
