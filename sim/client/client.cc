#include "sim/client/client.h"

#include "absl/strings/str_cat.h"
#include "engine/catalog.h"
#include "model/object.h"
#include "model/patch/merge_patch.h"

namespace reckon::sim {
namespace {

void SetPath(const Kind& kind, const NamespacedName& name, Request& request) {
  request.group = kind.group;
  request.version = kind.version;
  request.resource = kind.plural;
  request.ns = kind.namespaced ? name.ns : "";
  request.name = request.verb == Verb::kCreate ? "" : name.name;
}

Request Selecting(Verb verb, const ListOptions& options) {
  return {.verb = verb,
          .options = {.label_selector = options.labels,
                      .field_selector = options.fields}};
}

Request Patching(const Patch& patch, absl::string_view subresource) {
  return {.verb = Verb::kPatch,
          .subresource = std::string(subresource),
          .body = patch.body,
          .patch_type = patch.type};
}

Request Applying(const Value& object, const ApplyOptions& options,
                 absl::string_view subresource) {
  Request request = Patching({PatchType::kApply, object}, subresource);
  request.options.field_manager = options.field_manager;
  request.options.force = options.force;
  return request;
}

// Whether a merge patch sets anything besides its precondition.
bool HasContent(const Value& patch) {
  const Value rest = patch.WithoutPath({"metadata", "resourceVersion"});
  return !(rest["metadata"] == Value::Object() ? rest.Without("metadata")
                                               : rest)
              .empty();
}

}  // namespace

Request RequestFor(const Kind& kind, Verb verb, const NamespacedName& name) {
  Request request = {.verb = verb};
  SetPath(kind, name, request);
  return request;
}

ApiStatus NoKindMatch(const Type& type) {
  return {400, "NoKindMatch",
          absl::StrCat("no matches for kind \"", type.kind, "\" in version \"",
                       type.api_version, "\"")};
}

Patch Patch::MergeFrom(const Value& before, const Value& after) {
  return Merge(CreateMergePatch(before, after));
}

Patch Patch::LockedMergeFrom(const Value& before, const Value& after) {
  return Merge(WithMetadata(CreateMergePatch(before, after), "resourceVersion",
                            before["metadata"]["resourceVersion"]));
}

ApiStatusOr<Value> Client::Call(const Type& type, const NamespacedName& name,
                                Request request) const {
  const std::shared_ptr<const Catalog> catalog = connection_->Discover();
  const Kind* kind = catalog->FindKind(type.api_version, type.kind);
  if (kind == nullptr) return NoKindMatch(type);
  const Verb verb = request.verb;
  if (name.name.empty() && verb != Verb::kList && verb != Verb::kCreate &&
      verb != Verb::kDeleteCollection) {
    return ApiStatus::BadRequest("resource name may not be empty");
  }
  if (kind->namespaced && name.ns.empty() && verb != Verb::kList) {
    return ApiStatus::BadRequest(absl::StrCat(
        "a namespace is required for ", type.kind, " \"", name.name, "\""));
  }
  SetPath(*kind, name, request);
  const Response response =
      !live_ && (verb == Verb::kGet || verb == Verb::kList)
          ? connection_->ReadCached(*kind, std::move(request))
          : connection_->Send(std::move(request));
  if (!response.ok()) return response.status();
  return response.body;
}

ApiStatus Client::Write(Value& object, Request request) const {
  RECKON_ASSIGN_OR_RETURN(
      object,
      Call(Type::Of(object), NamespacedName::Of(object), std::move(request)));
  return {};
}

ApiStatusOr<Value> Client::Get(const Type& type,
                               const NamespacedName& name) const {
  return Call(type, name, {.verb = Verb::kGet});
}

ApiStatusOr<std::vector<Value>> Client::List(const Type& type,
                                             const ListOptions& options) const {
  RECKON_ASSIGN_OR_RETURN(
      const Value list,
      Call(type, {.ns = options.ns}, Selecting(Verb::kList, options)));
  const absl::Span<const Value> items = list["items"].items();
  return std::vector<Value>(items.begin(), items.end());
}

Client Client::Live() const {
  Client live = *this;
  live.live_ = true;
  return live;
}

ApiStatus Client::Create(Value& object) const {
  return Write(object, {.verb = Verb::kCreate, .body = object});
}

ApiStatus Client::Update(Value& object) const {
  return Write(object, {.verb = Verb::kUpdate, .body = object});
}

ApiStatus Client::UpdateStatus(Value& object) const {
  return Write(
      object, {.verb = Verb::kUpdate, .subresource = "status", .body = object});
}

ApiStatus Client::Patch(Value& object, const sim::Patch& patch) const {
  return Write(object, Patching(patch, ""));
}

ApiStatus Client::PatchStatus(Value& object, const sim::Patch& patch) const {
  return Write(object, Patching(patch, "status"));
}

ApiStatus Client::PatchWithStatus(Value& object,
                                  const Value& merge_patch) const {
  if (!merge_patch.is_object()) {
    return ApiStatus::BadRequest("a merge patch must be an object");
  }
  RECKON_ASSIGN_OR_RETURN(const bool separate,
                          HasStatusSubresource(Type::Of(object)));
  const Value rest = separate ? merge_patch.Without("status") : merge_patch;
  Value lock = merge_patch["metadata"]["resourceVersion"];
  Value patched = object;
  if (HasContent(rest)) {
    RECKON_RETURN_IF_ERROR(Patch(patched, sim::Patch::Merge(rest)));
    // The precondition moves on with our own write.
    if (!lock.is_null()) lock = patched["metadata"]["resourceVersion"];
  }
  const Value* status = merge_patch.Find("status");
  if (separate && status != nullptr && *status != Value::Object()) {
    Value body = Value::Object({{"status", *status}});
    if (!lock.is_null()) body = WithMetadata(body, "resourceVersion", lock);
    const ApiStatus sent = PatchStatus(patched, sim::Patch::Merge(body));
    // Removing the last finalizer leaves no object to take the status.
    const bool removed = HasContent(rest) && IsDeleting(patched);
    RECKON_RETURN_IF_ERROR(removed ? IgnoreNotFound(sent) : sent);
  }
  object = patched;
  return {};
}

ApiStatus Client::Apply(Value& object, const ApplyOptions& options) const {
  return Write(object, Applying(object, options, ""));
}

ApiStatus Client::ApplyStatus(Value& object,
                              const ApplyOptions& options) const {
  return Write(object, Applying(object, options, "status"));
}

ApiStatus Client::Delete(const Value& object,
                         const DeleteOptions& options) const {
  Value body;
  if (!options.propagation.empty()) {
    body = body.With("propagationPolicy", options.propagation);
  }
  if (options.same_uid) {
    body = body.WithPath({"preconditions", "uid"}, UidOf(object));
  }
  if (options.same_version) {
    body = body.WithPath({"preconditions", "resourceVersion"},
                         object["metadata"]["resourceVersion"]);
  }
  return Call(Type::Of(object), NamespacedName::Of(object),
              {.verb = Verb::kDelete, .body = body})
      .status();
}

ApiStatus Client::DeleteAllOf(const Type& type,
                              const ListOptions& options) const {
  return Call(type, {.ns = options.ns},
              Selecting(Verb::kDeleteCollection, options))
      .status();
}

ApiStatusOr<bool> Client::HasStatusSubresource(const Type& type) const {
  const std::shared_ptr<const Catalog> catalog = connection_->Discover();
  const Kind* kind = catalog->FindKind(type.api_version, type.kind);
  if (kind == nullptr) return NoKindMatch(type);
  return kind->FindSubresource("status") != nullptr;
}

}  // namespace reckon::sim
