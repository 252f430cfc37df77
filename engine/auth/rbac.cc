#include "engine/auth/rbac.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/auth/auth.h"
#include "engine/auth/users.h"
#include "model/meta/selector.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kClusterRoles[] = "clusterroles.rbac.authorization.k8s.io";

bool Lists(const Value& list, absl::string_view wanted) {
  return std::any_of(
      list.items().begin(), list.items().end(), [&](const Value& item) {
        return item.as_string() == wanted || item.as_string() == "*";
      });
}

absl::string_view NamespaceOfSubject(const Value& subject,
                                     const Value& binding) {
  return subject["namespace"].empty() ? NamespaceOf(binding)
                                      : subject["namespace"].as_string();
}

bool IsSubject(const User& user, const Value& subject, const Value& binding) {
  const absl::string_view kind = subject["kind"].as_string();
  const absl::string_view name = subject["name"].as_string();
  if (kind == "Group") return InGroup(user, name);
  return user.name ==
         (kind == "User"
              ? std::string(name)
              : ServiceAccountUser(NamespaceOfSubject(subject, binding), name));
}

// Visits each binding of the user, with the subject that is the user.
void ForEachBinding(const User& user, absl::string_view ns,
                    const Policy& policy,
                    absl::FunctionRef<void(const Value&, const Value&)> visit) {
  const auto visit_binding = [&](const Value& binding) {
    for (const Value& subject : binding["subjects"].items()) {
      if (IsSubject(user, subject, binding)) return visit(binding, subject);
    }
  };
  policy.state.ForEach("clusterrolebindings.rbac.authorization.k8s.io", "",
                       visit_binding);
  if (!ns.empty())
    policy.state.ForEach("rolebindings.rbac.authorization.k8s.io", ns,
                         visit_binding);
}

// A real cluster has a controller copy aggregated rules in; here they are
// followed when they are needed.
void VisitRules(const Value& role, const Policy& policy,
                std::set<absl::string_view>& visited,
                absl::FunctionRef<void(const Value&)> visit) {
  if (!visited.insert(NameOf(role)).second) return;
  for (const Value& rule : role["rules"].items()) visit(rule);
  if (!policy.aggregates) return;
  for (const Value& selector :
       role["aggregationRule"]["clusterRoleSelectors"].items()) {
    const absl::StatusOr<LabelSelector> selected =
        LabelSelector::FromValue(selector);
    policy.state.ForEach(kClusterRoles, "", [&](const Value& other) {
      if (selected.ok() && selected->Matches(LabelsOf(other)))
        VisitRules(other, policy, visited, visit);
    });
  }
}

std::string DescribeGrant(const Value& binding, const Value& subject) {
  const auto placed = [](absl::string_view name, absl::string_view ns) {
    return Quoted(absl::StrCat(name, ns.empty() ? "" : "/", ns));
  };
  const absl::string_view kind = subject["kind"].as_string();
  return absl::StrCat(
      "RBAC: allowed by ", binding["kind"].as_string(), " ",
      placed(NameOf(binding), NamespaceOf(binding)), " of ",
      binding["roleRef"]["kind"].as_string(), " ",
      Quoted(binding["roleRef"]["name"].as_string()), " to ", kind, " ",
      placed(subject["name"].as_string(),
             kind == "ServiceAccount" ? NamespaceOfSubject(subject, binding)
                                      : ""));
}

// A list or watch of one name is authorized as a request for that name.
std::string SelectedName(const Request& request) {
  if (!request.name.empty()) return request.name;
  const absl::StatusOr<std::vector<FieldRequirement>> fields =
      ParseFieldSelector(request.options.field_selector);
  for (const FieldRequirement& requirement :
       fields.value_or(std::vector<FieldRequirement>())) {
    if (requirement.field == "metadata.name" && requirement.equal)
      return requirement.value;
  }
  return "";
}

}  // namespace

std::string QuotedList(const Value& items) {
  std::string text;
  for (const Value& item : items.items())
    absl::StrAppend(&text, text.empty() ? "" : " ", Quoted(item.as_string()));
  return absl::StrCat("[", text, "]");
}

