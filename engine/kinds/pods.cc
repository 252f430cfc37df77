// Pods and PodTemplates.

#include <algorithm>
#include <limits>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/kinds/addresses.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/defaults.h"
#include "engine/kinds/go_form.h"
#include "engine/kinds/pod_spec.h"
#include "engine/kinds/profile_annotations.h"
#include "engine/kinds/rules.h"
#include "model/base/timestamp.h"
#include "model/json.h"
#include "model/meta/quantity.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr absl::string_view kContainerLists[] = {"containers",
                                                 "initContainers"};

Value DefaultPodContainer(const Value& sent, bool host_network) {
  Value container = sent;
  const Value& resources = sent["resources"];
  if (resources.Has("limits")) {
    container = container.WithPath(
        {"resources", "requests"},
        WithDefaultMembers(resources["requests"], resources["limits"]));
  }
  if (!host_network) return container;
  return WithEachItem(container, "ports", [](const Value& port) {
    const Value& number = port["containerPort"];
    return number.as_int() == 0 ? port : WithDefault(port, "hostPort", number);
  });
}

// A Pod with limits of its own requests what its containers do, or its limits.
Value DefaultPodRequests(const Value& spec) {
  const Value& limits = spec["resources"]["limits"];
  if (limits.empty()) return spec;
  Value requests = spec["resources"]["requests"];
  for (absl::string_view name : {"cpu", "memory"}) {
    Quantity total;
    for (const Value& container : spec["containers"].items()) {
      total += Quantity::Of(container["resources"]["requests"][name]);
    }
    if (!total.is_zero())
      requests = WithDefault(requests, name, total.ToString());
  }
  for (const Member& limit : limits.members()) {
    if (IsPodLevelResource(limit.key()))
      requests = WithDefault(requests, limit.key(), limit.value);
  }
  return spec.WithPathOrWithout({"resources", "requests"}, requests);
}

// podIP is the first of podIPs, and wins where they differ.
Value WithPodIps(const Value& status) {
  const Value& ip = status["podIP"];
  const Value& first = status["podIPs"].item(0)["ip"];
  if (ip == first) return status;
  if (ip.is_null()) return WithUnlessEmpty(status, "podIP", first);
  return status.With("podIPs", Value::Array({Value::Object({{"ip", ip}})}));
}

Value DefaultPod(const Value& sent, const Value& canonical) {
  const Value pod = sent.With("status", WithPodIps(sent["status"]));
  Value spec = pod["spec"];
  if (spec.SameAs(canonical["spec"])) return pod;
  const bool host_network = spec["hostNetwork"].as_bool();
  for (absl::string_view list : kContainerLists) {
    spec = WithEachItem(spec, list, [&](const Value& container) {
      return DefaultPodContainer(container, host_network);
    });
  }
  if (spec["terminationGracePeriodSeconds"].as_int() < 0) {
    spec = spec.With("terminationGracePeriodSeconds", 1);
  }
  return pod.With("spec", WithDefault(DefaultPodRequests(spec),
                                      "enableServiceLinks", true));
}

absl::string_view QosClassOf(const Value& spec) {
  std::vector<const Value*> all;
  if (!spec["resources"].empty()) {
    all.push_back(&spec["resources"]);
  } else {
    for (absl::string_view list : kContainerLists) {
      for (const Value& container : spec[list].items()) {
        all.push_back(&container["resources"]);
      }
    }
  }
  bool any = false, guaranteed = true;
  for (const Value* resources : all) {
    for (absl::string_view name : {"cpu", "memory"}) {
      const Quantity request = Quantity::Of((*resources)["requests"][name]);
      const Quantity limit = Quantity::Of((*resources)["limits"][name]);
      any |= request.sign() > 0 || limit.sign() > 0;
      guaranteed &= limit.sign() > 0 && request == limit;
    }
  }
  return !any ? "BestEffort" : guaranteed ? "Guaranteed" : "Burstable";
}

