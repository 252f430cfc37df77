#include "sim/run/accounts.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/auth/rbac.h"
#include "engine/auth/users.h"
#include "model/object.h"

namespace reckon::sim {
namespace {

std::string NamespaceOr(const Value& object, absl::string_view otherwise) {
  return std::string(NamespaceOf(object).empty() ? otherwise
                                                 : NamespaceOf(object));
}

// Visits each ServiceAccount that the object binds, with the rules of its role
// as far as the scenario has it.
void ForEachGrant(
    const Scenario& scenario, const Value& binding,
    absl::FunctionRef<void(const std::string& account, const Value& rules)>
        visit) {
  if (binding["kind"] != "RoleBinding" &&
      binding["kind"] != "ClusterRoleBinding")
    return;
  const Value& wanted = binding["roleRef"];
  const std::string ns = NamespaceOr(binding, "default");
  Value rules;
  for (const Value& role : scenario.objects) {
    if (role["kind"] == wanted["kind"] && wanted["name"] == NameOf(role) &&
        (role["kind"] == "ClusterRole" || NamespaceOr(role, "default") == ns))
      rules = role["rules"];
  }
  for (const Value& subject : binding["subjects"].items()) {
    if (subject["kind"] != "ServiceAccount") continue;
    visit(State::PlaceOf(subject["namespace"].empty()
                             ? ns
                             : subject["namespace"].as_string(),
                         subject["name"].as_string()),
          rules);
  }
}

bool WatchesCustomKind(const Scenario& scenario, const Value& rules) {
  return absl::c_any_of(rules.items(), [&](const Value& rule) {
    return (rule["verbs"].Contains("watch") || rule["verbs"].Contains("*")) &&
           absl::c_any_of(scenario.objects, [&](const Value& object) {
             return IsDefinition(object) &&
                    rule["apiGroups"].Contains(object["spec"]["group"]);
           });
  });
}

// As kubebuilder scaffolds one.
bool IsForElection(const Value& binding, const Value& rules) {
  return binding["kind"] == "RoleBinding" &&
         absl::c_all_of(rules.items(),
                        [](const Value& rule) {
                          return absl::c_all_of(
                              rule["resources"].items(), [](const Value& each) {
                                return each == "leases" ||
                                       each == "configmaps" || each == "events";
                              });
                        }) &&
         absl::c_any_of(rules.items(), [](const Value& rule) {
           return rule["resources"].Contains("leases");
         });
}

bool RunsDeployment(const Scenario& scenario, const std::string& account) {
  return absl::c_any_of(scenario.objects, [&](const Value& object) {
    const Value& name =
        object["spec"]["template"]["spec"]["serviceAccountName"];
    return name.is_string() &&
           absl::EndsWith(account, "/" + name.copy_string());
  });
}

// "config/rbac", "deploy/rbac.yaml": by its own name or its directory's.
bool IsForRbac(const std::string& file) {
  const std::vector<absl::string_view> parts =
      absl::StrSplit(file, '/', absl::SkipEmpty());
  return std::any_of(parts.end() - std::min<size_t>(parts.size(), 2),
                     parts.end(), [](absl::string_view part) {
                       return absl::StrContains(absl::AsciiStrToLower(part),
                                                "rbac");
                     });
}

// Those that are likeliest to be the operator's, in these files or else in any.
std::vector<std::string> Candidates(const Scenario& scenario,
                                    const std::set<std::string>& files) {
  std::map<std::string, int> scores;
  for (const Manifest& source : scenario.sources) {
    if (IsFromDump(source.object) ||
        (!files.empty() && !files.contains(source.file)))
      continue;
    ForEachGrant(
        scenario, source.object,
        [&](const std::string& account, const Value& rules) {
          const int score = WatchesCustomKind(scenario, rules)            ? 2
                            : !source.is_inline && IsForRbac(source.file) ? 1
                                                                          : 0;
          if (score > 0) {
            scores[account] = std::max(
                scores[account], 2 * score + RunsDeployment(scenario, account));
          }
        });
  }
  std::vector<std::string> best;
  for (const auto& [account, score] : scores) {
    if (!best.empty() && score > scores.at(best[0])) best.clear();
    if (best.empty() || score == scores.at(best[0])) best.push_back(account);
  }
  return best;
}

absl::StatusOr<std::string> Resolve(const Scenario& scenario,
                                    const std::string& name) {
  std::set<std::string> bound;
  for (const Value& object : scenario.objects) {
    ForEachGrant(scenario, object,
                 [&](const std::string& account, const Value&) {
                   bound.insert(account);
                 });
  }
  std::vector<std::string> fitting;
  for (const std::string& account : bound) {
    if (account == name || absl::EndsWith(account, "/" + name))
      fitting.push_back(account);
  }
  if (fitting.size() == 1) return fitting[0];
  return absl::InvalidArgumentError(absl::StrCat(
      "serviceAccount: ",
      fitting.empty() ? "no RoleBinding or ClusterRoleBinding names \""
                      : "add the namespace, since several are named \"",
      name, "\"; ",
      bound.empty() ? "the manifests bind none" : "those that are bound are ",
      absl::StrJoin(bound, ", ")));
}

bool IsOperators(const Program& program) {
  return !program.trusted || program.webhooks;
}

// An operator's manifests may be listed with the program of its webhooks.
std::set<std::string> FilesOf(const Program& program,
                              const std::vector<Program>& programs) {
  std::set<std::string> files = program.files;
  for (const Program& each : programs) {
    if (each.webhooks && each.name == program.name + "-webhooks")
      files.insert(each.files.begin(), each.files.end());
  }
  return files;
}

absl::StatusOr<std::map<std::string, std::string>> NamedAccounts(
    const std::vector<Program>& programs, const Scenario& scenario,
    const std::map<std::string, std::string>& named) {
  std::map<std::string, std::string> accounts;
  for (const auto& [process, name] : named) {
    RECKON_ASSIGN_OR_RETURN(const std::string account, Resolve(scenario, name));
    bool found = process.empty();
    for (const Program& program : programs) {
      if (process.empty() ? !IsOperators(program) : program.name != process)
        continue;
      accounts[program.name] = account;
      found = true;
    }
    if (!found) {
      return absl::InvalidArgumentError(absl::StrCat(
          "serviceAccount: there is no process named \"", process, "\""));
    }
  }
  return accounts;
}

}  // namespace

absl::StatusOr<std::map<std::string, std::string>> FindAccounts(
    const std::vector<Program>& programs, Scenario& scenario) {
  if (scenario.service_accounts)
    return NamedAccounts(programs, scenario, *scenario.service_accounts);
  const bool is_alone = absl::c_count_if(programs, [](const Program& each) {
                          return !each.trusted;
                        }) == 1;
  std::map<std::string, std::string> accounts;
  for (const Program& program : programs) {
    if (!IsOperators(program)) continue;
    const std::set<std::string> files =
        is_alone ? std::set<std::string>() : FilesOf(program, programs);
    const std::vector<std::string> found = Candidates(scenario, files);
    if (found.size() == 1 && (is_alone || !files.empty())) {
      accounts[program.name] = found[0];
    } else if (!found.empty() && !program.trusted) {
      scenario.notes.push_back(
          absl::StrCat("RBAC is not checked for ", program.name,
                       ", since it is not clear whether it runs as ",
                       absl::StrJoin(found, " or "),
                       "; say so in the scenario's `serviceAccount`"));
    }
  }
  return accounts;
}

User UserOfAccount(const std::string& account) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(account, '/');
  return WithStanding({.name = ServiceAccountUser(parts.first, parts.second),
                       .groups = ServiceAccountGroups(parts.first)});
}

