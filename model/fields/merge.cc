#include "model/fields/merge.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/base/object_edit.h"

namespace reckon {
namespace {

constexpr size_t kNotApplied = -1;

// Whether both lists have the same keys in the same order.
bool IsAligned(const Shape& shape, absl::Span<const Value> live,
               absl::Span<const Value> applied) {
  return std::equal(live.begin(), live.end(), applied.begin(), applied.end(),
                    [&](const Value& one, const Value& other) {
                      return one == other ||
                             shape.StepTo(one) == shape.StepTo(other);
                    });
}

// Applied items come in the applied order. The others keep their places among
// them as far as that allows, and go before applied items that are new.
Value MergeItems(const Shape& shape, const Value& live, const Value& applied) {
  const absl::Span<const Value> wanted = applied.items();
  std::vector<Value> merged;
  if (IsAligned(shape, live.items(), wanted)) {
    merged.reserve(wanted.size());
    for (const Value& item : wanted)
      merged.push_back(
          MergeApplied(shape.Item(), live.item(merged.size()), item));
    return ArraySharing(live, std::move(merged));
  }
  absl::flat_hash_map<std::string, size_t> positions;
  for (size_t i = 0; i < wanted.size(); ++i) {
    positions.emplace(shape.StepTo(wanted[i]).copy_string(), i);
  }
  // For each live item its applied position, and the reverse.
  std::vector<size_t> applied_at;
  std::vector<std::vector<const Value*>> matches(wanted.size());
  for (const Value& item : live.items()) {
    const auto found = positions.find(shape.StepTo(item).as_string());
    applied_at.push_back(found == positions.end() ? kNotApplied
                                                  : found->second);
    if (found != positions.end()) matches[found->second].push_back(&item);
  }

  size_t next = 0;  // The first applied item that is not in `merged`.
  const auto take_applied = [&] {
    // Live items that repeat a key are replaced and not merged.
    merged.push_back(
        matches[next].size() == 1
            ? MergeApplied(shape.Item(), *matches[next][0], wanted[next])
            : wanted[next]);
    ++next;
  };
  size_t next_shared = 0;  // The first from `next` on that is live too.
  for (size_t i = 0; i < applied_at.size();) {
    while (next_shared < wanted.size() &&
           (next_shared < next || matches[next_shared].empty())) {
      ++next_shared;
    }
    const size_t position = applied_at[i];
    if (position == kNotApplied) {
      merged.push_back(live.item(i++));
    } else if (next == wanted.size() ||
               (next_shared < wanted.size() && position != next_shared)) {
      ++i;
    } else {
      if (position <= next) ++i;
      take_applied();
    }
  }
  while (next < wanted.size()) take_applied();
  return ArraySharing(live, std::move(merged));
}

}  // namespace

Value MergeApplied(const Shape& shape, const Value& live,
                   const Value& applied) {
  const Shape::Form form = shape.FormOf(applied);
  const bool live_has_parts = form == Shape::Form::kMembers
                                  ? !live.members().empty()
                                  : !live.items().empty();
  if (form == Shape::Form::kLeaf || !live_has_parts) {
    return live == applied ? live : applied;
  }
  if (form == Shape::Form::kItems) return MergeItems(shape, live, applied);
  ObjectEdit edit(live);
  for (const Member& member : applied.members()) {
    const Value& before = live[member.key()];
    // Applying what is there already changes nothing, and most is.
    if (!before.is_null() && !before.is_array() && !before.is_object() &&
        before == member.value)
      continue;
    Value after =
        MergeApplied(shape.Member(member.key()), before, member.value);
    if (before.is_null() || !after.SameAs(before))
      edit.Set(member.name, std::move(after));
  }
  return std::move(edit).Finish();
}

}  // namespace reckon
