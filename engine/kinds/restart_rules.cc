#include "engine/kinds/restart_rules.h"

#include "absl/algorithm/container.h"

namespace reckon {

void ValidateRestartRules(Field container, bool is_init) {
  const Field policy = container["restartPolicy"];
  const Field rules = container["restartPolicyRules"];
  if (!policy && !rules) return;
  const bool may_restart_all =
      container.release().Has("RestartAllContainersOnContainerExits");
  if (is_init && policy == "Always" && !may_restart_all) {
    return rules.Forbid(
        "restartPolicyRules are not allowed for init containers with restart "
        "policy Always");
  }
  if (!policy) {
    policy.Required("must specify restartPolicy when restart rules are used");
    if (is_init) return;
  }
  policy.OneOf({"Always", "Never", "OnFailure"});
  rules.MaxItems(20);
  constexpr absl::string_view kActions[] = {"Restart", "RestartAllContainers"};
  for (const Field rule : rules.items()) {
    const Choices actions(kActions, may_restart_all ? 2 : 1);
    if (!IsOneOf(rule["action"].text(), actions))
      rule["action"].NotSupported(actions);
    const Field codes = rule["exitCodes"];
    if (!codes) {
      codes.Required("must be specified");
      continue;
    }
    if (!IsOneOf(codes["operator"].text(), {"In", "NotIn"}))
      codes["operator"].NotSupported({"In", "NotIn"});
    codes["values"].MaxItems(255);
  }
}

bool MayRestart(const Value& container, const Value& pod_spec,
                int64_t exit_code) {
  for (absl::string_view list : {"initContainers", "containers"}) {
    for (const Value& other : pod_spec[list].items()) {
      if (AnyHas(other["restartPolicyRules"], "action", "RestartAllContainers"))
        return true;
    }
  }
  const Value& policy =
      (container.Has("restartPolicy") ? container : pod_spec)["restartPolicy"];
  return policy == "Always" || (policy == "OnFailure" && exit_code != 0) ||
         absl::c_any_of(container["restartPolicyRules"].items(),
                        [&](const Value& rule) {
                          const Value& codes = rule["exitCodes"];
                          return codes["values"].Contains(exit_code) ==
                                 (codes["operator"] == "In");
                        });
}

}  // namespace reckon
