#include "engine/decide/delete.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/admission/admission.h"
#include "engine/catalog.h"
#include "engine/decide/options.h"
#include "engine/history/fold.h"
#include "model/base/timestamp.h"
#include "model/builtin/round_trip.h"
#include "model/builtin/table.h"
#include "model/meta/propagation.h"
#include "model/object.h"

namespace reckon {
namespace {

// Wraps around as Go's durations do, and so stays within 300 years.
absl::Duration GoSeconds(int64_t seconds) {
  return absl::Nanoseconds(
      static_cast<int64_t>(static_cast<uint64_t>(seconds) * 1'000'000'000));
}

// The deletion of one object.
class Deletion {
 public:
  Deletion(Transaction& transaction, const Kind& kind, const ObjectKey& key,
           const Value& options)
      : transaction_(transaction),
        context_(transaction.context()),
        kind_(kind),
        key_(key),
        options_(options),
        stored_(context_.state.Get(key)) {
    if (!options["dryRun"].empty()) transaction.SetDryRun();
  }

  ApiStatusOr<Response> Run(bool admit) {
    if (stored_.is_null())
      return ApiStatus::NotFound(kind_.AsResource(key_.name));
    RECKON_RETURN_IF_ERROR(CheckPreconditions());
    if (options_["ignoreStoreReadErrorWithClusterBreakingPotential"]
            .as_bool() &&
        kind_.release.Has("AllowUnsafeMalformedObjectDeletion"))
      return ApiStatus::Conflict(
          kind_.AsResource(key_.name),
          absl::StrCat("StorageError: invalid object, Code: 4, Key: /registry/",
                       kind_.plural, "/", State::PlaceOf(key_.ns, key_.name),
                       ", ResourceVersion: 0, AdditionalErrorMsg: ",
                       "unsafe deletion is not allowed because the object is "
                       "decodable from storage"));
    if (admit) RECKON_RETURN_IF_ERROR(Admit());

    // Namespaces and definitions wait for their contents in a way of their own.
    if (!IsDeleting(stored_)) {
      const Value begun = kind_.rules->BeginDeletion(stored_, context_.now);
      if (!begun.SameAs(stored_)) {
        // A definition's first delete takes no notice of the policy.
        return Keep(WithMetadata(
            key_.resource == kDefinitions ? begun : WithPolicyFinalizer(begun),
            "deletionTimestamp", FormatTimestamp(context_.now)));
      }
    } else if (HasFinalizers(key_,
                             WithMetadata(stored_, "finalizers", nullptr))) {
      return Keep(stored_);
    }

    const Value object = WithPolicyFinalizer(stored_);
    const std::optional<int64_t> asked = AskedGracePeriod();
    if (const int64_t running =
            stored_["metadata"]["deletionGracePeriodSeconds"].as_int();
        running > 0) {
      if (!asked.has_value() || *asked >= running) return Keep(stored_);
      return DeleteGracefully(Shortened(object, running, *asked));
    }
    if (const std::optional<int64_t> seconds =
            IsDeleting(stored_) ? std::nullopt
                                : kind_.rules->GracePeriod(stored_, asked)) {
      return DeleteGracefully(
          Marked(object, context_.now + GoSeconds(*seconds), *seconds));
    }
    const Value marked =
        Marked(object, std::min(context_.now, DeletionTime()), 0);
    return IsDueForRemoval(key_, marked) ? Remove(marked, stored_)
                                         : Keep(marked);
  }

 private:
  ApiStatus CheckPreconditions() const {
    RECKON_RETURN_IF_ERROR(
        CheckPrecondition("uid", "UID", "deleted and then recreated"));
    return CheckPrecondition("resourceVersion", "ResourceVersion", "modified");
  }

  ApiStatus CheckPrecondition(absl::string_view field, absl::string_view label,
                              absl::string_view guess) const {
    const Value& wanted = options_["preconditions"][field];
    const Value& actual = stored_["metadata"][field];
    if (wanted.is_null() || wanted == actual) return {};
    if (key_.resource == "namespaces" || key_.resource == kDefinitions) {
      return ApiStatus::Conflict(
          kind_.AsResource(key_.name),
          absl::StrCat("Precondition failed: ", label,
                       " in precondition: ", wanted.as_string(), ", ", label,
                       " in object meta: ", actual.as_string()));
    }
    return ApiStatus::Conflict(
        kind_.AsKind(key_.name),
        absl::StrCat("the ", label, " in the precondition (",
                     wanted.as_string(), ") does not match the ", label,
                     " in record (", actual.as_string(),
                     "). The object might have been ", guess));
  }

  ApiStatus Admit() {
    RECKON_ASSIGN_OR_RETURN(Value served, kind_.Serve(stored_, context_));
    Admission admission{.operation = Admission::Operation::kDelete,
                        .kind = kind_,
                        .ns = key_.ns,
                        .name = key_.name,
                        .old = std::move(served),
                        .delete_options = options_,
                        .dry_run = transaction_.dry_run(),
                        .context = context_};
    RECKON_RETURN_IF_ERROR(AdmitMutating(admission));
    return AdmitValidating(admission);
  }

  std::optional<int64_t> AskedGracePeriod() const {
    const Value& seconds = options_["gracePeriodSeconds"];
    if (seconds.is_null()) return std::nullopt;
    return seconds.as_int() < 0 ? 1 : seconds.as_int();
  }

  absl::Time DeletionTime() const {
    return ParseTimestamp(stored_["metadata"]["deletionTimestamp"].as_string())
        .value_or(absl::InfiniteFuture());
  }

  // The finalizer through which the collector learns the policy; empty for
  // background deletion.
  absl::string_view PolicyFinalizer() const {
    if (!kind_.rules->traits().collectable) return "";
    if (options_["orphanDependents"].is_bool())
      return options_["orphanDependents"].as_bool() ? kOrphanFinalizer : "";
    if (const std::optional<Propagation> policy =
            kPropagationNames.Find(options_["propagationPolicy"].as_string())) {
      return policy == Propagation::kOrphan       ? kOrphanFinalizer
             : policy == Propagation::kForeground ? kForegroundFinalizer
                                                  : "";
    }
    if (HasFinalizer(stored_, kForegroundFinalizer))
      return kForegroundFinalizer;
    return HasFinalizer(stored_, kOrphanFinalizer) ||
                   kind_.rules->traits().orphans_by_default
               ? kOrphanFinalizer
               : "";
  }

  Value WithPolicyFinalizer(Value object) const {
    const absl::string_view wanted = PolicyFinalizer();
    for (absl::string_view finalizer :
         {kOrphanFinalizer, kForegroundFinalizer}) {
      object = finalizer == wanted ? WithFinalizer(object, finalizer)
                                   : WithoutFinalizer(object, finalizer);
    }
    return object;
  }

  Value Marked(Value object, absl::Time deadline, int64_t grace_seconds) const {
    if (!IsDeleting(object) && GenerationOf(object) > 0)
      object = WithMetadata(object, "generation", GenerationOf(object) + 1);
    object =
        WithMetadata(object, "deletionTimestamp", FormatTimestamp(deadline));
    return WithMetadata(object, "deletionGracePeriodSeconds", grace_seconds);
  }

  // A later delete may bring the deadline forward, though not into the past.
  Value Shortened(const Value& object, int64_t running, int64_t asked) const {
    const absl::Time deadline = DeletionTime() - GoSeconds(running - asked);
    if (deadline >= context_.now) return Marked(object, deadline, asked);
    return Marked(object, context_.now, std::min<int64_t>(asked, 1));
  }

  // Watchers see the mark, even where the object goes at once.
  ApiStatusOr<Response> DeleteGracefully(const Value& marked) {
    if (!IsDueForRemoval(key_, marked)) return Keep(marked);
    RECKON_ASSIGN_OR_RETURN(
        const Value announced,
        transaction_.Put(key_, marked, Transaction::Removal::kDeferred));
    return Remove(announced, announced);
  }

  ApiStatusOr<Response> Keep(Value object) {
    // As any write does, this tidies the metadata that an apply stored as
    // merged.
    if (kind_.is_custom()) {
      const Value& metadata = object["metadata"];
      object = object.With(
          "metadata", RoundTrip(metadata, ObjectMetaSchema(), nullptr, nullptr)
                          .value_or(metadata));
    }
    RECKON_ASSIGN_OR_RETURN(const Value stored, transaction_.Put(key_, object));
    RECKON_ASSIGN_OR_RETURN(Value served, kind_.Serve(stored, context_));
    // Only the old way of asking for a cascade is told that it is under way.
    return Response{.code = options_["orphanDependents"] == false ? 202 : 200,
                    .body = std::move(served)};
  }

  ApiStatusOr<Response> Remove(const Value& marked, Value last_state) {
    RECKON_RETURN_IF_ERROR(transaction_.Put(key_, marked).status());
    if (!kind_.rules->traits().delete_returns_object) {
      return Response{
          .body = Value::Object(
              {{"apiVersion", "v1"},
               {"details", kind_.AsResource(key_.name).Details().With(
                               "uid", UidOf(stored_))},
               {"kind", "Status"},
               {"metadata", Value::Object()},
               {"status", "Success"}})};
    }
    if (!transaction_.dry_run()) {
      last_state =
          WithMetadata(last_state, "resourceVersion",
                       absl::StrCat(context_.state.resource_version()));
    }
    RECKON_ASSIGN_OR_RETURN(Value served, kind_.Serve(last_state, context_));
    return Response{.body = std::move(served)};
  }

  Transaction& transaction_;
  Context& context_;
  const Kind& kind_;
  const ObjectKey& key_;
  const Value& options_;
  const Value stored_;
};

void WarnOfDefaultOrphaning(const Kind& kind, const Value& options,
                            Context& context) {
  const std::string& warning = kind.rules->traits().orphaning_warning;
  if (!warning.empty() && !options.Has("propagationPolicy") &&
      !options.Has("orphanDependents")) {
    context.warnings.push_back(warning);
  }
}

}  // namespace

ApiStatusOr<Response> Delete(Transaction& transaction, const Kind& kind) {
  Context& context = transaction.context();
  RECKON_ASSIGN_OR_RETURN(
      const Value options,
      DecodeDeleteOptions(context.request, context.settings.release));
  WarnOfDefaultOrphaning(kind, options, context);
  return Deletion(transaction, kind,
                  kind.KeyOf(context.request.ns, context.request.name), options)
      .Run(/*admit=*/true);
}

ApiStatusOr<Response> DeleteCollection(Transaction& transaction,
                                       const Kind& kind, Past past) {
  Context& context = transaction.context();
  RECKON_ASSIGN_OR_RETURN(Value list, List(kind, context, past));
  RECKON_ASSIGN_OR_RETURN(
      const Value options,
      DecodeDeleteOptions(context.request, context.settings.release));
  WarnOfDefaultOrphaning(kind, options, context);
  for (const Value& object : list["items"].items()) {
    const ApiStatus status =
        Deletion(transaction, kind,
                 kind.KeyOf(NamespaceOf(object), NameOf(object)), options)
            .Run(/*admit=*/true)
            .status();
    if (!status.ok() && !status.IsNotFound()) return status;
  }
  return Response{.body = std::move(list)};
}

ApiStatusOr<Response> DeleteAdmitted(Transaction& transaction, const Kind& kind,
                                     const ObjectKey& key,
                                     const Value& options) {
  RECKON_RETURN_IF_ERROR(ValidateDeleteOptions(options));
  return Deletion(transaction, kind, key, options).Run(/*admit=*/false);
}

}  // namespace reckon
