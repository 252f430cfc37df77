#include "model/meta/condition.h"

#include "model/base/timestamp.h"
#include "model/object.h"

namespace reckon {

Value WithConditionEntry(const Value& object, Value entry, absl::Time now) {
  constexpr absl::string_view kTime = "lastTransitionTime";
  const Value& all = object["status"]["conditions"];
  const Value& old = ConditionOf(object, entry["type"].as_string());
  if (entry["status"] != old["status"]) {
    entry = entry.With(kTime, FormatTimestamp(now));
  } else if (old.Has(kTime)) {
    entry = entry.With(kTime, old[kTime]);
  }
  if (entry == old) return object;
  return object.WithPath({"status", "conditions"},
                         old.is_null()
                             ? all.WithAppended(entry)
                             : all.WithItem(&old - all.items().data(), entry));
}

}  // namespace reckon
