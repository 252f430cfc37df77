#include "engine/decide/write.h"

#include "absl/strings/str_cat.h"
#include "engine/actor_parts.h"
#include "engine/admission/admission.h"
#include "engine/auth/auth.h"
#include "engine/catalog.h"
#include "engine/decide/decode.h"
#include "engine/decide/options.h"
#include "engine/decide/scale.h"
#include "engine/decide/store.h"
#include "model/base/go_format.h"
#include "model/fields/field_manager.h"
#include "model/object.h"
#include "model/patch/json_patch.h"
#include "model/patch/merge_patch.h"
#include "model/patch/strategic_patch.h"

namespace reckon {
namespace {

// What only the server sets on a new object. Before Kubernetes 1.35, an update
// or an apply that creates keeps the marks of deletion that it was sent.
Value WithoutSystemFields(Value object, const Context& context) {
  for (absl::string_view field : {"creationTimestamp", "selfLink", "uid"})
    object = WithMetadata(object, field, nullptr);
  if (context.request.verb != Verb::kCreate &&
      !context.settings.release.Since(35))
    return object;
  object = WithMetadata(object, "deletionGracePeriodSeconds", nullptr);
  return WithMetadata(object, "deletionTimestamp", nullptr);
}

// An apply strips the defaults from an atomic field, and decoding puts them
// back. Sharing a part that has come out equal spares the later stages.
Value WithEqualPartsOf(const Value& live, Value object) {
  for (const Member& part : live.members()) {
    if (part.value.is_object() && part.value == object[part.key()])
      object = object.With(part.key(), part.value);
  }
  return object;
}

// Whether the CRD lists the version, served or not.
bool Defines(const Value& definition, absl::string_view api_version) {
  const GroupVersion wanted = GroupVersion::Parse(api_version);
  for (const Value& version : definition["spec"]["versions"].items()) {
    if (version["name"].as_string() == wanted.version)
      return definition["spec"]["group"].as_string() == wanted.group;
  }
  return false;
}

// One write, from the request's body to storage.
class Writer {
 public:
  Writer(Transaction& transaction, const Kind& kind)
      : transaction_(transaction),
        context_(transaction.context()),
        request_(context_.request),
        kind_(kind),
        is_scale_(request_.subresource == "scale"),
        body_kind_(is_scale_ ? BodyKind(kind, "scale") : kind) {}

  ApiStatusOr<Response> Create() {
    RECKON_ASSIGN_OR_RETURN(Value object, DecodeBody(transaction_, kind_));
    RECKON_ASSIGN_OR_RETURN(object,
                            WithRequestNamespace(object, kind_, request_));
    object =
        WithoutSystemFields(WithDistinctOwners(object, context_), context_);
    NoteDroppedHalf(request_.body, object);
    return AdmitAndCreate(Tracked(request_.body, object));
  }

  ApiStatusOr<Response> Update() {
    RECKON_ASSIGN_OR_RETURN(Value object, DecodeBody(transaction_, body_kind_));
    RECKON_ASSIGN_OR_RETURN(object, Addressed(object));
    RECKON_RETURN_IF_ERROR(Load(kind_.rules->traits().create_on_update));
    if (!UidOf(object).empty() && UidOf(object) != UidOf(parent_))
      return UidMismatch(object);
    NoteDroppedHalf(request_.body, object);
    return Finish(Tracked(request_.body, WithDistinctOwners(object, context_)));
  }

  ApiStatusOr<Response> Patch() {
    const bool apply = request_.patch_type == PatchType::kApply;
    if (request_.patch_type == PatchType::kStrategic && kind_.is_custom()) {
      return ApiStatus(
          415, "UnsupportedMediaType",
          "the body of the request was in an unknown format - accepted media "
          "types include: application/json-patch+json, "
          "application/merge-patch+json, application/apply-patch+yaml");
    }
    RECKON_RETURN_IF_ERROR(Load(/*may_create=*/apply));
    RECKON_ASSIGN_OR_RETURN(const Value patched, ApplyPatch());
    RECKON_ASSIGN_OR_RETURN(
        Value object, DecodePatched(transaction_, body_kind_, patched, live_));
    if (live_.is_null() && !UidOf(object).empty()) {
      return ApiStatus::Conflict(
          kind_.AsResource(request_.name),
          absl::StrCat("uid mismatch: the provided object specified uid ",
                       UidOf(object), ", and no existing object was found"));
    }
    NoteDroppedHalf(patched, object);
    object = apply ? WithEqualPartsOf(live_, object) : Tracked(patched, object);
    RECKON_ASSIGN_OR_RETURN(object, Addressed(object));
    return Finish(object);
  }

