#include <map>
#include <set>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/auth/auth.h"
#include "engine/auth/rbac.h"
#include "model/object.h"

namespace reckon {
namespace {

// Visits each single access that a rule grants.
void ForEachAccess(const Value& rule,
                   absl::FunctionRef<void(const Access&)> visit) {
  const Value names = rule["resourceNames"].empty() ? Value::Array({""})
                                                    : rule["resourceNames"];
  for (const Value& verb : rule["verbs"].items()) {
    for (const Value& url : rule["nonResourceURLs"].items())
      visit({.verb = verb.copy_string(), .path = url.copy_string()});
    for (const Value& group : rule["apiGroups"].items()) {
      for (const Value& resource : rule["resources"].items()) {
        const std::pair<std::string, std::string> parts =
            absl::StrSplit(resource.as_string(), absl::MaxSplits('/', 1));
        for (const Value& name : names.items()) {
          visit({verb.copy_string(), group.copy_string(), parts.first,
                 parts.second, "", name.copy_string()});
        }
      }
    }
  }
}

// The accesses of `granted` that the user does not hold, a line for each rule.
std::set<std::string> MissingRules(const User& user, absl::string_view ns,
                                   const std::vector<Value>& granted,
                                   const Policy& policy) {
  std::vector<Value> held;
  ForEachRuleOfUser(user, ns, policy,
                    [&](const Value& rule, const Value&, const Value&) {
                      held.push_back(rule);
                    });
  std::set<std::string> lines;
  std::map<std::string, std::vector<std::string>> verbs_by_target;
  for (const Value& rule : granted) {
    ForEachAccess(rule, [&](const Access& access) {
      if (std::any_of(held.begin(), held.end(), [&](const Value& own) {
            return RuleAllows(own, access);
          }))
        return;
      if (!access.path.empty()) {
        lines.insert(absl::StrCat(
            "{NonResourceURLs:", QuotedList(Value::Array({access.path})),
            ", Verbs:", QuotedList(Value::Array({access.verb})), "}"));
        return;
      }
      verbs_by_target
          [absl::StrCat("APIGroups:", QuotedList(Value::Array({access.group})),
                        ", Resources:",
                        QuotedList(Value::Array({access.FullResource()})),
                        access.name.empty()
                            ? ""
                            : ", ResourceNames:" +
                                  QuotedList(Value::Array({access.name})))]
              .push_back(access.verb);
    });
  }
  for (const auto& [target, verbs] : verbs_by_target)
    lines.insert(absl::StrCat(
        "{", target, ", Verbs:", QuotedList(Value::Strings(verbs)), "}"));
  return lines;
}

bool GrantsTheSame(const Value& object, const Value& old) {
  for (absl::string_view field :
       {"rules", "aggregationRule", "roleRef", "subjects"}) {
    if (object[field] != old[field]) return false;
  }
  return LabelsOf(object) == LabelsOf(old) &&
         AnnotationsOf(object) == AnnotationsOf(old);
}

}  // namespace

ApiStatus CheckEscalation(const Mutation& mutation) {
  const Context& context = mutation.context;
  const std::optional<User>& user = context.request.caller.user;
  if (mutation.kind.group != kRbacGroup || !context.settings.authorize ||
      !user.has_value())
    return {};
  const Value& object = mutation.object;
  if (!mutation.is_create() && GrantsTheSame(object, mutation.old)) return {};

  const std::string ns(NamespaceOf(object));
  const Value& role_ref = object["roleRef"];
  const Access exemption =
      role_ref.is_null()
          ? Access{"escalate", kRbacGroup, mutation.kind.plural,
                   "",         ns,         context.request.name}
          : Access{"bind",
                   kRbacGroup,
                   role_ref["kind"] == "Role" ? "roles" : "clusterroles",
                   "",
                   ns,
                   role_ref["name"].copy_string()};
  if (FindGrant(*user, exemption, Policy(context)).has_value()) return {};

  const Subject subject = mutation.kind.AsResource(NameOf(object));
  std::vector<Value> granted(object["rules"].items().begin(),
                             object["rules"].items().end());
  if (!role_ref.is_null() &&
      !ForEachRuleOfRole(role_ref, ns, Policy(context),
                         [&](const Value& rule) { granted.push_back(rule); })) {
    return ApiStatus::NotFound(mutation.kind.AsResource(exemption.name));
  }
  const std::set<std::string> missing =
      MissingRules(*user, ns, granted, Policy(context));
  if (!missing.empty()) {
    return ApiStatus::Forbidden(
        subject,
        absl::StrCat(
            "user ", Quoted(user->name),
            " (groups=", QuotedList(Value::Strings(user->groups)),
            ") is attempting to grant RBAC permissions not currently held:\n",
            absl::StrJoin(missing, "\n")));
  }
  const bool aggregates =
      object.Has("aggregationRule") || mutation.old.Has("aggregationRule");
  if (aggregates &&
      !FindGrant(*user, {"*", "*", "*"}, Policy(context)).has_value()) {
    return ApiStatus::Forbidden(
        subject,
        "must have cluster-admin privileges to use the aggregationRule");
  }
  return {};
}

}  // namespace reckon
