// How a built-in kind states its rules.

#ifndef RECKON_ENGINE_KINDS_RULES_H_
#define RECKON_ENGINE_KINDS_RULES_H_

#include <memory>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/kind.h"
#include "engine/kinds/field.h"

namespace reckon {

// What sets one kind apart. All but `kind` may be left out.
struct OwnRules {
  // "Pod", or with its apiVersion where two kinds share a name: "v1 Event".
  absl::string_view kind;
  KindRules::Traits traits;
  // The dotted paths whose change moves the generation, between spaces. A kind
  // with none has no generation.
  absl::string_view generation;
  int first_generation = 1;
  // What a field selector may name, between spaces: "path", or "label=path". Of
  // two with one label, the first that is set counts.
  absl::string_view selectable;
  // Whether a create stores the status that it was sent.
  bool creates_with_status = false;

  // Runs before the defaults of the types that the object holds.
  Value (*defaults)(const Value& object, const Value& canonical) = nullptr;
  // Runs after status is separated, and before the generation moves.
  ApiStatus (*prepare)(Mutation& mutation) = nullptr;
  // For a write to the object. An update of nothing but labels, finalizers or
  // owners skips it.
  void (*validate)(Field object) = nullptr;
  // For a write to any subresource.
  void (*validate_subresource)(Field object) = nullptr;

  // As in KindRules. With these two, the checks see the stored form.
  Value (*from_stored)(const Value& stored) = nullptr;
  Value (*to_stored)(const Value& object) = nullptr;
  int64_t (*grace_period)(const Value& object,
                          std::optional<int64_t> asked) = nullptr;
  Value (*begin_deletion)(const Value& object) = nullptr;
};

std::shared_ptr<const KindRules> MakeRules(OwnRules own, const Schema* schema,
                                           Release release);

// Gives the mutation's object the old one's value at this path.
void KeepOld(Mutation& mutation, Value::Path path);
// For a subresource that may change no metadata but field ownership.
void KeepOldMetadata(Mutation& mutation);
// The same, as a kind's whole preparation.
ApiStatus KeepOldMetadataOnSubresource(Mutation& mutation);

// The rules of each kind in one release.
struct RuleBook : std::vector<OwnRules> {
  Release release;
};

// The families of kinds, each in the file of its name.
void AddAdmissionPolicies(RuleBook& book);
void AddAutoscalers(RuleBook& book);
void AddCertificates(RuleBook& book);
void AddClaims(RuleBook& book);
void AddCluster(RuleBook& book);
void AddConfiguration(RuleBook& book);
void AddDeviceClaims(RuleBook& book);
void AddDevices(RuleBook& book);
void AddEndpoints(RuleBook& book);
void AddEvents(RuleBook& book);
void AddJobs(RuleBook& book);
void AddMigrations(RuleBook& book);
void AddNetworking(RuleBook& book);
void AddPodCertificates(RuleBook& book);
void AddPods(RuleBook& book);
void AddPolicies(RuleBook& book);
void AddRoles(RuleBook& book);
void AddServices(RuleBook& book);
void AddStorage(RuleBook& book);
void AddTrustBundles(RuleBook& book);
void AddUnenforced(RuleBook& book);
void AddWebhooks(RuleBook& book);
void AddWorkloads(RuleBook& book);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_RULES_H_
