// An input is [document, patch]. The patch is tried as each type; the
// document's apiVersion and kind choose a strategic patch's schema.

#include "model/builtin/table.h"
#include "model/patch/json_patch.h"
#include "model/patch/merge_patch.h"
#include "model/patch/strategic_patch.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {
namespace {

// Also shows that it nests no deeper than a request may.
void CheckReadsBack(const Value& result) {
  CheckEqual("the result reads back", Json(ToJson(result)), result);
}

void TryMerge(const Value& document, const Value& patch) {
  const Value merged = ApplyMergePatch(document, patch);
  CheckReadsBack(merged);
  // Kubernetes keeps the nulls in a list that replaces an object.
  CheckEqual("a merge patch is idempotent",
             WithoutNullMembers(ApplyMergePatch(merged, patch)),
             WithoutNullMembers(merged));
  const Value from = WithoutNullMembers(document);
  const Value to = WithoutNullMembers(patch);
  CheckEqual("a created merge patch gives its target",
             ApplyMergePatch(from, CreateMergePatch(from, to)), to);
}

bool TryOperations(const Value& document, const Value& patch) {
  const ApiStatusOr<Value> whole = ApplyJsonPatch(document, patch);
  if (!whole.ok()) return false;
  CheckReadsBack(*whole);
  Value stepped = document;
  for (const Value& operation : patch.items())
    stepped = *ApplyJsonPatch(stepped, Value::Array({operation}));
  CheckEqual("operations apply one by one", stepped, *whole);
  return true;
}

bool TryStrategic(const Value& document, const Value& patch) {
  const Schema* schema = FindBuiltinSchema(document["apiVersion"].as_string(),
                                           document["kind"].as_string());
  if (schema == nullptr) return false;
  const ApiStatusOr<Value> result =
      ApplyStrategicPatch(document, patch, *schema);
  if (!result.ok()) return false;
  CheckReadsBack(*result);
  CheckEqual("an empty strategic patch changes nothing",
             *ApplyStrategicPatch(*result, Value::Object(), *schema), *result);
  // Subtrees that are shared may be skipped, which must not show.
  const ApiStatusOr<Value> shared =
      ApplyStrategicPatch(*result, patch, *schema);
  const ApiStatusOr<Value> copied =
      ApplyStrategicPatch(Json(ToJson(*result)), patch, *schema);
  RECKON_CHECK(shared.ok() == copied.ok());
  if (shared.ok()) CheckEqual("sharing changes no result", *shared, *copied);
  return true;
}

}  // namespace

bool Try(absl::string_view input) {
  const Value parts = PartsOf(input);
  const Value& document = parts.item(0);
  const Value& patch = parts.item(1);
  if (!document.is_object()) return false;
  if (!patch.is_object()) return TryOperations(document, patch);
  TryMerge(document, patch);
  return TryStrategic(document, patch);
}

}  // namespace reckon::fuzz
