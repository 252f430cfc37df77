#include "inspect/edit_summary.h"

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/history/unknown.h"
#include "engine/secrets/marker.h"
#include "model/base/utf8.h"
#include "model/diff/delta.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

using proto::Edit;

// Edits past this length are only counted.
constexpr size_t kSummaryBytes = 60;
constexpr size_t kValueBytes = 60;

bool IsBookkeeping(absl::string_view pointer) {
  return absl::StartsWith(pointer, "/metadata/managedFields") ||
         absl::StartsWith(pointer, "/metadata/deletion") ||
         pointer == "/metadata/generation" ||
         pointer == "/metadata/annotations/reckon~1unknown" ||
         absl::EndsWith(pointer, "~1last-applied-configuration");
}

// The mark of an unknown state may be an object's only annotation.
bool MovesOnlyMark(const Edit& edit, const Change& change) {
  const auto is_bare = [](const Value& object) {
    return AnnotationsOf(object).Without(kUnknownAnnotation).empty();
  };
  return edit.pointer() == "/metadata/annotations" &&
         change.type != Change::Type::kDeleted && is_bare(change.previous) &&
         is_bare(change.object);
}

bool IsTransitionTime(absl::string_view pointer) {
  return absl::EndsWith(pointer, "/lastTransitionTime");
}

std::string Shortened(absl::string_view whole) {
  std::string json = WithoutMarkerNumbers(whole);
  if (json.size() <= kValueBytes) return json;
  return absl::StrCat(Utf8Prefix(json, kValueBytes), "...");
}

// Where a pointer leads in an object.
struct Target {
  std::string path;
  std::string list_path;  // If it is an item of a list.
  Value value;
};

Target Follow(const Value& object, absl::string_view pointer) {
  Target target{.value = object};
  if (pointer.empty()) return target;
  for (absl::string_view token : absl::StrSplit(pointer.substr(1), '/')) {
    size_t index = 0;
    if (target.value.is_array() && absl::SimpleAtoi(token, &index)) {
      target.list_path = target.path;
      target.value = target.value.item(index);
      // A condition is better known by its type than by its place.
      const bool by_type = absl::EndsWith(target.path, "conditions") &&
                           target.value["type"].is_string();
      absl::StrAppend(&target.path, "[",
                      by_type ? target.value["type"].as_string() : token, "]");
      continue;
    }
    const std::string key =
        absl::StrReplaceAll(token, {{"~1", "/"}, {"~0", "~"}});
    target.list_path.clear();
    target.value = target.value[key];
    absl::StrAppend(&target.path, target.path.empty() ? "" : ".", key);
  }
  return target;
}

std::string DescribeEdit(const Edit& edit, const Value& before) {
  const Target old = Follow(before, edit.pointer());
  const bool is_removal = edit.operation() == Edit::REMOVE;
  if (is_removal && old.list_path.empty()) return old.path + " removed";
  const std::string was = Shortened(ToJson(old.value));
  const std::string now = Shortened(edit.json());
  if (is_removal) return absl::StrCat(old.list_path, " -= ", was);
  if (now == ToJson(kHiddenValue) && edit.operation() == Edit::SET) {
    return old.path + " changed";
  }
  if (edit.operation() == Edit::INSERT) {
    return absl::StrCat(old.list_path, " += ", now);
  }
  return old.value.is_null() ? absl::StrCat(old.path, " = ", now)
                             : absl::StrCat(old.path, " ", was, " -> ", now);
}

}  // namespace

std::string SummarizeEdits(const proto::Write& write, const Change& change) {
  // A time that moves alone is how many hot loops are made.
  const bool has_news = absl::c_any_of(write.edits(), [](const Edit& edit) {
    return !IsBookkeeping(edit.pointer()) && !IsTransitionTime(edit.pointer());
  });
  std::string summary;
  size_t unshown = 0;
  Value object = change.previous;
  for (const Edit& edit : write.edits()) {
    if (IsBookkeeping(edit.pointer()) || MovesOnlyMark(edit, change) ||
        (has_news && IsTransitionTime(edit.pointer())))
      continue;
    if (summary.size() > kSummaryBytes) {
      ++unshown;
      continue;
    }
    absl::StrAppend(&summary, summary.empty() ? "" : ", ",
                    DescribeEdit(edit, object));
    // The next edit's indexes count from this one's result.
    proto::Write step;
    *step.add_edits() = edit;
    object = ApplyDelta(object, step).value_or(object);
  }
  if (unshown > 0) absl::StrAppend(&summary, ", and ", unshown, " more");
  return summary;
}

}  // namespace reckon