bool RuleAllows(const Value& rule, const Access& access) {
  if (!Lists(rule["verbs"], access.verb)) return false;
  if (!access.path.empty()) {
    const absl::Span<const Value> urls = rule["nonResourceURLs"].items();
    return std::any_of(urls.begin(), urls.end(), [&](const Value& url) {
      absl::string_view pattern = url.as_string();
      return absl::ConsumeSuffix(&pattern, "*")
                 ? absl::StartsWith(access.path, pattern)
                 : access.path == pattern;
    });
  }
  return Lists(rule["apiGroups"], access.group) &&
         (Lists(rule["resources"], access.FullResource()) ||
          (!access.subresource.empty() &&
           Lists(rule["resources"], "*/" + access.subresource))) &&
         (rule["resourceNames"].empty() ||
          rule["resourceNames"].Contains(access.name));
}

bool ForEachRuleOfRole(const Value& role_ref, absl::string_view ns,
                       const Policy& policy,
                       absl::FunctionRef<void(const Value&)> visit) {
  const std::string name = role_ref["name"].copy_string();
  const Value& role = policy.state.Get(
      role_ref["kind"] == "Role"
          ? ObjectKey{"roles.rbac.authorization.k8s.io", std::string(ns), name}
          : ObjectKey{kClusterRoles, "", name});
  std::set<absl::string_view> visited;
  VisitRules(role, policy, visited, visit);
  return !role.is_null();
}

void ForEachRuleOfUser(
    const User& user, absl::string_view ns, const Policy& policy,
    absl::FunctionRef<void(const Value&, const Value&, const Value&)> visit) {
  ForEachBinding(
      user, ns, policy, [&](const Value& binding, const Value& subject) {
        ForEachRuleOfRole(
            binding["roleRef"], ns, policy,
            [&](const Value& rule) { visit(rule, binding, subject); });
      });
}

std::string MissingRoles(const User& user, absl::string_view ns,
                         const Policy& policy) {
  std::vector<std::string> missing;
  ForEachBinding(user, ns, policy, [&](const Value& binding, const Value&) {
    const Value& role = binding["roleRef"];
    if (ForEachRuleOfRole(role, ns, policy, [](const Value&) {})) return;
    const std::string kind = absl::AsciiStrToLower(role["kind"].as_string());
    missing.emplace_back(
        ApiStatus::NotFound({kRbacGroup, kind, role["name"].as_string()})
            .message());
  });
  if (missing.empty()) return "";
  // Later releases say which authorizer has no opinion.
  return absl::StrCat(policy.release.Since(35) ? "rbac: " : "",
                      "RBAC: ", JoinMessages(missing));
}

std::optional<std::string> FindGrant(const User& user, const Access& access,
                                     const Policy& policy) {
  if (IsSuperuser(user)) return "";
  std::optional<std::string> grant;
  ForEachRuleOfUser(
      user, access.ns, policy,
      [&](const Value& rule, const Value& binding, const Value& subject) {
        if (!grant.has_value() && RuleAllows(rule, access))
          grant = DescribeGrant(binding, subject);
      });
  return grant;
}

ApiStatus AuthorizeAccess(const User& user, const Access& access,
                          const Policy& policy) {
  if (FindGrant(user, access, policy).has_value()) return {};
  std::string denial =
      absl::StrCat("User ", Quoted(user.name), " cannot ", access.verb);
  if (!access.path.empty()) {
    absl::StrAppend(&denial, " path ", Quoted(access.path));
  } else {
    absl::StrAppend(&denial, " resource ", Quoted(access.FullResource()),
                    " in API group ", Quoted(access.group),
                    access.ns.empty()
                        ? " at the cluster scope"
                        : " in the namespace " + Quoted(access.ns));
  }
  const std::string missing = MissingRoles(user, access.ns, policy);
  return ApiStatus::Forbidden(
      {access.group, access.resource, access.name},
      absl::StrCat(denial, missing.empty() ? "" : ": ", missing));
}

Access AccessOf(const Request& request) {
  // A namespace counts as being inside itself.
  const bool is_namespace =
      request.group.empty() && request.resource == "namespaces";
  return {.verb = std::string(VerbName(request.verb)),
          .group = request.group,
          .resource = request.resource,
          .subresource = request.subresource,
          .ns = is_namespace ? request.name : request.ns,
          .name = SelectedName(request)};
}

ApiStatus Authorize(const Request& request, const Policy& policy) {
  const std::optional<User>& user = request.caller.user;
  if (!user.has_value() || IsSuperuser(*user)) return {};
  return AuthorizeAccess(*user, AccessOf(request), policy);
}

ApiStatus AuthorizePath(const User& user, absl::string_view verb,
                        absl::string_view path, const Policy& policy) {
  return AuthorizeAccess(
      user, {.verb = std::string(verb), .path = std::string(path)}, policy);
}

}  // namespace reckon
