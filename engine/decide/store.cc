#include "engine/decide/store.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/auth/auth.h"
#include "engine/catalog.h"
#include "engine/decide/options.h"
#include "engine/history/fold.h"
#include "engine/kinds/rewording.h"
#include "model/base/timestamp.h"
#include "model/fields/field_manager.h"
#include "model/object.h"

namespace reckon {
namespace {

std::string GenerateName(const Mutation& mutation) {
  // No vowels, so that no suffix spells a word.
  constexpr absl::string_view kAlphabet = "bcdfghjklmnpqrstvwxz2456789";
  constexpr size_t kSuffixLength = 5;
  constexpr size_t kMaxPrefixLength = 63 - kSuffixLength;
  constexpr int kAttempts = 8;
  const absl::string_view prefix =
      mutation.object["metadata"]["generateName"].as_string().substr(
          0, kMaxPrefixLength);
  std::string name;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    name = std::string(prefix);
    for (size_t i = 0; i < kSuffixLength; ++i)
      name += kAlphabet[mutation.context.random.Below(kAlphabet.size())];
    if (mutation.context.state
            .Get(mutation.kind.KeyOf(NamespaceOf(mutation.object), name))
            .is_null())
      break;
  }
  return name;
}

// Gives a new object what it lacks of a name, a UID and a creation time.
void FillIdentity(Mutation& mutation) {
  Value& object = mutation.object;
  if (UidOf(object).empty())
    object = WithMetadata(object, "uid", NewUid(mutation.context.random));
  if (object["metadata"]["creationTimestamp"].is_null()) {
    object = WithMetadata(object, "creationTimestamp",
                          FormatTimestamp(mutation.context.now));
  }
  if (NameOf(object).empty() && !object["metadata"]["generateName"].empty()) {
    object = WithMetadata(object, "name", GenerateName(mutation));
  }
}

// Kinds whose validation lives outside the core API's take any finalizer.
bool TakesBareFinalizers(const Kind& kind) {
  return kind.is_custom() || kind.group == "apiextensions.k8s.io" ||
         kind.group == "apiregistration.k8s.io" ||
         kind.group == "admissionregistration.k8s.io" ||
         kind.group == "coordination.k8s.io" || kind.group == "policy";
}

void CheckFinalizerDomains(const Mutation& mutation, FieldErrors& errors) {
  const Value& finalizers = FinalizersOf(mutation.object);
  if (finalizers.SameAs(FinalizersOf(mutation.old))) return;
  for (size_t i = 0; i < finalizers.size(); ++i) {
    const absl::string_view name = finalizers.item(i).as_string();
    if (absl::StrContains(name, '/') || name == "kubernetes" ||
        name == kOrphanFinalizer || name == kForegroundFinalizer)
      continue;
    if (!TakesBareFinalizers(mutation.kind)) {
      errors.push_back(
          FieldError::Invalid(FieldPath("metadata.finalizers").Index(i), name,
                              "name is neither a standard finalizer name nor "
                              "is it fully qualified"));
    } else if (mutation.kind.is_custom() && !HasFinalizer(mutation.old, name)) {
      mutation.context.warnings.push_back(absl::StrCat(
          "metadata.finalizers: ", Quoted(name),
          ": prefer a domain-qualified finalizer name ",
          absl::StrContains(name, '.') ? "including a path (/) " : "",
          "to avoid accidental conflicts with other finalizer writers"));
    }
  }
}

ApiStatus Validate(const Mutation& mutation) {
  const Kind& kind = mutation.kind;
  const Value& metadata = mutation.object["metadata"];
  const FieldPath path("metadata");
  const Release release = mutation.context.settings.release;
  const size_t earlier_warnings = mutation.context.warnings.size();
  FieldErrors errors;
  ValidateMetadata(metadata, mutation.old["metadata"], kind.namespaced,
                   kind.rules->traits().name_check, path, errors, release);
  if (!mutation.is_create())
    ValidateMetadataUpdate(metadata, mutation.old["metadata"], path, errors);
  ValidateManagedFields(metadata["managedFields"], "metadata.managedFields",
                        errors);
  CheckFinalizerDomains(mutation, errors);
  const size_t metadata_warnings = mutation.context.warnings.size();
  kind.rules->Validate(mutation, errors);
  // Whatever else a kind allows, its objects must be reachable by a path.
  if (errors.empty() && mutation.is_create())
    ValidateName(NameOf(mutation.object), CheckPathSegment, path.Child("name"),
                 errors);
  if (errors.empty()) return {};
  Reword(release, kind.kind, errors);
  // Only an object that passes is warned about, but for the ratcheted rules of
  // a custom one.
  std::vector<std::string>& warnings = mutation.context.warnings;
  warnings.erase(
      warnings.begin() + earlier_warnings,
      kind.is_custom() ? warnings.begin() + metadata_warnings : warnings.end());
  // Both groups' Events are the core group's inside the server.
  const absl::string_view group =
      GroupVersion::Parse(mutation.object["apiVersion"].as_string()).group;
  return ApiStatus::Invalid(
      {kind.storage == "events" ? "" : group,
       mutation.object["kind"].as_string(), NameOf(mutation.object)},
      errors);
}

ApiStatusOr<Value> Put(Transaction& transaction, const Mutation& mutation) {
  const Kind& kind = mutation.kind;
  RECKON_ASSIGN_OR_RETURN(
      const Value stored,
      kind.rules->ToStored(kind, mutation.object, mutation.context));
  RECKON_ASSIGN_OR_RETURN(
      const Value result,
      transaction.Put(
          kind.KeyOf(NamespaceOf(mutation.object), NameOf(mutation.object)),
          stored));
  return kind.Serve(result, mutation.context);
}

ApiStatus CheckNameFree(const Mutation& mutation) {
  const absl::string_view name = NameOf(mutation.object);
  const Value& existing = mutation.context.state.Get(
      mutation.kind.KeyOf(NamespaceOf(mutation.object), name));
  if (existing.is_null()) return {};
  const ApiStatus taken =
      ApiStatus::AlreadyExists(mutation.kind.AsResource(name));
  if (!IsDeleting(existing)) return taken;
  return {taken.code(), taken.reason(),
          absl::StrCat("object is being deleted: ", taken.message()),
          taken.details()};
}

ApiStatus CheckVersion(const Mutation& mutation) {
  const Value& sent = mutation.object["metadata"]["resourceVersion"];
  if (sent.SameAs(mutation.old["metadata"]["resourceVersion"])) return {};
  const absl::StatusOr<uint64_t> version =
      ParseResourceVersion(sent.as_string());
  if (!version.ok()) return ApiStatus::Unclassified(version.status().message());
  const Subject subject = mutation.kind.AsResource(NameOf(mutation.old));
  if (*version == 0) {
    if (mutation.kind.rules->traits().unconditional_update) return {};
    return ApiStatus::Invalid(
        subject, {FieldError::Invalid("metadata.resourceVersion", 0,
                                      "must be specified for an update")});
  }
  if (*version == ResourceVersionOf(mutation.old)) return {};
  return ApiStatus::Conflict(subject,
                             "the object has been modified; please apply your "
                             "changes to the latest version and try again");
}

// What an update cannot change, and what it keeps by leaving it out.
Value WithServerMetadata(const Value& object, const Value& old) {
  Value metadata = object["metadata"];
  const Value& before = old["metadata"];
  const auto keep = [&](absl::string_view field) {
    if (const Value& kept = before[field];
        kept.is_null() || !kept.SameAs(metadata[field]))
      metadata = metadata.WithPathOrWithout({field}, kept);
  };
  keep("creationTimestamp");
  keep("generation");
  keep("resourceVersion");
  if (IsDeleting(old)) keep("deletionTimestamp");
  if (!metadata.Has("deletionGracePeriodSeconds"))
    keep("deletionGracePeriodSeconds");
  if (!metadata.Has("uid")) keep("uid");
  return object.With("metadata", metadata.Without("selfLink"));
}

ApiStatus SeedNamespaceIfMissing(Transaction& transaction,
                                 absl::string_view name) {
  if (!transaction.context()
           .state.Get({"namespaces", "", std::string(name)})
           .is_null())
    return {};
  const Value ns = Value::Object({{"apiVersion", "v1"}, {"kind", "Namespace"}});
  return StoreSeed(transaction, WithMetadata(ns, "name", name)).status();
}

}  // namespace

