// What the readers of a scenario file's parts share. `where` is the path of a
// field, and starts an error.

#ifndef RECKON_SIM_SCENARIO_FIELDS_H_
#define RECKON_SIM_SCENARIO_FIELDS_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "engine/manifests/render.h"
#include "model/base/check.h"
#include "model/value.h"
#include "sim/step.h"

namespace reckon::sim::fields {

absl::Status Bad(absl::string_view where, absl::string_view why);
absl::Status CheckKeys(const Value& value, absl::string_view where,
                       absl::Span<const absl::string_view> known);

// Appends `parse(item, where)` for each item of an optional list.
template <typename Item, typename Parse>
absl::Status ParseList(const Value& document, absl::string_view key,
                       Parse parse, std::vector<Item>& items) {
  const Value& list = document[key];
  if (!list.is_null() && !list.is_array()) return Bad(key, "expected a list");
  for (size_t index = 0; index < list.size(); ++index) {
    RECKON_ASSIGN_OR_RETURN(
        Item item, parse(list.item(index), absl::StrCat(key, "[", index, "]")));
    items.push_back(std::move(item));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ParseText(const Value& value,
                                      absl::string_view where);
absl::StatusOr<absl::Duration> ParseDuration(const Value& value,
                                             absl::string_view where);
absl::StatusOr<Value> ParseObject(const Value& value, absl::string_view where);
absl::StatusOr<VariantKind> ParseVariant(const Value& value,
                                         absl::string_view where);
absl::StatusOr<Assertion> ParseAssertion(const Value& value,
                                         absl::string_view where);

}  // namespace reckon::sim::fields

#endif  // RECKON_SIM_SCENARIO_FIELDS_H_
