#include "engine/manifests/apply.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/check.h"
#include "model/object.h"

namespace reckon {
namespace {

using Outcome = Applied::Outcome;

// Admission looks these up, so they go before the objects that name them.
constexpr absl::string_view kFirstKinds[] = {
    "Namespace",    "CustomResourceDefinition", "PriorityClass",
    "RuntimeClass", "ServiceAccount",           "StorageClass",
    "IngressClass"};
constexpr int kOtherKinds = std::size(kFirstKinds);
// Also ends the walk round a cycle of owners.
constexpr int kMaxOwnerDepth = 16;

// Metadata that belongs to the cluster that an object was exported from.
constexpr absl::string_view kServersFields[] = {
    "uid",           "resourceVersion",           "generation",
    "managedFields", "creationTimestamp",         "deletionTimestamp",
    "selfLink",      "deletionGracePeriodSeconds"};

Value WithoutOldCluster(const Kind& kind, Value object) {
  // A Job's generated selector and labels hold its UID.
  if (kind.storage == "jobs.batch" && !UidOf(object).empty() &&
      !object["spec"]["manualSelector"].as_bool()) {
    object = object.WithoutPath({"spec", "selector"});
    for (const char* label :
         {"controller-uid", "batch.kubernetes.io/controller-uid"}) {
      object =
          object.WithoutPath({"metadata", "labels", label})
              .WithoutPath({"spec", "template", "metadata", "labels", label});
    }
  }
  for (const absl::string_view field : kServersFields) {
    object = WithMetadata(object, field, nullptr);
  }
  return object;
}

// Each manifest with its stage. Within a stage they keep their order.
std::vector<std::pair<int, const Manifest*>> InStages(
    absl::Span<const Manifest> manifests) {
  std::map<absl::string_view, int> depths;  // By exported UID.
  const auto depth_of = [&](const Value& object) {
    int depth = 0;
    for (const Value& owner : OwnerReferencesOf(object).items()) {
      const auto found = depths.find(owner["uid"].as_string());
      if (found != depths.end()) depth = std::max(depth, found->second + 1);
    }
    return depth;
  };
  for (int round = 0; round < kMaxOwnerDepth; ++round) {
    for (const Manifest& manifest : manifests) {
      const absl::string_view uid = UidOf(manifest.object);
      if (!uid.empty()) depths[uid] = depth_of(manifest.object);
    }
  }
  std::vector<std::pair<int, const Manifest*>> staged;
  for (const Manifest& manifest : manifests) {
    const int depth = depth_of(manifest.object);
    const auto* first = std::find(kFirstKinds, std::end(kFirstKinds),
                                  manifest.object["kind"].as_string());
    staged.emplace_back(depth > 0 ? kOtherKinds + depth : first - kFirstKinds,
                        &manifest);
  }
  std::sort(staged.begin(), staged.end());
  return staged;
}

// Such as a Namespace that is only a name.
bool ClaimsNothing(const Value& object) {
  return object.Without("apiVersion").Without("kind").size() == 1 &&
         object["metadata"].Without("namespace").size() == 1;
}

bool IsUnmanaged(const Value& stored) {
  return !stored.is_null() && stored["metadata"]["managedFields"].empty();
}

std::string NoSuchKind(const Catalog& catalog, const Value& object) {
  const absl::string_view name = object["kind"].as_string();
  const absl::string_view version = object["apiVersion"].as_string();
  std::vector<std::string> served;
  bool is_built_in_group = false;
  for (const auto& kind : catalog.kinds()) {
    is_built_in_group |= kind->api_version == version && !kind->is_custom();
    if (absl::EqualsIgnoreCase(kind->kind, name)) {
      served.push_back(absl::StrCat(kind->kind, " in ", kind->api_version));
    }
  }
  const std::string cause = absl::StrCat("no matches for kind \"", name,
                                         "\" in version \"", version, "\"; ");
  if (!served.empty()) return cause + "there is " + absl::StrJoin(served, ", ");
  if (is_built_in_group) return cause + "check its spelling";
  if (absl::StartsWith(version, "kustomize.config.k8s.io/")) {
    return cause + "apply the output of `kubectl kustomize` instead";
  }
  return cause + "apply its CustomResourceDefinition too";
}

class Applier {
 public:
  Applier(Engine& engine, const ApplyOptions& options)
      : engine_(engine), options_(options) {}