 private:
  Release release() const { return context_.settings.release; }

  ApiStatusOr<Value> Addressed(const Value& object) const {
    RECKON_ASSIGN_OR_RETURN(Value placed,
                            WithRequestNamespace(object, kind_, request_));
    RECKON_RETURN_IF_ERROR(CheckRequestName(placed, request_));
    return placed;
  }

  // Sets parent_ and live_, which stay null if the write is to create.
  ApiStatus Load(bool may_create) {
    const Value stored =
        context_.state.Get(kind_.KeyOf(request_.ns, request_.name));
    if (stored.is_null()) {
      return may_create && request_.subresource.empty()
                 ? ApiStatus()
                 : ApiStatus::NotFound(kind_.AsResource(request_.name));
    }
    RECKON_ASSIGN_OR_RETURN(parent_, kind_.Serve(stored, context_));
    RECKON_ASSIGN_OR_RETURN(
        live_, is_scale_ ? EditableScaleOf(kind_, parent_) : parent_);
    return {};
  }

  ApiStatusOr<Value> ApplyPatch() {
    const Value& patch = request_.body;
    switch (request_.patch_type) {
      case PatchType::kJson:
        return ApplyJsonPatch(live_, patch);
      case PatchType::kApply:
        if (is_scale_ && kind_.is_custom()) return ApplyToCustomScale();
        return ApplyConfiguration();
      case PatchType::kStrategic:
        return ApplyStrategicPatch(live_, patch, *body_kind_.schema);
      case PatchType::kMerge:
        break;
    }
    if (patch.is_object()) return ApplyMergePatch(live_, patch);
    if (patch.is_null()) return ApiStatus::BadRequest("Invalid JSON Patch");
    return ApiStatus::BadRequest(absl::StrCat(
        "error decoding patch: json: cannot unmarshal ", GoJsonTypeName(patch),
        " into Go value of type map[string]interface {}"));
  }

  ApiStatusOr<Value> ApplyConfiguration() {
    return Apply(Ownership(), live_, request_.body,
                 request_.options.force.value_or(false));
  }

  // The real server cannot convert a Scale that it has made for a custom kind.
  // An apply can only find conflicts there, or share what is already owned.
  ApiStatusOr<Value> ApplyToCustomScale() {
    const auto unconvertible = [](absl::string_view what,
                                  absl::string_view place) {
      return ApiStatus::Unclassified(absl::StrCat(
          what, " object (", place,
          "; autoscaling/v1, Kind=Scale) to proper version: request to "
          "convert CR to an invalid group/version: autoscaling/v1"));
    };
    ApiStatusOr<Value> applied = ApplyConfiguration();
    if (applied.status().code() == 400) return applied;
    if (!live_["metadata"].Has("managedFields")) {
      return unconvertible(
          "failed to create manager for existing fields: failed to convert "
          "live",
          "/");
    }
    if (!applied.ok() ||
        WithMetadata(*applied, "managedFields",
                     live_["metadata"]["managedFields"]) == live_) {
      return applied;
    }
    return unconvertible(
        "failed to convert new",
        absl::StrCat(NamespaceOf(request_.body), "/", NameOf(request_.body)));
  }

  // To field ownership, a list that was sent empty differs from the null that
  // it is stored as.
  static Value WithEmptyLists(const Value& sent, const Value& decoded) {
    Value seen = decoded;
    for (const Member& member : decoded.members()) {
      const Value& given = sent[member.key()];
      if (member.value.is_null() && given.is_array()) {
        seen = seen.With(member.key(), Value::Array());
      } else if (given.is_object() && !given.SameAs(member.value)) {
        seen = seen.With(member.key(), WithEmptyLists(given, member.value));
      }
    }
    return seen;
  }

  Value Tracked(const Value& sent, const Value& decoded) {
    const Value seen = WithEmptyLists(sent, decoded);
    const Value tracked = TrackUpdate(Ownership(), live_, seen);
    return seen.SameAs(decoded) ? tracked
                                : decoded.With("metadata", tracked["metadata"]);
  }

