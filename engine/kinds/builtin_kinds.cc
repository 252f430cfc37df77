#include "engine/kinds/builtin_kinds.h"

#include <algorithm>
#include <mutex>

#include "absl/container/node_hash_map.h"
#include "engine/crd/definitions.h"
#include "engine/kinds/rules.h"
#include "model/builtin/table.h"
#include "model/object.h"

namespace reckon {
namespace {

std::shared_ptr<const KindRules> RulesOf(const Resource& resource,
                                         const RuleBook& book) {
  if (resource.kind == "CustomResourceDefinition") return DefinitionRules();

  const std::string versioned =
      GroupVersion{resource.group, resource.version}.ToString() + " " +
      resource.kind;
  const auto own =
      std::find_if(book.begin(), book.end(), [&](const OwnRules& rules) {
        return rules.kind == resource.kind || rules.kind == versioned;
      });
  return MakeRules(own == book.end() ? OwnRules() : *own, resource.schema,
                   book.release);
}

std::vector<std::shared_ptr<const Kind>> MakeKinds(Release release) {
  RuleBook book;
  book.release = release;
  for (const auto add : {AddAdmissionPolicies,
                         AddAutoscalers,
                         AddCertificates,
                         AddClaims,
                         AddCluster,
                         AddConfiguration,
                         AddDeviceClaims,
                         AddDevices,
                         AddEndpoints,
                         AddEvents,
                         AddJobs,
                         AddMigrations,
                         AddNetworking,
                         AddPodCertificates,
                         AddPods,
                         AddPolicies,
                         AddRoles,
                         AddServices,
                         AddStorage,
                         AddTrustBundles,
                         AddUnenforced,
                         AddWebhooks,
                         AddWorkloads}) {
    add(book);
  }
  std::vector<std::shared_ptr<const Kind>> kinds;
  for (const Resource& resource : BuiltinResources(release)) {
    if (!release.Serves(resource.version, resource.kind)) continue;
    auto kind = std::make_shared<Kind>(resource, RulesOf(resource, book));
    kind->release = release;
    if (resource.kind == "Endpoints") {
      kind->deprecation_warning =
          "v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 "
          "EndpointSlice";
    } else if (resource.kind == "ComponentStatus") {
      kind->deprecation_warning = "v1 ComponentStatus is deprecated in v1.19+";
    }
    kinds.push_back(std::move(kind));
  }
  return kinds;
}

}  // namespace

const std::vector<std::shared_ptr<const Kind>>& BuiltinKinds(Release release) {
  static auto& mutex = *new std::mutex;
  static auto& known =
      *new absl::node_hash_map<Release,
                               std::vector<std::shared_ptr<const Kind>>>;
  const std::lock_guard lock(mutex);
  const auto [kinds, is_new] = known.try_emplace(release);
  if (is_new) kinds->second = MakeKinds(release);
  return kinds->second;
}

}  // namespace reckon
