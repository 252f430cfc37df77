#include "engine/manifests/load.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/manifests/order.h"
#include "engine/manifests/repeats.h"
#include "engine/manifests/service_addresses.h"
#include "engine/manifests/unknown_kind.h"
#include "engine/secrets/mask.h"
#include "model/base/check.h"
#include "model/object.h"

namespace reckon {
namespace {

using Outcome = Applied::Outcome;

// Scaffolds hold "Cg==" or a variable there, for cert-manager to replace.
Value WithoutPlaceholderBundle(const Value& client_config) {
  std::string pem;
  return absl::Base64Unescape(client_config["caBundle"].as_string(), &pem) &&
                 !absl::StripAsciiWhitespace(pem).empty()
             ? client_config
             : client_config.Without("caBundle");
}

// Its entry in its CRD's `versions`.
Value VersionOf(const Kind& kind) {
  for (const Value& version : kind.definition["spec"]["versions"].items()) {
    if (version["name"] == kind.version) return version;
  }
  return nullptr;
}

bool RequiresSpec(const Kind& kind) {
  return VersionOf(kind)["schema"]["openAPIV3Schema"]["required"].Contains(
      "spec");
}

// Whether only the operator, which is not running, could have converted it.
bool LacksConverter(const Kind& kind, const ApiStatus& refusal) {
  return NeedsConversionWebhook(kind) &&
         kind.definition["spec"]["conversion"]["webhook"]["clientConfig"].Has(
             "service") &&
         absl::StrContains(refusal.message(), "conversion webhook for");
}

void Warn(Applied& result, absl::string_view what) {
  result.warnings.push_back(
      absl::StrCat(result.place, result.place.empty() ? "" : ": ", result.name,
                   result.name.empty() ? "" : " ", what));
}

// The server's answers quote what it was sent, and what it had stored.
void HideSecrets(const State& state, std::vector<Applied>& results) {
  if (std::all_of(results.begin(), results.end(), [](const Applied& result) {
        return result.error.empty() && result.warnings.empty();
      })) {
    return;
  }
  SecretMask mask;
  state.ForAll([&](const ObjectKey& key, const Value& object) {
    mask.LearnName(key.resource, key.ns, key.name);
    if (IsSecret(object)) mask.Learn(object);
  });
  for (const Applied& result : results) mask.Learn(result.object);
  for (Applied& result : results) {
    result.error = mask.HideInAnswer(result.error, result.object);
    for (std::string& warning : result.warnings) warning = mask.HideIn(warning);
  }
}

class Loader {
 public:
  Loader(Engine& engine, ObjectWriter write, const LoadOptions& options)
      : engine_(engine),
        write_(write),
        options_(options),
        default_ns_(options.ns.empty() ? "default" : options.ns) {}

  absl::StatusOr<std::vector<Applied>> Run(std::vector<Manifest> manifests) {
    for (std::string& warning : DropRepeats(manifests, *engine_.catalog(),
                                            default_ns_, options_.updates)) {
      results_.push_back(
          {.outcome = Outcome::kSkipped, .warnings = {std::move(warning)}});
    }
    bool defining = false;
    for (const Manifest* manifest :
         InLoadingOrder(manifests, options_.webhooks_first)) {
      // A CRD serves its kind once a built-in actor has accepted it.
      if (std::exchange(defining, IsDefinition(manifest->object)) &&
          !defining) {
        RECKON_RETURN_IF_ERROR(engine_.Settle(options_.webhooks));
      }
      RECKON_RETURN_IF_ERROR(Load(*manifest, /*implied=*/false));
    }
    const State loaded = engine_.state();
    if (defining || options_.settle) {
      RECKON_RETURN_IF_ERROR(engine_.Settle(options_.webhooks));
    }
    WarnOfUndefinedKinds();
    WarnOfMissingOwners(loaded);
    return std::move(results_);
  }

 private:
  struct Dependent {
    size_t result;
    ObjectKey key;
    Value owners;
  };

  absl::Status Load(const Manifest& manifest, bool implied) {
    Applied result = {.place = manifest.Place(),
                      .error = manifest.error,
                      .warnings = manifest.repeated_keys,
                      .object = manifest.object};
    if (result.error.empty()) {
      const std::shared_ptr<const Catalog> catalog = engine_.catalog();
      if (const Kind* kind =
              catalog->FindKind(manifest.object["apiVersion"].as_string(),
                                manifest.object["kind"].as_string())) {
        RECKON_RETURN_IF_ERROR(Write(*kind, implied, result));
      } else if (UnknownKind unknown =
                     ExplainUnknownKind(*catalog, manifest.object);
                 unknown.is_mistake || manifest.is_inline) {
        result.error = std::move(unknown.message);
      } else {
        result.outcome = Outcome::kUndefined;
        undefined_[unknown.message].push_back(results_.size());
      }
    }
    results_.push_back(std::move(result));
    return absl::OkStatus();
  }