ApiStatusOr<Value> StoreNew(Transaction& transaction, Mutation mutation,
                            FinalCheck check) {
  RECKON_RETURN_IF_ERROR(CheckEscalation(mutation));
  FillIdentity(mutation);
  RECKON_RETURN_IF_ERROR(mutation.kind.rules->Prepare(mutation));
  RECKON_RETURN_IF_ERROR(Validate(mutation));
  RECKON_RETURN_IF_ERROR(check(mutation.object));
  if (ResourceVersionOf(mutation.object) != 0 && !transaction.dry_run()) {
    return ApiStatus::Unclassified(
        "resourceVersion should not be set on objects to be created");
  }
  RECKON_RETURN_IF_ERROR(CheckNameFree(mutation));
  return Put(transaction, mutation);
}

ApiStatusOr<Value> StoreUpdate(Transaction& transaction, Mutation mutation,
                               FinalCheck check) {
  RECKON_RETURN_IF_ERROR(CheckEscalation(mutation));
  RECKON_RETURN_IF_ERROR(CheckVersion(mutation));
  mutation.object = WithServerMetadata(mutation.object, mutation.old);
  RECKON_RETURN_IF_ERROR(mutation.kind.rules->Prepare(mutation));
  RECKON_RETURN_IF_ERROR(Validate(mutation));
  mutation.object = KeepManagerTimesIfUnchanged(mutation.old, mutation.object);
  RECKON_RETURN_IF_ERROR(check(mutation.object));
  return Put(transaction, mutation);
}