// Turns a term's label keys into expressions on the Pod's own labels.
Value WithKeysMerged(const Value& term, const Value& labels) {
  if (!term.Has("labelSelector")) return term;
  const absl::Span<const Value> sent =
      term["labelSelector"]["matchExpressions"].items();
  std::vector<Value> expressions(sent.begin(), sent.end());
  constexpr absl::string_view kLists[][2] = {{"matchLabelKeys", "In"},
                                             {"mismatchLabelKeys", "NotIn"}};
  for (const auto& [list, op] : kLists) {
    for (const Value& key : term[list].items()) {
      const Value& label = labels[key.as_string()];
      if (label.is_null()) continue;
      expressions.push_back(Value::Object(
          {{"key", key}, {"operator", op}, {"values", Value::Array({label})}}));
    }
  }
  if (expressions.size() == sent.size()) return term;
  return term.WithPath({"labelSelector", "matchExpressions"},
                       Value::Array(std::move(expressions)));
}

Value WithLabelKeysMerged(const Value& sent, const Value& labels) {
  const auto merge = [&](const Value& term) {
    return WithKeysMerged(term, labels);
  };
  Value spec = WithEachItem(sent, "topologySpreadConstraints", merge);
  for (absl::string_view type : {"podAffinity", "podAntiAffinity"}) {
    Value terms =
        WithEachItem(sent["affinity"][type],
                     "requiredDuringSchedulingIgnoredDuringExecution", merge);
    terms =
        WithEachItem(terms, "preferredDuringSchedulingIgnoredDuringExecution",
                     [&](const Value& weighted) {
                       return weighted.With("podAffinityTerm",
                                            merge(weighted["podAffinityTerm"]));
                     });
    spec = spec.WithPathOrWithout({"affinity", type}, terms);
  }
  return spec;
}

// The older way to name a profile sets the field too.
Value WithAppArmorProfiles(Value spec, const Value& annotations) {
  if (annotations.empty()) return spec;
  const Value of_pod = spec["securityContext"]["appArmorProfile"];
  for (absl::string_view list : kContainerLists) {
    spec = WithEachItem(spec, list, [&](const Value& container) {
      const Value profile = AppArmorProfileOf(
          annotations[absl::StrCat(kAppArmorAnnotation,
                                   container["name"].as_string())]
              .as_string());
      if (profile.is_null() || profile == of_pod) return container;
      return container.With("securityContext",
                            WithDefault(container["securityContext"],
                                        "appArmorProfile", profile));
    });
  }
  return spec;
}

Value NewPod(const Value& pod, absl::Time now) {
  const Value& spec = pod["spec"];
  Value status =
      Value::Object({{"phase", "Pending"}, {"qosClass", QosClassOf(spec)}});
  if (spec.Has("schedulingGates")) {
    const Value gated = Json(R"({
      "type": "PodScheduled", "status": "False", "reason": "SchedulingGated",
      "message": "Scheduling is blocked due to non-empty scheduling gates",
      "lastProbeTime": null})");
    status = status.With(
        "conditions",
        Value::Array({gated.With("lastTransitionTime", FormatTimestamp(now))}));
  }
  return pod.With("status", status)
      .With("spec",
            WithAppArmorProfiles(WithLabelKeysMerged(spec, LabelsOf(pod)),
                                 AnnotationsOf(pod)));
}

// `spec` with the listed members of each container taken from `source`.
Value WithContainerMembers(Value spec, const Value& source, Choices members) {
  for (absl::string_view list : kContainerLists) {
    size_t index = 0;
    spec = WithEachItem(spec, list, [&](Value container) {
      const Value& from = source[list].item(index++);
      for (absl::string_view member : members) {
        container = container.WithPathOrWithout({member}, from[member]);
      }
      return container;
    });
  }
  return spec;
}

// What a subresource that may change a part of the spec leaves of it.
Value SpecAfter(const Mutation& mutation) {
  const Value& sent = mutation.object["spec"];
  const Value& old = mutation.old["spec"];
  if (mutation.subresource == "ephemeralcontainers") {
    return old.WithPathOrWithout({"ephemeralContainers"},
                                 sent["ephemeralContainers"]);
  }
  for (absl::string_view list : kContainerLists) {
    // Left for validation to refuse.
    if (sent[list].size() != old[list].size()) return sent;
  }
  return WithContainerMembers(old, sent, {"resources", "resizePolicy"});
}

