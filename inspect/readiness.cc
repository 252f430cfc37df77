#include "inspect/readiness.h"

#include <string>

#include "engine/context.h"
#include "engine/decide/remembering_caller.h"
#include "engine/history/unknown.h"

namespace reckon {

const Kind* KindToRead(const Catalog& catalog, const ObjectKey& key,
                       const Value& stored) {
  const Kind* kind = catalog.FindKind(stored["apiVersion"].as_string(),
                                      stored["kind"].as_string());
  return kind != nullptr ? kind : catalog.FindStorage(key.resource);
}

Readiness JudgeStored(const Catalog& catalog, const ObjectKey& key,
                      const Value& stored, absl::Time now, bool strict) {
  if (!IsContentKnown(stored))
    return {Verdict::kUnknown, std::string(UnknownOf(stored))};
  const Kind* kind = KindToRead(catalog, key, stored);
  // Its definition serves no version, or an imported log lacks it.
  if (kind == nullptr)
    return ReadinessOf(stored, {.now = now, .strict = strict});
  const Request request{};
  const State state;
  const Settings settings;
  RememberingCaller no_webhooks(nullptr);
  Context context{request, state,     catalog,    settings,
                  now,     Random(0), no_webhooks};
  const ApiStatusOr<Value> served = kind->Serve(stored, context);
  if (!served.ok()) {
    return {Verdict::kUnknown, std::string(served.status().message())};
  }
  return ReadinessOf(*served, {.now = now,
                               .schema = kind->schema,
                               .has_status_subresource =
                                   kind->FindSubresource("status") != nullptr,
                               .strict = strict});
}

}  // namespace reckon
