#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/auth/auth.h"
#include "engine/auth/rbac.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kRead[] = "get list watch";
constexpr char kWrite[] = "create delete deletecollection patch update";
constexpr char kView[] = "system:aggregate-to-view";
constexpr char kEdit[] = "system:aggregate-to-edit";
constexpr char kAdmin[] = "system:aggregate-to-admin";

// Lists are separated by spaces. A rule with no group is for paths.
struct Rule {
  absl::string_view role;
  const char* group;
  absl::string_view targets;
  absl::string_view verbs;
  int since = 0;  // The first minor version that has it.
};

// The roles that users bind. Those of the control plane's own programs are left
// out, since none of them runs here.
constexpr Rule kRules[] = {
    {"cluster-admin", "*", "*", "*"},
    {"cluster-admin", nullptr, "*", "*"},
    {"system:discovery", nullptr,
     "/api /api/* /apis /apis/* /healthz /livez /openapi /openapi/* /readyz "
     "/version /version/",
     "get"},
    {"system:public-info-viewer", nullptr,
     "/healthz /livez /readyz /version /version/", "get"},
    {"system:basic-user", "authorization.k8s.io",
     "selfsubjectaccessreviews selfsubjectrulesreviews", "create"},
    {"system:basic-user", "authentication.k8s.io", "selfsubjectreviews",
     "create"},
    {"system:auth-delegator", "authentication.k8s.io", "tokenreviews",
     "create"},
    {"system:auth-delegator", "authorization.k8s.io", "subjectaccessreviews",
     "create"},
    {kView, "",
     "bindings configmaps endpoints events limitranges namespaces "
     "namespaces/status persistentvolumeclaims persistentvolumeclaims/status "
     "pods pods/log pods/status replicationcontrollers "
     "replicationcontrollers/scale replicationcontrollers/status "
     "resourcequotas resourcequotas/status serviceaccounts services "
     "services/status",
     kRead},
    {kView, "events.k8s.io", "events", kRead, 35},
    {kView, "discovery.k8s.io", "endpointslices", kRead},
    {kView, "apps",
     "controllerrevisions daemonsets daemonsets/status deployments "
     "deployments/scale deployments/status replicasets replicasets/scale "
     "replicasets/status statefulsets statefulsets/scale statefulsets/status",
     kRead},
    {kView, "autoscaling",
     "horizontalpodautoscalers horizontalpodautoscalers/status", kRead},
    {kView, "batch", "cronjobs cronjobs/status jobs jobs/status", kRead},
    {kView, "policy", "poddisruptionbudgets poddisruptionbudgets/status",
     kRead},
    {kView, "networking.k8s.io", "ingresses ingresses/status networkpolicies",
     kRead},
    {kView, "resource.k8s.io",
     "resourceclaims resourceclaims/status resourceclaimtemplates", kRead},
    {kEdit, "",
     "pods/attach pods/exec pods/portforward pods/proxy secrets services/proxy",
     kRead},
    {kEdit, "", "serviceaccounts", "impersonate"},
    {kEdit, "", "pods/eviction serviceaccounts/token", "create"},
    {kEdit, "",
     "configmaps events persistentvolumeclaims pods pods/attach pods/exec "
     "pods/portforward pods/proxy replicationcontrollers "
     "replicationcontrollers/scale secrets serviceaccounts services "
     "services/proxy",
     kWrite},
    {kEdit, "apps",
     "daemonsets deployments deployments/scale replicasets replicasets/scale "
     "statefulsets statefulsets/scale",
     kWrite},
    {kEdit, "events.k8s.io", "events", kWrite, 35},
    {kEdit, "autoscaling", "horizontalpodautoscalers", kWrite},
    {kEdit, "batch", "cronjobs jobs", kWrite},
    {kEdit, "policy", "poddisruptionbudgets", kWrite},
    {kEdit, "networking.k8s.io", "ingresses networkpolicies", kWrite},
    {kEdit, "resource.k8s.io", "resourceclaims resourceclaimtemplates", kWrite},
    {kEdit, "coordination.k8s.io", "leases", kRead},
    {kEdit, "coordination.k8s.io", "leases", kWrite},
    {kAdmin, "authorization.k8s.io", "localsubjectaccessreviews", "create"},
    {kAdmin, kRbacGroup, "rolebindings roles", kRead},
    {kAdmin, kRbacGroup, "rolebindings roles", kWrite},
};

Value Words(absl::string_view text) {
  return Value::Strings(std::vector<std::string>(absl::StrSplit(text, ' ')));
}

Value NewObject(absl::string_view kind, absl::string_view name) {
  return Value::Object(
      {{"apiVersion", absl::StrCat(kRbacGroup, "/v1")},
       {"kind", kind},
       {"metadata",
        Value::Object({{"labels", Value::Object({{"kubernetes.io/bootstrapping",
                                                  "rbac-defaults"}})},
                       {"name", name}})}});
}

std::string AggregationLabel(absl::string_view role) {
  return absl::StrCat(kRbacGroup, "/aggregate-to-", role);
}

Value AggregatedInto(const Value& role, absl::string_view other) {
  return role.WithPath({"metadata", "labels", AggregationLabel(other)}, "true");
}

Value AggregatingRole(absl::string_view name) {
  const Value selector =
      Value().WithPath({"matchLabels", AggregationLabel(name)}, "true");
  return NewObject("ClusterRole", name)
      .WithPath({"aggregationRule", "clusterRoleSelectors"},
                Value::Array({selector}));
}

Value Binding(absl::string_view role,
              std::initializer_list<absl::string_view> groups) {
  const auto reference = [](absl::string_view kind, absl::string_view name) {
    return Value::Object(
        {{"apiGroup", kRbacGroup}, {"kind", kind}, {"name", name}});
  };
  Value subjects;
  for (absl::string_view group : groups)
    subjects = subjects.WithAppended(reference("Group", group));
  return NewObject("ClusterRoleBinding", role)
      .With("roleRef", reference("ClusterRole", role))
      .With("subjects", subjects);
}

}  // namespace

std::vector<Value> InitialPolicy(Release release) {
  std::vector<Value> objects;
  for (const Rule& rule : kRules) {
    if (!release.Since(rule.since)) continue;
    if (objects.empty() || NameOf(objects.back()) != rule.role) {
      const Value role = NewObject("ClusterRole", rule.role);
      const bool aggregated =
          rule.role == kView || rule.role == kEdit || rule.role == kAdmin;
      objects.push_back(
          aggregated
              ? AggregatedInto(role, rule.role.substr(rule.role.rfind('-') + 1))
              : role);
    }
    Value entry =
        Value::Object({{rule.group != nullptr ? "resources" : "nonResourceURLs",
                        Words(rule.targets)},
                       {"verbs", Words(rule.verbs)}});
    if (rule.group != nullptr)
      entry = entry.With("apiGroups", Value::Array({rule.group}));
    objects.back() = objects.back().With(
        "rules", objects.back()["rules"].WithAppended(entry));
  }
  objects.insert(objects.end(),
                 {AggregatingRole("admin"),
                  AggregatedInto(AggregatingRole("edit"), "admin"),
                  AggregatedInto(AggregatingRole("view"), "edit"),
                  Binding("cluster-admin", {"system:masters"}),
                  Binding("system:basic-user", {"system:authenticated"}),
                  Binding("system:discovery", {"system:authenticated"}),
                  Binding("system:public-info-viewer",
                          {"system:authenticated", "system:unauthenticated"})});
  return objects;
}

}  // namespace reckon