  absl::Status Write(const Kind& kind, bool implied, Applied& result) {
    const absl::string_view ns = NamespaceOf(result.object);
    if (kind.namespaced && !ns.empty() && !options_.ns.empty() &&
        ns != options_.ns) {
      result.error =
          absl::StrCat("the namespace from the provided object \"", ns,
                       "\" does not match the namespace \"", options_.ns, "\"");
      return absl::OkStatus();
    }
    if (!NameOf(result.object).empty()) {
      result.name = TypedName(kind, NameOf(result.object));
    }
    Placement placement = Prepare(kind, result);
    placement.implied = implied;
    const Value& object = placement.object;
    RECKON_RETURN_IF_ERROR(LoadImplied(kind, object, result));

    const uint64_t before = engine_.position().resource_version;
    RECKON_ASSIGN_OR_RETURN(const Response response, write_(kind, placement));
    for (const std::string& warning : response.warnings) {
      result.warnings.push_back(absl::StrCat(
          result.place, result.place.empty() ? "" : ": ", warning));
    }
    if (!response.ok()) {
      NoteRefusal(kind, placement, response.status(), result);
      return absl::OkStatus();
    }
    result.outcome = response.code == 201 ? Outcome::kCreated
                     : engine_.position().resource_version > before
                         ? Outcome::kConfigured
                         : Outcome::kUnchanged;
    if (!UidOf(object).empty()) {
      new_uids_[std::string(UidOf(object))] = response.body["metadata"]["uid"];
    }
    if (!OwnerReferencesOf(object).empty()) {
      dependents_.push_back({results_.size(),
                             kind.KeyOf(NamespaceOf(object), NameOf(object)),
                             OwnerReferencesOf(object)});
    }
    return absl::OkStatus();
  }

  static void NoteRefusal(const Kind& kind, const Placement& placement,
                          const ApiStatus& refusal, Applied& result) {
    if (LacksConverter(kind, refusal)) {
      Warn(result, absl::StrCat("was skipped: ", refusal.message()));
    } else if (placement.placeholder) {
      result.warnings.push_back(
          SkippedPlaceholder(placement, refusal.message()));
    } else {
      result.error = std::string(refusal.message());
      return;
    }
    result.outcome = Outcome::kSkipped;
  }

  Placement Prepare(const Kind& kind, Applied& result) const {
    Value object = WithClientConfigs(result.object, WithoutPlaceholderBundle);
    if (!kind.namespaced) {
      object = WithMetadata(object, "namespace", nullptr);
    } else if (NamespaceOf(object).empty()) {
      object = WithMetadata(object, "namespace", default_ns_);
    }
    const bool placeholder =
        kind.is_custom() && object.Has("spec") && object["spec"].is_null();
    if (placeholder) {
      object = RequiresSpec(kind) ? object.With("spec", Value::Object())
                                  : object.Without("spec");
    }
    std::vector<std::string> changes;
    object = WithPossibleAddresses(engine_, kind, object, changes);
    for (const std::string& change : changes) Warn(result, change);
    Value owners = OwnerReferencesOf(object);
    for (size_t i = 0; i < owners.items().size(); ++i) {
      const auto found = new_uids_.find(owners.item(i)["uid"].copy_string());
      if (found == new_uids_.end()) continue;
      owners = owners.WithItem(i, owners.item(i).With("uid", found->second));
    }
    return {.object = WithMetadata(object, "ownerReferences", owners),
            .place = result.place,
            .placeholder = placeholder};
  }

  // Loads what the object needs and the manifests lack.
  absl::Status LoadImplied(const Kind& kind, const Value& object,
                           const Applied& result) {
    if (kind.storage == "namespaces") namespaces_.emplace(NameOf(object));
    const std::string ns(NamespaceOf(object));
    if (kind.namespaced && !namespaces_.contains(ns) &&
        engine_.state().Get({"namespaces", "", ns}).is_null()) {
      const Value type =
          Value::Object({{"apiVersion", "v1"}, {"kind", "Namespace"}});
      RECKON_RETURN_IF_ERROR(
          Load({.file = result.place, .object = WithMetadata(type, "name", ns)},
               /*implied=*/true));
    }
    const Value range = RangeNeededBy(engine_, object);
    if (range.is_null()) return absl::OkStatus();
    return Load({.file = result.place, .object = range}, /*implied=*/true);
  }

