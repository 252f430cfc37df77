// Fills in a ResourceQuota's status, which admission enforces.

#include <map>
#include <string>

#include "engine/actors/workloads/model.h"
#include "model/meta/quantity.h"
#include "model/object.h"
#include "model/quota/amounts.h"
#include "model/quota/usage.h"

namespace reckon {
namespace {

Value UsageOf(const Value& quota, const std::string& resource,
              const State& state) {
  Value usage;
  state.ForEach(resource, NamespaceOf(quota), [&](const Value& object) {
    if (IsInQuotaScopes(quota, resource, object))
      usage = SumOfAmounts(usage, QuotaUsageOf(resource, object));
  });
  return usage;
}

}  // namespace

Step NextForQuota(const ObjectKey& key, Look& look) {
  const Value& quota = look.state.Get(key);
  if (quota.is_null()) return std::nullopt;
  const Value& hard = quota["spec"]["hard"];
  std::map<std::string, Value> usages;  // By resource.
  Value used;
  for (const Member& limit : hard.members()) {
    const std::string resource = ResourceCountedBy(limit.key());
    if (look.catalog.FindStorage(resource) == nullptr || resource == "events")
      continue;
    const auto [usage, is_new] = usages.try_emplace(resource);
    if (is_new) usage->second = UsageOf(quota, resource, look.state);
    // Admission may have written the same amount in another notation.
    const Quantity amount = Quantity::Of(usage->second[limit.key()]);
    const Value& before = quota["status"]["used"][limit.key()];
    used = used.With(limit.key(),
                     !before.is_null() && Quantity::Of(before) == amount
                         ? before
                         : Value(amount.ToString()));
  }
  return StatusStep(
      look, kQuotas, quota,
      quota.With("status", Value::Object({{"hard", hard}, {"used", used}})));
}

}  // namespace reckon