  absl::Status Apply(const Manifest& manifest) {
    Applied& result =
        results_.emplace_back(Applied{.place = manifest.Place(),
                                      .error = manifest.error,
                                      .warnings = manifest.repeated_keys});
    if (!result.error.empty()) return absl::OkStatus();
    const Value& object = manifest.object;
    const std::shared_ptr<const Catalog> catalog = engine_.catalog();
    const Kind* kind = catalog->FindKind(object["apiVersion"].as_string(),
                                         object["kind"].as_string());
    result.error =
        kind ? Objection(*kind, object) : NoSuchKind(*catalog, object);
    if (!result.error.empty()) return absl::OkStatus();

    result.name = TypedName(*kind, NameOf(object));
    const Request request = RequestFor(*kind, object);
    if (ClaimsNothing(object) && IsUnmanaged(engine_.state().Get(
                                     kind->KeyOf(request.ns, request.name)))) {
      // The server would only add a manager named before-first-apply.
      result.outcome = Outcome::kUnchanged;
      return absl::OkStatus();
    }
    const uint64_t before = engine_.position().resource_version;
    RECKON_ASSIGN_OR_RETURN(const Response response,
                            engine_.Handle(request, options_.webhooks));
    for (const std::string& warning : response.warnings)
      result.warnings.push_back(absl::StrCat(result.place, ": ", warning));
    if (!response.ok()) {
      result.error = std::string(response.status().message());
      return absl::OkStatus();
    }
    result.outcome = response.code == 201 ? Outcome::kCreated
                     : engine_.position().resource_version > before
                         ? Outcome::kConfigured
                         : Outcome::kUnchanged;
    if (!UidOf(object).empty()) {
      new_uids_[UidOf(object)] = response.body["metadata"]["uid"];
    }
    if (!OwnerReferencesOf(object).empty()) {
      dependents_.emplace_back(results_.size() - 1,
                               kind->KeyOf(request.ns, request.name));
    }
    return absl::OkStatus();
  }

  std::vector<Applied> Finish() {
    for (const auto& [index, key] : dependents_) {
      const Value& object = engine_.state().Get(key);
      if (!object.is_null() && !IsDeleting(object)) continue;
      results_[index].warnings.push_back(absl::StrCat(
          results_[index].place, ": ", results_[index].name,
          " was deleted at once: no owner in its ownerReferences exists"));
    }
    return std::move(results_);
  }

 private:
  // What kubectl refuses without asking the server.
  std::string Objection(const Kind& kind, const Value& object) const {
    if (NameOf(object).empty()) {
      return object["metadata"].Has("generateName")
                 ? "cannot use generateName with apply; set metadata.name"
                 : "metadata.name not set";
    }
    const absl::string_view ns = NamespaceOf(object);
    if (kind.namespaced && !ns.empty() && !options_.ns.empty() &&
        ns != options_.ns) {
      return absl::StrCat("the namespace from the provided object \"", ns,
                          "\" does not match the namespace \"", options_.ns,
                          "\"");
    }
    return "";
  }

  Request RequestFor(const Kind& kind, Value object) const {
    std::string ns(NamespaceOf(object));
    if (ns.empty()) ns = options_.ns.empty() ? "default" : options_.ns;
    if (!kind.namespaced) ns.clear();
    object = WithMetadata(object, "namespace", ns.empty() ? Value() : ns);
    object = WithoutOldCluster(kind, object);
    // The server ignores it, yet would count applying it again as a change.
    if (kind.FindSubresource("status") != nullptr &&
        !engine_.state().Get(kind.KeyOf(ns, NameOf(object))).is_null()) {
      object = object.Without("status");
    }
    Value owners = OwnerReferencesOf(object);
    for (size_t i = 0; i < owners.items().size(); ++i) {
      const auto found = new_uids_.find(owners.item(i)["uid"].as_string());
      if (found == new_uids_.end()) continue;
      owners = owners.WithItem(i, owners.item(i).With("uid", found->second));
    }
    return {.verb = Verb::kPatch,
            .group = kind.group,
            .version = kind.version,
            .resource = kind.plural,
            .ns = ns,
            .name = std::string(NameOf(object)),
            .body = WithMetadata(object, "ownerReferences", owners),
            .patch_type = PatchType::kApply,
            .options = {.field_manager = options_.actor,
                        .field_validation = "Strict",
                        .force = true},
            .caller = {.actor = options_.actor}};
  }

  Engine& engine_;
  const ApplyOptions& options_;
  std::vector<Applied> results_;
  std::map<absl::string_view, Value> new_uids_;           // By exported UID.
  std::vector<std::pair<size_t, ObjectKey>> dependents_;  // Of results_.
};

}  // namespace

std::string Applied::ToString() const {
  if (!ok()) {
    return absl::StrCat(place, ": ", name, name.empty() ? "" : ": ", error);
  }
  return absl::StrCat(name, outcome == Outcome::kCreated      ? " created"
                            : outcome == Outcome::kConfigured ? " configured"
                                                              : " unchanged");
}

absl::StatusOr<std::vector<Applied>> ApplyManifests(
    Engine& engine, absl::Span<const Manifest> manifests,
    const ApplyOptions& options) {
  Applier applier(engine, options);
  int current_stage = 0;
  for (const auto& [stage, manifest] : InStages(manifests)) {
    if (std::exchange(current_stage, stage) != stage) {
      RECKON_RETURN_IF_ERROR(engine.Settle(options.webhooks));
    }
    RECKON_RETURN_IF_ERROR(applier.Apply(*manifest));
  }
  RECKON_RETURN_IF_ERROR(engine.Settle(options.webhooks));
  return applier.Finish();
}

std::string TypedName(const Kind& kind, absl::string_view name) {
  return absl::StrCat(absl::AsciiStrToLower(kind.kind),
                      kind.group.empty() ? "" : ".", kind.group, "/", name);
}

}  // namespace reckon