std::vector<std::string> UnusedPermissions(const Scenario& scenario,
                                           const std::set<Permission>& used) {
  std::set<std::string> accounts;
  for (const auto& [process, account] :
       scenario.service_accounts.value_or(std::map<std::string, std::string>()))
    accounts.insert(account);
  std::map<std::string, std::set<std::string>> unused;  // Verbs by resource.
  const auto add = [&](const std::string& account, const Value& group,
                       const Value& resource, const Value& verb) {
    // Admission asks for these itself, in no request of the operator's.
    if (absl::EndsWith(resource.as_string(), "/finalizers") || verb == "bind" ||
        verb == "escalate" || verb == "use")
      return;
    // For leader election and the metrics endpoint, which a driver may leave
    // out.
    if (resource == "leases" || resource == "events" ||
        resource == "tokenreviews" || resource == "subjectaccessreviews")
      return;
    const Value rule = Value::Object({{"apiGroups", Value::Array({group})},
                                      {"resources", Value::Array({resource})},
                                      {"verbs", Value::Array({verb})}});
    if (absl::c_any_of(used, [&](const Permission& each) {
          const std::pair<std::string, std::string> parts =
              absl::StrSplit(each.resource, '/');
          return each.account == account &&
                 RuleAllows(rule, {each.verb, each.api_group, parts.first,
                                   parts.second});
        }))
      return;
    std::string name = resource.copy_string();
    if (!group.empty())
      name.insert(std::min(name.find('/'), name.size()),
                  "." + group.copy_string());
    unused[accounts.size() > 1 ? absl::StrCat(account, " ", name) : name]
        .insert(verb.copy_string());
  };
  for (const Value& object : scenario.objects) {
    ForEachGrant(
        scenario, object, [&](const std::string& account, const Value& rules) {
          if (!accounts.contains(account) || IsForElection(object, rules))
            return;
          for (const Value& rule : rules.items()) {
            for (const Value& group : rule["apiGroups"].items()) {
              for (const Value& resource : rule["resources"].items()) {
                for (const Value& verb : rule["verbs"].items())
                  add(account, group, resource, verb);
              }
            }
          }
        });
  }
  std::vector<std::string> lines;
  lines.reserve(unused.size());
  for (const auto& [resource, verbs] : unused)
    lines.push_back(absl::StrCat(resource, ": ", absl::StrJoin(verbs, ", ")));
  return lines;
}

}  // namespace reckon::sim