  // Once for each kind, since a dump may hold hundreds of them.
  void WarnOfUndefinedKinds() {
    constexpr size_t kMostNames = 5;
    for (const auto& [message, indexes] : undefined_) {
      std::vector<std::string> names;
      for (size_t i = 0; i < std::min(indexes.size(), kMostNames); ++i) {
        names.emplace_back(NameOf(results_[indexes[i]].object));
      }
      if (indexes.size() > kMostNames) {
        names.push_back(
            absl::StrCat("and ", indexes.size() - kMostNames, " more"));
      }
      Applied& first = results_[indexes[0]];
      Warn(first, absl::StrCat("skipped ", first.object["kind"].as_string(),
                               " ", absl::StrJoin(names, ", "), ": ", message));
    }
  }

  // `loaded` is the cluster before the garbage collector has run.
  void WarnOfMissingOwners(const State& loaded) {
    if (dependents_.empty()) return;
    std::set<absl::string_view> uids;
    for (const auto& [given, uid] : new_uids_) uids.insert(uid.as_string());
    loaded.ForAll([&](const ObjectKey&, const Value& object) {
      uids.insert(UidOf(object));
    });
    const auto is_live = [](const Value& object) {
      return !object.is_null() && !IsDeleting(object);
    };
    for (const Dependent& dependent : dependents_) {
      std::vector<std::string> missing;
      for (const Value& owner : dependent.owners.items()) {
        if (uids.contains(owner["uid"].as_string())) continue;
        missing.push_back(absl::StrCat(owner["kind"].as_string(), " ",
                                       owner["name"].as_string()));
      }
      const bool deleted = is_live(loaded.Get(dependent.key)) &&
                           !is_live(engine_.state().Get(dependent.key));
      Applied& result = results_[dependent.result];
      if (!missing.empty()) {
        Warn(result,
             absl::StrCat(deleted ? "was deleted at once, since it " : "",
                          "names an owner that is missing: ",
                          absl::StrJoin(missing, ", ")));
      } else if (deleted) {
        Warn(result, "was deleted at once, with its owner");
      }
    }
  }

  Engine& engine_;
  const ObjectWriter write_;
  const LoadOptions& options_;
  const std::string default_ns_;
  std::vector<Applied> results_;
  std::set<std::string> namespaces_;       // Those that have had their turn.
  std::map<std::string, Value> new_uids_;  // By exported UID.
  std::vector<Dependent> dependents_;
  // Indexes of results_, by UnknownKind::message.
  std::map<std::string, std::vector<size_t>> undefined_;
};

}  // namespace

std::string Applied::ToString() const {
  if (!ok()) {
    return absl::StrCat(place, ": ", name, name.empty() ? "" : ": ", error);
  }
  return absl::StrCat(name, outcome == Outcome::kCreated      ? " created"
                            : outcome == Outcome::kConfigured ? " configured"
                            : skipped()                       ? " skipped"
                                                              : " unchanged");
}

std::string SkippedPlaceholder(const Placement& placement,
                               absl::string_view refusal) {
  return absl::StrCat(placement.place, placement.place.empty() ? "" : ": ",
                      "skipped ", placement.object["kind"].as_string(), " ",
                      NameOf(placement.object),
                      ", whose spec is yet to be filled in: ", refusal);
}

absl::StatusOr<std::vector<Applied>> LoadManifests(
    Engine& engine, std::vector<Manifest> manifests, ObjectWriter write,
    const LoadOptions& options) {
  RECKON_ASSIGN_OR_RETURN(
      std::vector<Applied> results,
      Loader(engine, write, options).Run(std::move(manifests)));
  HideSecrets(engine.state(), results);
  return results;
}

bool NeedsConversionWebhook(const Kind& kind) {
  return kind.definition["spec"]["conversion"]["strategy"] == "Webhook" &&
         !VersionOf(kind)["storage"].as_bool();
}

std::string TypedName(const Kind& kind, absl::string_view name) {
  return absl::StrCat(absl::AsciiStrToLower(kind.kind),
                      kind.group.empty() ? "" : ".", kind.group, "/", name);
}

Value WithoutServerMetadata(Value object) {
  for (const absl::string_view field :
       {"uid", "resourceVersion", "generation", "managedFields",
        "creationTimestamp", "deletionTimestamp", "selfLink",
        "deletionGracePeriodSeconds"}) {
    object = WithMetadata(object, field, nullptr);
  }
  return object;
}

}  // namespace reckon
