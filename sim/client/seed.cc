#include "sim/client/seed.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/admission/webhook_match.h"
#include "model/base/check.h"
#include "model/object.h"
#include "model/patch/merge_patch.h"

namespace reckon::sim {
namespace {

class AllowingWebhooks final : public WebhookCaller {
 public:
  absl::StatusOr<Value> Call(const WebhookCall& call) override {
    return AllowingReview(call.review);
  }
};

// Whether any webhook's rules and selectors take in the object's creation.
bool MeetsWebhook(const Engine& engine, const Kind& kind, const Value& object) {
  if (IsDefinition(object) || IsWebhookConfiguration(object)) return false;
  const Request request = {.verb = Verb::kCreate};
  const std::shared_ptr<const Catalog> catalog = engine.catalog();
  AllowingWebhooks unused;
  Context context = {.request = request,
                     .state = engine.state(),
                     .catalog = *catalog,
                     .settings = engine.settings(),
                     .random = Random(0),
                     .webhooks = unused};
  const Admission admission = {.operation = Admission::Operation::kCreate,
                               .kind = kind,
                               .ns = NamespaceOf(object),
                               .name = NameOf(object),
                               .object = object,
                               .context = context};
  bool met = false;
  for (const char* type : {"mutating", "validating"}) {
    engine.state().ForEach(
        absl::StrCat(type,
                     "webhookconfigurations.admissionregistration.k8s.io"),
        "", [&](const Value& configuration) {
          for (const Value& webhook : configuration["webhooks"].items()) {
            const ApiStatusOr<const Kind*> match =
                MatchWebhook(webhook, admission);
            met |= !match.ok() || *match != nullptr;
          }
        });
  }
  return met;
}

class Seeder {
 public:
  Seeder(Engine& engine, bool may_defer, std::vector<Placement>& deferred)
      : engine_(engine),
        bare_(engine.state()),
        may_defer_(may_defer),
        deferred_(deferred) {}

  absl::StatusOr<Response> Write(const Kind& kind, const Placement& placement) {
    const Value& object = placement.object;
    const Value& initial =
        bare_.Get(kind.KeyOf(NamespaceOf(object), NameOf(object)));
    if (!initial.is_null()) return Amend(kind, initial, object);
    if (!may_defer_ || placement.implied || !MustWait(kind, object)) {
      return engine_.Seed(object, kSeedActor);
    }
    if (kind.storage == "namespaces") namespaces_.emplace(NameOf(object));
    if (!UidOf(object).empty()) uids_.emplace(UidOf(object));
    deferred_.push_back(placement);
    return Response{.code = 201, .body = object};
  }

 private:
  bool MustWait(const Kind& kind, const Value& object) const {
    const absl::Span<const Value> owners = OwnerReferencesOf(object).items();
    return NeedsConversionWebhook(kind) ||
           namespaces_.contains(std::string(NamespaceOf(object))) ||
           std::any_of(owners.begin(), owners.end(),
                       [&](const Value& owner) {
                         return uids_.contains(owner["uid"].copy_string());
                       }) ||
           (!IsFromDump(object) && MeetsWebhook(engine_, kind, object));
  }

  // For an object that every cluster starts with, such as `default`.
  absl::StatusOr<Response> Amend(const Kind& kind, const Value& initial,
                                 const Value& object) {
    const Value patch = WithoutServerMetadata(object).Without("status");
    if (ApplyMergePatch(initial, patch) == initial) {
      return Response{.body = initial};
    }
    AllowingWebhooks webhooks;
    return engine_.Handle(
        {.verb = Verb::kPatch,
         .group = kind.group,
         .version = kind.version,
         .resource = kind.plural,
         .ns = std::string(NamespaceOf(object)),
         .name = std::string(NameOf(object)),
         .body = patch,
         .options = {.field_manager = kSeedActor, .field_validation = "Strict"},
         .caller = {.actor = kSeedActor}},
        &webhooks);
  }

  Engine& engine_;
  const State bare_;
  const bool may_defer_;
  std::vector<Placement>& deferred_;
  // Both of deferred objects.
  std::set<std::string> namespaces_;
  std::set<std::string> uids_;
};

// Each object with its source, if it has one. Both are mostly in one order.
std::vector<Manifest> WithSources(absl::Span<const Value> objects,
                                  absl::Span<const Manifest> sources) {
  std::vector<Manifest> manifests;
  size_t next = 0;
  for (const Value& object : objects) {
    manifests.push_back({.object = object, .is_inline = true});
    for (size_t tried = 0; tried < sources.size(); ++tried) {
      const Manifest& source = sources[next++ % sources.size()];
      if (!source.object.SameAs(object)) continue;
      manifests.back() = source;
      break;
    }
  }
  return manifests;
}

}  // namespace

absl::StatusOr<Seeded> SeedObjects(Engine& engine,
                                   absl::Span<const Value> objects,
                                   const SeedOptions& options) {
  Seeded seeded;
  Seeder seeder(engine, options.simulated, seeded.deferred);
  RECKON_ASSIGN_OR_RETURN(
      const std::vector<Applied> results,
      LoadManifests(engine, WithSources(objects, options.sources),
                    [&](const Kind& kind, const Placement& placement) {
                      return seeder.Write(kind, placement);
                    },
                    {.webhooks_first = true, .settle = options.simulated}));
  for (const Applied& result : results) {
    if (!result.ok())
      return CannotSeed(result.object, result.place, result.error);
    if (result.outcome == Applied::Outcome::kUndefined) {
      seeded.undefined.push_back(result.object);
    }
    seeded.notes.insert(seeded.notes.end(), result.warnings.begin(),
                        result.warnings.end());
  }
  return seeded;
}

absl::Status CannotSeed(const Value& object, absl::string_view place,
                        absl::string_view why) {
  const absl::string_view ns = NamespaceOf(object);
  return absl::InvalidArgumentError(
      absl::StrCat(place, place.empty() ? "" : ": ", "cannot seed ",
                   object["kind"].as_string(), " ", ns, ns.empty() ? "" : "/",
                   NameOf(object), ": ", why));
}

Value AllowingReview(const Value& review) {
  return review.Without("request").With(
      "response",
      Value::Object({{"uid", review["request"]["uid"]}, {"allowed", true}}));
}

absl::StatusOr<std::vector<Value>> ObjectsOf(
    const std::vector<Manifest>& manifests) {
  std::vector<Value> objects;
  for (const Manifest& manifest : manifests) {
    if (!manifest.error.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat(manifest.Place(), ": ", manifest.error));
    }
    // A missing --- looks like this, and would lose an object.
    if (!manifest.repeated_keys.empty())
      return absl::InvalidArgumentError(manifest.repeated_keys[0]);
    objects.push_back(manifest.object);
  }
  return objects;
}

}  // namespace reckon::sim