ApiStatusOr<Value> StoreSeed(Transaction& transaction, const Value& object) {
  Context& context = transaction.context();
  const absl::string_view api_version = object["apiVersion"].as_string();
  const std::string label =
      absl::StrCat(object["kind"].as_string(), " ", Quoted(NameOf(object)));
  const Kind* kind =
      context.catalog.FindKind(api_version, object["kind"].as_string());
  if (kind == nullptr || !kind->Allows(Verb::kWatch)) {
    return ApiStatus::BadRequest(
        absl::StrCat(label, " cannot be seeded: version ", Quoted(api_version),
                     " stores no such kind"));
  }
  std::vector<std::string> unknown;
  const absl::StatusOr<Value> given =
      kind->rules->Decode(*kind, object, nullptr, &unknown);
  if (!given.ok())
    return ApiStatus::BadRequest(
        absl::StrCat(label, " cannot be seeded: ", given.status().message()));
  if (!unknown.empty()) {
    return ApiStatus::BadRequest(absl::StrCat(
        label, " cannot be seeded: unknown field ", Quoted(unknown[0])));
  }

  Mutation mutation{*kind, "", *given, nullptr, context};
  const ObjectKey key =
      kind->KeyOf(NamespaceOf(*given).empty() ? "default" : NamespaceOf(*given),
                  NameOf(*given));
  if (IsDeleting(*given) && !HasFinalizers(key, *given)) {
    return ApiStatus::BadRequest(
        absl::StrCat(label,
                     " cannot be seeded with a deletionTimestamp and no "
                     "finalizers: it would be gone already"));
  }
  mutation.object = WithMetadata(mutation.object, "namespace",
                                 key.ns.empty() ? Value() : key.ns);
  FillIdentity(mutation);
  RECKON_RETURN_IF_ERROR(CheckNameFree(mutation));
  RECKON_RETURN_IF_ERROR(kind->rules->Prepare(mutation));
  RECKON_RETURN_IF_ERROR(Validate(mutation));

  if (!object["status"].empty())
    mutation.object =
        mutation.object.WithPathOrWithout({"status"}, (*given)["status"]);
  if (GenerationOf(*given) > 0)
    mutation.object =
        WithMetadata(mutation.object, "generation", GenerationOf(*given));
  if (kind->namespaced)
    RECKON_RETURN_IF_ERROR(SeedNamespaceIfMissing(transaction, key.ns));
  return Put(transaction, mutation);
}

}  // namespace reckon