// Unlike other warnings, these are sent with a refusal too.
void WarnOfAppArmorAnnotations(const Mutation& mutation) {
  for (const Member& entry : AnnotationsOf(mutation.object).members()) {
    if (!IsAppArmorAnnotationInUse(mutation.object, entry.key())) continue;
    mutation.context.warnings.push_back(absl::StrCat(
        "metadata.annotations[", entry.key(), "]: ", kAppArmorAdvice));
  }
}

ApiStatus PreparePod(Mutation& mutation) {
  if (mutation.is_create()) {
    WarnOfAppArmorAnnotations(mutation);
    mutation.object = NewPod(mutation.object, mutation.context.now);
  } else if (mutation.subresource == "status") {
    KeepOld(mutation, {"metadata", "deletionTimestamp"});
    KeepOld(mutation, {"metadata", "ownerReferences"});
    if (!mutation.object["status"].Has("qosClass")) {
      KeepOld(mutation, {"status", "qosClass"});
    }
  } else if (!mutation.subresource.empty()) {
    mutation.object = mutation.object.With("spec", SpecAfter(mutation));
    KeepOldMetadata(mutation);
  }
  return {};
}

void ValidateImages(Field spec) {
  for (absl::string_view list : kContainerLists) {
    for (const Field container : spec[list].items()) {
      const Field image = container["image"];
      if (image != absl::StripAsciiWhitespace(image.text())) {
        image.Invalid("must not have leading or trailing whitespace");
      }
    }
  }
}

// Says whether the rest of the update is worth checking.
bool ValidateDeadlineUpdate(Field deadline) {
  if (deadline.number() < 0) {
    deadline.Between(0, std::numeric_limits<int32_t>::max());
    return false;
  }
  if (deadline.old().is_null()) return true;
  if (!deadline) {
    deadline.Invalid("must not update from a positive integer to nil value");
  } else if (deadline.number() > deadline.old().as_int()) {
    deadline.Invalid("must be less than or equal to previous value");
    return false;
  }
  return true;
}

void ValidateOnlyAdditions(Field spec) {
  const Field tolerations = spec["tolerations"];
  std::set<std::string> kept;
  for (const Value& toleration : tolerations.value().items()) {
    kept.insert(ToJson(toleration.Without("tolerationSeconds")));
  }
  for (const Value& old : tolerations.old().items()) {
    if (!kept.contains(ToJson(old.Without("tolerationSeconds")))) {
      tolerations.Forbidden(
          "existing toleration can not be modified except its "
          "tolerationSeconds");
      break;
    }
  }
  const Field gates = spec["schedulingGates"];
  TextSet held;
  for (const Value& gate : gates.old().items())
    held.insert(gate["name"].as_string());
  for (const Field gate : gates.items()) {
    if (held.contains(gate["name"].text())) continue;
    gate["name"].Forbidden(absl::StrCat(
        "only deletion is allowed, but found new scheduling gate '",
        gate["name"].text(), "'"));
  }
}

void ValidateSpecUpdate(Field spec) {
  const Value& old = spec.old();
  for (absl::string_view list : kContainerLists) {
    if (spec[list].size() != old[list].size()) {
      return spec[list].Forbidden(
          "pod updates may not add or remove containers");
    }
  }
  if (!ValidateDeadlineUpdate(spec["activeDeadlineSeconds"])) return;
  ValidateOnlyAdditions(spec);

  Value rest = WithContainerMembers(spec.value(), old, {"image"});
  const auto excuse = [&](Value::Path path) {
    rest = rest.WithPathOrWithout(path, old.At(path));
  };
  excuse({"activeDeadlineSeconds"});
  excuse({"schedulingGates"});
  excuse({"tolerations"});
  // A gated Pod may still narrow down where it runs.
  if (old.Has("schedulingGates")) {
    const Field selector = spec["nodeSelector"];
    for (const Member& label : selector.old().members()) {
      if (selector.value()[label.key()] == label.value) continue;
      selector.Invalid(
          "only additions to spec.nodeSelector are allowed (no mutations or "
          "deletions)");
    }
    ValidateNodeAffinityUpdate(spec["affinity"]["nodeAffinity"]);
    excuse({"nodeSelector"});
    excuse({"affinity", "nodeAffinity"});
    if (rest["affinity"].empty() && old["affinity"].empty())
      excuse({"affinity"});
  }
  if (!spec.Holding(rest).changed()) return;
  spec.Forbidden(
      "pod updates may not change fields other than "
      "`spec.containers[*].image`,`spec.initContainers[*].image`,`spec."
      "activeDeadlineSeconds`,`spec.tolerations` (only additions to existing "
      "tolerations),`spec.terminationGracePeriodSeconds` (allow it to be set "
      "to 1 if it was previously negative)\n" +
      GoDiff(old, rest, spec.schema()));
}

