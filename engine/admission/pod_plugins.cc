// The plugins that complete a Pod from other objects.

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/admission/plugins.h"
#include "engine/kinds/defaults.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kTokenVolume[] =
    R"({"projected": {"defaultMode": 420, "sources": [
  {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
  {"configMap": {"name": "kube-root-ca.crt",
                 "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
  {"downwardAPI": {"items": [{"path": "namespace", "fieldRef":
    {"apiVersion": "v1", "fieldPath": "metadata.namespace"}}]}}]}})";

Value WithTokenMounted(Value spec, Random& random) {
  constexpr absl::string_view kPrefix = "kube-api-access-";
  constexpr absl::string_view kPath =
      "/var/run/secrets/kubernetes.io/serviceaccount";
  std::string name;
  for (const Value& volume : spec["volumes"].items()) {
    if (name.empty() && absl::StartsWith(volume["name"].as_string(), kPrefix)) {
      name = volume["name"].copy_string();
    }
  }
  const bool has_volume = !name.empty();
  if (!has_volume) {
    constexpr absl::string_view kLetters = "bcdfghjklmnpqrstvwxz2456789";
    name = std::string(kPrefix);
    for (int i = 0; i < 5; ++i) name += kLetters[random.Below(kLetters.size())];
  }
  const Value sent = spec;
  for (absl::string_view list : {"initContainers", "containers"}) {
    spec = WithEachItem(spec, list, [&](const Value& container) {
      const Value& mounts = container["volumeMounts"];
      for (const Value& mount : mounts.items()) {
        if (mount["mountPath"].as_string() == kPath) return container;
      }
      return container.With(
          "volumeMounts",
          mounts.WithAppended(Value::Object(
              {{"name", name}, {"mountPath", kPath}, {"readOnly", true}})));
    });
  }
  if (has_volume || spec.SameAs(sent)) return spec;
  return spec.With("volumes", spec["volumes"].WithAppended(
                                  Json(kTokenVolume).With("name", name)));
}

// The global default with the lowest value, or null.
Value DefaultPriorityClass(const State& state) {
  Value lowest;
  state.ForEach(kPriorityClasses, "", [&](const Value& held) {
    if (held["globalDefault"].as_bool() &&
        (lowest.is_null() ||
         held["value"].as_int() < lowest["value"].as_int())) {
      lowest = held;
    }
  });
  return lowest;
}

const Value& RuntimeClassOf(const Admission& admission) {
  return admission.context.state.Get(
      {"runtimeclasses.node.k8s.io", "",
       admission.object["spec"]["runtimeClassName"].copy_string()});
}

void SetSpec(Admission& admission, const Value& spec) {
  admission.object = admission.object.With("spec", spec);
}

}  // namespace

ApiStatus AdmitServiceAccount(Admission& admission) {
  if (AnnotationsOf(admission.object).Has("kubernetes.io/config.mirror"))
    return {};
  Value spec =
      WithDefault(admission.object["spec"], "serviceAccountName", "default");
  spec = spec.With("serviceAccount", spec["serviceAccountName"]);
  const std::string name = spec["serviceAccountName"].copy_string();
  const Value& account = admission.context.state.Get(
      {"serviceaccounts", std::string(admission.ns), name});
  // The server waits for a new namespace's default account, if controllers run.
  if (account.is_null() &&
      !(name == "default" && admission.context.settings.collect)) {
    return Refuse(
        admission,
        absl::StrCat("error looking up service account ", admission.ns, "/",
                     name, ": serviceaccount ", Quoted(name), " not found"));
  }
  constexpr char kAutomount[] = "automountServiceAccountToken";
  if (spec[kAutomount].as_bool(account[kAutomount].as_bool(true))) {
    spec = WithTokenMounted(spec, admission.context.random);
  }
  if (account.Has("imagePullSecrets")) {
    spec = WithDefault(spec, "imagePullSecrets", account["imagePullSecrets"]);
  }
  SetSpec(admission, spec);
  return {};
}

