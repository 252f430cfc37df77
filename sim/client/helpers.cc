#include "sim/client/helpers.h"

#include <vector>

#include "model/meta/condition.h"
#include "model/object.h"
#include "model/patch/merge_patch.h"

namespace reckon::sim {
namespace {

struct Intent {
  Value current;  // Null if there is no such object.
  Value wanted;
};

ApiStatusOr<Intent> ReadAndMutate(const Client& client, const Value& object,
                                  Mutate mutate) {
  const NamespacedName name = NamespacedName::Of(object);
  const ApiStatusOr<Value> current = client.Get(Type::Of(object), name);
  RECKON_RETURN_IF_ERROR(IgnoreNotFound(current.status()));
  const Value& base = current.ok() ? *current : object;
  const Value wanted = mutate(base);
  if (NamespacedName::Of(wanted) != NamespacedName::Of(base)) {
    return ApiStatus::BadRequest(
        "the mutate function may not change the name or the namespace");
  }
  return Intent{current.ok() ? *current : Value(), wanted};
}

ApiStatusOr<Operation> CreateWithStatus(const Client& client, Value& object) {
  const Value status = object["status"];
  RECKON_ASSIGN_OR_RETURN(const bool separate,
                          client.HasStatusSubresource(Type::Of(object)));
  if (separate) object = object.Without("status");
  RECKON_RETURN_IF_ERROR(client.Create(object));
  if (status.empty()) return Operation::kCreated;
  if (separate &&
      ApplyMergePatch(object["status"], status) != object["status"]) {
    RECKON_RETURN_IF_ERROR(client.PatchStatus(
        object, Patch::Merge(Value::Object({{"status", status}}))));
  }
  return Operation::kCreatedWithStatus;
}

// Replaces the item of `list` that has the same `key` as `item`, or appends it.
Value Upsert(const Value& list, absl::string_view key, const Value& item) {
  for (size_t index = 0; index < list.size(); ++index) {
    if (list.item(index)[key] == item[key]) return list.WithItem(index, item);
  }
  return list.WithAppended(item);
}

}  // namespace

ApiStatusOr<Operation> CreateOrPatch(const Client& client, Value& object,
                                     Mutate mutate) {
  RECKON_ASSIGN_OR_RETURN(Intent intent, ReadAndMutate(client, object, mutate));
  if (intent.current.is_null()) {
    ApiStatusOr<Operation> created = CreateWithStatus(client, intent.wanted);
    if (created.ok()) object = intent.wanted;
    return created;
  }
  const Value patch = CreateMergePatch(intent.current, intent.wanted);
  RECKON_RETURN_IF_ERROR(client.PatchWithStatus(intent.current, patch));
  object = intent.current;
  const bool status = patch.Has("status") && patch["status"] != Value::Object();
  if (patch.Without("status").empty()) {
    return status ? Operation::kStatusOnly : Operation::kUnchanged;
  }
  return status ? Operation::kUpdatedWithStatus : Operation::kUpdated;
}

ApiStatusOr<Operation> CreateOrUpdate(const Client& client, Value& object,
                                      Mutate mutate) {
  RECKON_ASSIGN_OR_RETURN(Intent intent, ReadAndMutate(client, object, mutate));
  Operation operation = Operation::kUnchanged;
  if (intent.current.is_null()) {
    RECKON_RETURN_IF_ERROR(client.Create(intent.wanted));
    operation = Operation::kCreated;
  } else if (intent.wanted != intent.current) {
    RECKON_RETURN_IF_ERROR(client.Update(intent.wanted));
    operation = Operation::kUpdated;
  }
  object = intent.wanted;
  return operation;
}

Value WithController(const Value& object, const Value& owner) {
  std::vector<Value> others;
  for (const Value& reference : OwnerReferencesOf(object).items()) {
    if (!reference["controller"].as_bool() ||
        reference["uid"] == UidOf(owner)) {
      others.push_back(reference);
    }
  }
  return WithMetadata(object, "ownerReferences",
                      Upsert(Value::Array(std::move(others)), "uid",
                             ControllerReference(owner)));
}

bool IsControlledBy(const Value& object, const Value& owner) {
  return ControllerOf(object)["uid"] == UidOf(owner);
}

Value WithCondition(const Value& object, const Condition& condition,
                    absl::Time now) {
  return WithConditionEntry(
      object,
      Value::Object({{"type", condition.type},
                     {"status", condition.status ? "True" : "False"},
                     {"reason", condition.reason},
                     {"message", condition.message},
                     {"observedGeneration", GenerationOf(object)}}),
      now);
}

}  // namespace reckon::sim