void ValidatePod(Field pod) {
  const Field spec = pod["spec"];
  const Field annotations = pod["metadata"]["annotations"];
  ValidatePodAnnotations(annotations, spec);
  if (pod.updating()) ValidateAppArmorUnchanged(annotations);
  if (spec.untouched()) return;
  ValidatePodSpec(spec);
  if (!spec["serviceAccountName"]) {
    for (const Field volume : spec["volumes"].items()) {
      for (const Field source : volume["projected"]["sources"].items()) {
        source["serviceAccountToken"].Forbid(
            "must not be specified when serviceAccountName is not set");
      }
    }
  }
  ValidateImages(spec);
  if (pod.updating()) return ValidateSpecUpdate(spec);
  spec["ephemeralContainers"].Forbid("cannot be set on create");
  if (spec["schedulingGates"]) {
    spec["nodeName"].Forbid(
        "cannot be set until all schedulingGates have been cleared");
  }
  ValidateProfilesAgree(annotations.value(), spec);
  WarnOfPodNamePrefix(pod);
  WarnOfPod(pod);
}

void ValidateAddresses(Field addresses) {
  int families[2] = {};
  for (const Field entry : addresses.items()) {
    const Field ip = entry.Holding(entry.value()["ip"]);
    ip.Must(CheckIp);
    if (const auto address = IpAddress::Parse(ip.text()))
      ++families[address->v6];
  }
  if (families[0] > 1 || families[1] > 1) {
    addresses.Invalid("may specify no more than one IP for each IP family");
  }
}

// A container that has ended for good cannot start again.
void ValidateContainerStates(Field statuses, absl::string_view restart_policy) {
  if (restart_policy == "Always") return;
  for (const Value& old : statuses.old().items()) {
    const Value& end = old["state"]["terminated"];
    if (end.is_null() ||
        (restart_policy == "OnFailure" && end["exitCode"].as_int() != 0)) {
      continue;
    }
    for (const Field status : statuses.items()) {
      if (status["name"].value() == old["name"] &&
          !status["state"]["terminated"]) {
        status["state"].Forbidden(
            "may not be transitioned to non-terminated state");
      }
    }
  }
}

void ValidateObservedGeneration(Field holder) {
  const Field seen = holder["observedGeneration"];
  if (seen.number() < 0) seen.Invalid("must be a non-negative integer");
}

void ValidatePodStatus(Field pod) {
  const Field status = pod["status"];
  for (const Field condition : status["conditions"].items()) {
    ValidateObservedGeneration(condition);
    condition["Type"]
        .Holding(condition.value()["type"])
        .Must(CheckQualifiedName);
  }
  status["nominatedNodeName"].Check(CheckDnsSubdomain);
  ValidateObservedGeneration(status);
  status["qosClass"].Immutable();
  ValidateContainerStates(status["containerStatuses"],
                          pod["spec"]["restartPolicy"].text());
  for (const Field claim : status["resourceClaimStatuses"].items()) {
    if (!AnyHas(pod.value()["spec"]["resourceClaims"], "name",
                claim["name"].value())) {
      claim["name"].Invalid(
          "must match the name of an entry in `spec.resourceClaims`");
    }
    claim["name"]
        .Holding(claim.value()["resourceClaimName"])
        .Check(CheckDnsSubdomain);
  }
  ValidateAddresses(status["podIPs"]);
  const Field host = status["hostIPs"].Item(0)["ip"];
  if (host && host != status["hostIP"].text()) {
    host.Invalid("must be equal to `hostIP`");
  }
  ValidateAddresses(status["hostIPs"]);
}

