#include "model/quota/amounts.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/base/object_edit.h"
#include "model/meta/names.h"
#include "model/meta/quantity.h"

namespace reckon {

Value SumOfAmounts(const Value& left, const Value& right) {
  ObjectEdit sum(left);
  for (const Member& entry : right.members()) {
    sum.Set(entry.name,
            (Quantity::Of(left[entry.key()]) + Quantity::Of(entry.value))
                .ToString());
  }
  return std::move(sum).Finish();
}

Value MaxOfAmounts(const Value& left, const Value& right) {
  ObjectEdit max(left);
  for (const Member& entry : right.members()) {
    const Value& held = left[entry.key()];
    if (held.is_null() || Quantity::Of(held) < Quantity::Of(entry.value))
      max.Set(entry.name, entry.value);
  }
  return std::move(max).Finish();
}

Value PodAmounts(const Value& pod_spec, absl::string_view type) {
  // An init container runs beside the sidecars that started before it.
  Value running, starting;
  for (const Value& container : pod_spec["initContainers"].items()) {
    const Value together = SumOfAmounts(running, container["resources"][type]);
    starting = MaxOfAmounts(starting, together);
    if (container["restartPolicy"] == "Always") running = together;
  }
  for (const Value& container : pod_spec["containers"].items())
    running = SumOfAmounts(running, container["resources"][type]);
  Value total = MaxOfAmounts(running, starting);
  for (const Member& own : pod_spec["resources"][type].members())
    total = total.With(own.key(), own.value);
  return total;
}

bool IsExtendedResource(absl::string_view name) {
  return absl::StrContains(name, '/') &&
         !absl::StrContains(name, "kubernetes.io/") &&
         !absl::StartsWith(name, "requests.") &&
         CheckQualifiedName(absl::StrCat("requests.", name)).empty();
}

}  // namespace reckon