  ManagedWrite Ownership() {
    const KindRules::Traits& traits = body_kind_.rules->traits();
    if (request_.subresource.empty()) {
      ignored_fields_ = traits.ignored_fields;
      if (kind_.FindSubresource("status") != nullptr)
        ignored_fields_.push_back("status");
    } else if (request_.subresource == "status" ||
               request_.subresource == "approval") {
      ignored_fields_ = traits.ignored_subresource_fields;
      // Earlier releases let it own metadata, which it never stores.
      if (kind_.is_custom() && release().Since(35))
        ignored_fields_.push_back("metadata");
    } else if (!is_scale_) {
      // The others write a part of the spec.
      ignored_fields_ = {"status"};
    }
    const std::string& manager = request_.options.field_manager;
    ManagedWrite write{
        .manager =
            manager.empty()
                ? WithoutPart(request_.caller.actor).substr(0, kMaxManagerBytes)
                : manager,
        .subresource = request_.subresource,
        .api_version = body_kind_.api_version,
        .now = context_.now,
        .schema = body_kind_.schema,
        .blank = body_kind_.blank,
        .ignored_fields = ignored_fields_,
        .ignores_in_every_version =
            request_.subresource == "status" && release().Since(35),
        .schema_is_newer =
            kind_.is_custom() &&
            ResourceVersionOf(kind_.definition) > ResourceVersionOf(parent_),
        .keeps_owners_on_failure = release().Since(35)};
    if (!is_scale_) {
      write.convert = [this](const Value& object,
                             absl::string_view api_version) {
        return Convert(object, api_version);
      };
    }
    return write;
  }

  ApiStatusOr<VersionedObject> Convert(const Value& object,
                                       absl::string_view api_version) {
    const Kind* from =
        context_.catalog.FindKind(object["apiVersion"].as_string(), kind_.kind);
    const Kind* to = context_.catalog.FindKind(api_version, kind_.kind);
    if (to == nullptr && kind_.is_custom() &&
        !Defines(kind_.definition, api_version)) {
      return ApiStatus::Unclassified(absl::StrCat(
          "request to convert CR to an invalid group/version: ", api_version));
    }
    if (to == nullptr || to->group != kind_.group)
      return VersionedObject{object, nullptr};
    if (from == nullptr) from = &kind_;
    if (from == to) return VersionedObject{object, to->schema};
    if (kind_.is_custom() &&
        !kind_.definition["spec"]["conversion"].Has("webhook")) {
      return VersionedObject{object.With("apiVersion", api_version),
                             to->schema};
    }
    RECKON_ASSIGN_OR_RETURN(const Value stored,
                            from->rules->ToStored(*from, object, context_));
    RECKON_ASSIGN_OR_RETURN(Value converted, to->Serve(stored, context_));
    return VersionedObject{std::move(converted), to->schema};
  }

  // Notes a status sent to the object, or a spec sent to /status.
  void NoteDroppedHalf(const Value& sent, const Value& decoded) {
    if (kind_.FindSubresource("status") == nullptr ||
        (!request_.subresource.empty() && request_.subresource != "status"))
      return;
    const absl::string_view half =
        request_.subresource.empty() ? "status" : "spec";
    const Value& kept = (live_.is_null() ? kind_.blank : live_)[half];
    if (!sent[half].empty() && sent[half] != kept && decoded[half] != kept)
      transaction_.NoteDropped(half);
  }

  ApiStatus UidMismatch(const Value& object) const {
    const absl::string_view group =
        kind_.is_custom() ? kind_.group : absl::string_view();
    return ApiStatus::Conflict(
        kind_.AsResource(request_.name),
        absl::StrCat("StorageError: invalid object, Code: 4, Key: ",
                     transaction_.dry_run() ? "/" : "/registry/", group,
                     group.empty() ? "" : "/", kind_.plural, "/",
                     State::PlaceOf(request_.ns, request_.name),
                     ", ResourceVersion: 0, AdditionalErrorMsg: Precondition "
                     "failed: UID in precondition: ",
                     UidOf(object), ", UID in object meta: ", UidOf(parent_)));
  }

  Admission AdmissionOf(const Value& object) const {
    return {.operation = live_.is_null() ? Admission::Operation::kCreate
                                         : Admission::Operation::kUpdate,
            .kind = kind_,
            .subresource = request_.subresource,
            .ns = request_.ns,
            .name = request_.name.empty() ? NameOf(object) : request_.name,
            .object = object,
            .old = live_,
            .dry_run = transaction_.dry_run(),
            .context = context_};
  }