// A kubelet that can resize reports the resources of each running container.
bool CanBeResized(const Value& pod) {
  for (const Value& status : pod["status"]["containerStatuses"].items()) {
    if (status["state"].Has("running")) return status.Has("resources");
  }
  return true;
}

void ValidateResize(Field spec) {
  if (!CanBeResized(spec.mutation().old))
    spec.Forbidden("Pod running on node without support for resize");
  if (QosClassOf(spec.value()) != QosClassOf(spec.old())) {
    spec.Invalid(QosClassOf(spec.old()),
                 "Pod QOS Class may not change as a result of resizing");
  }
  bool others_change = false;
  for (absl::string_view list : kContainerLists) {
    others_change |= spec[list].size() != spec[list].old().size();
    for (const Field container : spec[list].items()) {
      for (absl::string_view type : {"requests", "limits"}) {
        const Field amounts = container["resources"][type];
        if (WithDefaultMembers(amounts.value(), amounts.old()).size() !=
            amounts.size()) {
          amounts.Forbidden(
              absl::StrCat("resource ", type, " cannot be removed"));
        }
        for (const Field amount : amounts.entries()) {
          others_change |= amount.key() != "cpu" && amount.key() != "memory" &&
                           amount.changed();
        }
      }
    }
  }
  if (others_change)
    spec.Forbidden("only cpu and memory resources are mutable");
}

void ValidatePodSubresource(Field pod) {
  if (pod.mutation().subresource == "status") return ValidatePodStatus(pod);
  const Field spec = pod["spec"];
  ValidatePodSpec(spec);
  if (pod.mutation().subresource == "resize") return ValidateResize(spec);
  const Field containers = spec["ephemeralContainers"];
  for (const Value& old : containers.old().items()) {
    const auto items = containers.value().items();
    const auto kept = std::find_if(
        items.begin(), items.end(),
        [&](const Value& item) { return item["name"] == old["name"]; });
    if (kept != items.end() && *kept == old) continue;
    containers.Forbidden(absl::StrCat(
        "existing ephemeral containers ", Quoted(old["name"].as_string()),
        kept == items.end()
            ? " may not be removed\n"
            : " may not be changed\n" +
                  GoDiff(old, *kept, containers.schema()->items)));
  }
}

int64_t PodGracePeriod(const Value& pod, std::optional<int64_t> asked) {
  if (!pod["spec"].Has("nodeName") || HasEnded(pod)) {
    return 0;
  }
  const int64_t period =
      asked.value_or(pod["spec"]["terminationGracePeriodSeconds"].as_int());
  return period < 0 ? 1 : period;
}

void ValidateTemplateObject(Field object) {
  ValidatePodTemplate(object["template"]);
  if (!object["template"].untouched()) WarnOfPod(object["template"]);
}

}  // namespace

void AddPods(RuleBook& book) {
  book.push_back(
      {.kind = "Pod",
       .traits = {.delete_returns_object = true,
                  .ignored_subresource_fields = {"spec",
                                                 "metadata.deletionTimestamp",
                                                 "metadata.ownerReferences"}},
       .generation = "spec",
       .selectable = "spec.nodeName spec.host=spec.nodeName "
                     "spec.restartPolicy spec.schedulerName "
                     "spec.serviceAccountName spec.hostNetwork "
                     "status.phase status.podIP status.podIPs=none "
                     "status.nominatedNodeName",
       .defaults = DefaultPod,
       .prepare = PreparePod,
       .validate = ValidatePod,
       .validate_subresource = ValidatePodSubresource,
       .grace_period = PodGracePeriod});
  book.push_back({.kind = "PodTemplate",
                  .traits = {.delete_returns_object = true},
                  .generation = "template",
                  .validate = ValidateTemplateObject});
}

}  // namespace reckon
