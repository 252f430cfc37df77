#include "engine/admission/patched_object.h"

#include "absl/strings/str_cat.h"
#include "engine/admission/webhook_match.h"
#include "model/builtin/round_trip.h"
#include "model/builtin/table.h"
#include "model/patch/json_patch.h"

namespace reckon {
namespace {

// Null unless a subresource carries a built-in type of its own.
const Schema* OtherSchema(const Value& object, const Kind& kind) {
  return IsOfKind(object, kind)
             ? nullptr
             : FindBuiltinSchema(object["apiVersion"].as_string(),
                                 object["kind"].as_string(), kind.release);
}

ApiStatusOr<Value> Decode(const Value& object, const Kind& kind,
                          const Value& canonical,
                          std::vector<std::string>* unknown_fields) {
  const Schema* other = OtherSchema(object, kind);
  absl::StatusOr<Value> decoded =
      other != nullptr
          ? RoundTrip(object, *other, canonical, unknown_fields)
          : kind.rules->Decode(kind, object, canonical, unknown_fields);
  if (!decoded.ok()) return ApiStatus::Internal(decoded.status().message());
  return *std::move(decoded);
}

}  // namespace

const Schema* SchemaOfBody(const WebhookView& view) {
  const Schema* other = OtherSchema(view.object, view.kind);
  return other != nullptr ? other : view.kind.schema;
}

ApiStatusOr<Value> InRequestVersion(Value object, const WebhookView& view,
                                    std::vector<std::string>* unknown_fields) {
  const Admission& admission = view.admission;
  if (&view.kind != &admission.kind) {
    if (!view.kind.is_custom()) {
      RECKON_ASSIGN_OR_RETURN(
          object, Decode(object, view.kind, view.object, unknown_fields));
    }
    RECKON_ASSIGN_OR_RETURN(
        object, ConvertForAdmission(object, view.kind, admission.kind,
                                    admission.context));
  }
  return Decode(object, admission.kind, admission.object, unknown_fields);
}

Value FailingOperation(Value object, const Value& patch) {
  for (const Value& operation : patch.items()) {
    const ApiStatusOr<Value> next =
        ApplyJsonPatch(object, Value::Array({operation}));
    if (!next.ok()) return operation;
    // Copies made one at a time would escape the limit on their size.
    if (operation["op"] == "copy") break;
    object = *next;
  }
  return nullptr;
}

std::string WhyPatchFails(const Value& object, const Value& patch) {
  const Value operation = FailingOperation(object, patch);
  if (operation.is_null()) return "the patch does not apply";
  return absl::StrCat(operation["op"].as_string(),
                      " operation does not apply: doc is missing path: ",
                      Quoted(operation["path"].as_string()), ": missing value");
}

}  // namespace reckon
