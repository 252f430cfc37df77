#include "model/object.h"

#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace reckon {
namespace {

const Value& FirstWith(const Value& list, absl::string_view key,
                       const Value& wanted) {
  size_t index = 0;
  while (index < list.items().size() && list.item(index)[key] != wanted) {
    ++index;
  }
  return list.item(index);
}

}  // namespace

absl::string_view NameOf(const Value& object) {
  return object["metadata"]["name"].as_string();
}

absl::string_view NamespaceOf(const Value& object) {
  return object["metadata"]["namespace"].as_string();
}

absl::string_view UidOf(const Value& object) {
  return object["metadata"]["uid"].as_string();
}

uint64_t ResourceVersionOf(const Value& object) {
  uint64_t version = 0;
  return absl::SimpleAtoi(object["metadata"]["resourceVersion"].as_string(),
                          &version)
             ? version
             : 0;
}

int64_t GenerationOf(const Value& object) {
  return object["metadata"]["generation"].as_int();
}

const Value& LabelsOf(const Value& object) {
  return object["metadata"]["labels"];
}

const Value& AnnotationsOf(const Value& object) {
  return object["metadata"]["annotations"];
}

const Value& FinalizersOf(const Value& object) {
  return object["metadata"]["finalizers"];
}

const Value& OwnerReferencesOf(const Value& object) {
  return object["metadata"]["ownerReferences"];
}

const Value& ControllerOf(const Value& object) {
  return FirstWith(OwnerReferencesOf(object), "controller", true);
}

const Value& ConditionOf(const Value& object, absl::string_view type) {
  return FirstWith(object["status"]["conditions"], "type", type);
}

bool ConditionHolds(const Value& object, absl::string_view type) {
  return ConditionOf(object, type)["status"].as_string() == "True";
}

bool HasEnded(const Value& pod) {
  const absl::string_view phase = pod["status"]["phase"].as_string();
  return phase == "Succeeded" || phase == "Failed";
}

Value ControllerReference(const Value& owner) {
  return Value::Object({{"apiVersion", owner["apiVersion"]},
                        {"blockOwnerDeletion", true},
                        {"controller", true},
                        {"kind", owner["kind"]},
                        {"name", NameOf(owner)},
                        {"uid", UidOf(owner)}});
}

bool IsDeleting(const Value& object) {
  return !object["metadata"]["deletionTimestamp"].is_null();
}

bool HasFinalizer(const Value& object, absl::string_view finalizer) {
  for (const Value& item : FinalizersOf(object).items()) {
    if (item.as_string() == finalizer) return true;
  }
  return false;
}

Value WithMetadata(const Value& object, absl::string_view field, Value value) {
  return object.WithPathOrWithout({"metadata", field}, std::move(value));
}

Value WithLabel(const Value& object, absl::string_view key, Value value) {
  return object.WithPathOrWithout({"metadata", "labels", key},
                                  std::move(value));
}

Value WithAnnotation(const Value& object, absl::string_view key, Value value) {
  return object.WithPathOrWithout({"metadata", "annotations", key},
                                  std::move(value));
}

Value WithFinalizer(const Value& object, absl::string_view finalizer) {
  if (HasFinalizer(object, finalizer)) return object;
  return WithMetadata(object, "finalizers",
                      FinalizersOf(object).WithAppended(finalizer));
}

Value WithoutFinalizer(const Value& object, absl::string_view finalizer) {
  if (!HasFinalizer(object, finalizer)) return object;
  std::vector<Value> kept;
  for (const Value& item : FinalizersOf(object).items()) {
    if (item.as_string() != finalizer) kept.push_back(item);
  }
  return WithMetadata(object, "finalizers",
                      kept.empty() ? Value() : Value::Array(std::move(kept)));
}

GroupVersion GroupVersion::Parse(absl::string_view api_version) {
  const size_t slash = api_version.find('/');
  if (slash == api_version.npos) return {"", api_version};
  return {api_version.substr(0, slash), api_version.substr(slash + 1)};
}

std::string GroupVersion::ToString() const {
  return absl::StrCat(group, group.empty() ? "" : "/", version);
}

}  // namespace reckon