  ApiStatusOr<Value> AdmitMutating(const Value& object) {
    Admission admission = AdmissionOf(object);
    RECKON_RETURN_IF_ERROR(reckon::AdmitMutating(admission));
    return WithRequestNamespace(WithDistinctOwners(admission.object, context_,
                                                   /*after_admission=*/true),
                                kind_, request_);
  }

  // As on the real server, a quota stays charged if the write then fails.
  ApiStatus AdmitAndCharge(const Value& object) {
    const Admission admission = AdmissionOf(object);
    RECKON_RETURN_IF_ERROR(AdmitValidating(admission));
    RECKON_ASSIGN_OR_RETURN(const std::vector<Value> quotas,
                            ChargeQuotas(admission));
    for (const Value& quota : quotas) {
      const Kind& kind = *context_.catalog.FindStorage("resourcequotas");
      const ObjectKey key = kind.KeyOf(request_.ns, NameOf(quota));
      RECKON_RETURN_IF_ERROR(transaction_.PutStatusAsServer(
          key, TrackUpdate({.manager = kServerActor,
                            .subresource = "status",
                            .api_version = kind.api_version,
                            .now = context_.now,
                            .schema = kind.schema},
                           context_.state.Get(key), quota)));
    }
    return {};
  }

  ApiStatusOr<Response> AdmitAndCreate(const Value& object) {
    if (ConditionHolds(kind_.definition, "Terminating") ||
        (IsDeleting(kind_.definition) && release().Since(35))) {
      return ApiStatus::Forbidden(
          kind_.AsResource(NameOf(object)),
          "create not allowed while custom resource definition is terminating");
    }
    RECKON_ASSIGN_OR_RETURN(const Value admitted, AdmitMutating(object));
    RECKON_ASSIGN_OR_RETURN(
        Value created,
        StoreNew(transaction_,
                 {kind_, "", WithoutSystemFields(admitted, context_), nullptr,
                  context_},
                 [this](const Value& last) { return AdmitAndCharge(last); }));
    return Response{.code = 201, .body = std::move(created)};
  }

  // The end of an update or a patch, which creates if there is no object yet.
  ApiStatusOr<Response> Finish(const Value& object) {
    if (live_.is_null()) {
      Request create = request_;
      create.verb = Verb::kCreate;
      RECKON_RETURN_IF_ERROR(Authorize(create, context_));
      // Only storage would clear the version.
      return AdmitAndCreate(
          transaction_.dry_run()
              ? object
              : WithMetadata(object, "resourceVersion", nullptr));
    }
    RECKON_ASSIGN_OR_RETURN(Value admitted, AdmitMutating(object));
    if (!is_scale_) {
      RECKON_ASSIGN_OR_RETURN(
          Value updated,
          StoreUpdate(
              transaction_,
              {kind_, request_.subresource, admitted, live_, context_},
              [this](const Value& last) { return AdmitAndCharge(last); }));
      return Response{.body = std::move(updated)};
    }
    RECKON_ASSIGN_OR_RETURN(const Value scaled,
                            WithScale(kind_, parent_, admitted));
    RECKON_ASSIGN_OR_RETURN(
        const Value updated,
        StoreUpdate(transaction_, {kind_, "", scaled, parent_, context_},
                    [&](const Value&) {
                      return AdmitValidating(AdmissionOf(admitted));
                    }));
    RECKON_ASSIGN_OR_RETURN(Value scale, ScaleOf(kind_, updated));
    return Response{.body = std::move(scale)};
  }

  Transaction& transaction_;
  Context& context_;
  const Request& request_;
  const Kind& kind_;
  const bool is_scale_;
  const Kind& body_kind_;
  Value parent_;  // The object as it is served.
  Value live_;    // What the request edits: the object, or its Scale.
  std::vector<std::string> ignored_fields_;
};

}  // namespace

ApiStatusOr<Response> Create(Transaction& transaction, const Kind& kind) {
  return Writer(transaction, kind).Create();
}

ApiStatusOr<Response> Update(Transaction& transaction, const Kind& kind) {
  return Writer(transaction, kind).Update();
}

ApiStatusOr<Response> Patch(Transaction& transaction, const Kind& kind) {
  return Writer(transaction, kind).Patch();
}

}  // namespace reckon