ApiStatus AdmitPriority(Admission& admission) {
  Value spec = admission.object["spec"];
  if (!admission.old.is_null()) {
    for (absl::string_view kept : {"priority", "preemptionPolicy"}) {
      const Value& old = admission.old["spec"][kept];
      if (!old.is_null()) spec = WithDefault(spec, kept, old);
    }
    SetSpec(admission, spec);
    return {};
  }
  const State& state = admission.context.state;
  const std::string name = spec["priorityClassName"].copy_string();
  const Value chosen = name.empty() ? DefaultPriorityClass(state)
                                    : state.Get({kPriorityClasses, "", name});
  if (chosen.is_null() && !name.empty()) {
    return Refuse(admission, absl::StrCat("no PriorityClass with name ", name,
                                          " was found"));
  }
  const int64_t priority = chosen["value"].as_int();
  if (spec["priority"].as_int(priority) != priority) {
    return Refuse(
        admission,
        absl::StrCat("the integer value of priority (",
                     spec["priority"].as_int(),
                     ") must not be provided in pod spec; priority admission "
                     "controller computed ",
                     priority, " from the given PriorityClass name"));
  }
  const Value policy =
      chosen.is_null() ? "PreemptLowerPriority" : chosen["preemptionPolicy"];
  if (spec.Has("preemptionPolicy") && spec["preemptionPolicy"] != policy) {
    return Refuse(
        admission,
        absl::StrCat("the string value of PreemptionPolicy (",
                     spec["preemptionPolicy"].as_string(),
                     ") must not be provided in pod spec; priority admission "
                     "controller computed ",
                     policy.as_string(), " from the given PriorityClass name"));
  }
  SetSpec(admission, WithUnlessEmpty(spec, "priorityClassName", NameOf(chosen))
                         .With("priority", priority)
                         .With("preemptionPolicy", policy));
  return {};
}

ApiStatus AdmitDefaultTolerations(Admission& admission) {
  Value tolerations = admission.object["spec"]["tolerations"];
  for (absl::string_view key :
       {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}) {
    const auto held = tolerations.items();
    if (std::any_of(held.begin(), held.end(), [&](const Value& toleration) {
          const absl::string_view effect = toleration["effect"].as_string();
          return (!toleration.Has("key") ||
                  toleration["key"].as_string() == key) &&
                 (effect.empty() || effect == "NoExecute");
        })) {
      continue;
    }
    tolerations =
        tolerations.WithAppended(Value::Object({{"effect", "NoExecute"},
                                                {"key", key},
                                                {"operator", "Exists"},
                                                {"tolerationSeconds", 300}}));
  }
  admission.object =
      admission.object.WithPath({"spec", "tolerations"}, tolerations);
  return {};
}

ApiStatus AdmitRuntimeClass(Admission& admission) {
  Value spec = admission.object["spec"];
  const std::string name = spec["runtimeClassName"].copy_string();
  const Value& runtime = RuntimeClassOf(admission);
  if (runtime.is_null() && !name.empty()) {
    return Refuse(admission, absl::StrCat("pod rejected: RuntimeClass ",
                                          Quoted(name), " not found"));
  }
  const Value& overhead = runtime["overhead"]["podFixed"];
  if (!overhead.is_null()) {
    if (spec.Has("overhead") && spec["overhead"] != overhead) {
      return Refuse(admission,
                    "pod rejected: Pod's Overhead doesn't match RuntimeClass's "
                    "defined Overhead");
    }
    spec = spec.With("overhead", overhead);
  }
  for (const Member& label : runtime["scheduling"]["nodeSelector"].members()) {
    const Value& own = spec["nodeSelector"][label.key()];
    if (!own.is_null() && own != label.value) {
      return Refuse(
          admission,
          absl::StrCat("conflict: runtimeClass.scheduling.nodeSelector[",
                       label.key(), "] = ", label.value.as_string(),
                       "; pod.spec.nodeSelector[", label.key(),
                       "] = ", own.as_string()));
    }
    spec = spec.WithPath({"nodeSelector", label.key()}, label.value);
  }
  for (const Value& toleration : runtime["scheduling"]["tolerations"].items()) {
    if (spec["tolerations"].Contains(toleration)) continue;
    spec =
        spec.With("tolerations", spec["tolerations"].WithAppended(toleration));
  }
  SetSpec(admission, spec);
  return {};
}

ApiStatus CheckOverhead(const Admission& admission) {
  if (!admission.object["spec"].Has("overhead") ||
      RuntimeClassOf(admission).Has("overhead")) {
    return {};
  }
  return Refuse(admission,
                "pod rejected: Pod Overhead set without corresponding "
                "RuntimeClass defined Overhead");
}

}  // namespace reckon
