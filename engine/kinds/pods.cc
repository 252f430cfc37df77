// Pods and PodTemplates.

#include <algorithm>
#include <limits>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/kinds/addresses.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/defaults.h"
#include "engine/kinds/go_form.h"
#include "engine/kinds/pod_spec.h"
#include "engine/kinds/profile_annotations.h"
#include "engine/kinds/restart_rules.h"
#include "engine/kinds/rules.h"
#include "model/base/timestamp.h"
#include "model/json.h"
#include "model/meta/quantity.h"
#include "model/object.h"
#include "model/quota/amounts.h"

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

// A Pod with resources of its own requests what its containers do, or its
// limits.
Value WithPodRequests(const Value& spec) {
  const Value total = PodAmounts(spec.Without("resources"), "requests");
  Value requests = spec["resources"]["requests"];
  for (absl::string_view name : {"cpu", "memory"}) {
    if (total.Has(name)) requests = WithDefault(requests, name, total[name]);
  }
  for (const Member& limit : spec["resources"]["limits"].members()) {
    if (IsPodLevelResource(limit.key()))
      requests = WithDefault(requests, limit.key(), limit.value);
  }
  return spec.WithPathOrWithout({"resources", "requests"}, requests);
}

// And it is limited to what they are, if each of them is.
Value WithPodLimits(const Value& sent) {
  if (sent["resources"]["requests"].empty() &&
      sent["resources"]["limits"].empty())
    return sent;
  const Value spec = WithPodRequests(sent);
  const Value total = PodAmounts(spec.Without("resources"), "limits");
  Value limits = spec["resources"]["limits"];
  for (const Member& request : spec["resources"]["requests"].members()) {
    const absl::string_view name = request.key();
    const auto is_limited = [&](const Value& container) {
      return container["resources"]["limits"].Has(name);
    };
    if (total.Has(name) &&
        absl::c_all_of(spec["containers"].items(), is_limited) &&
        absl::c_all_of(spec["initContainers"].items(), is_limited)) {
      limits =
          WithDefault(limits, name,
                      Quantity::Of(request.value) > Quantity::Of(total[name])
                          ? request.value
                          : total[name]);
    }
  }
  return spec.WithPathOrWithout({"resources", "limits"}, limits);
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
  return pod.With("spec", WithDefault(spec, "enableServiceLinks", true));
}

// Later releases leave a Pod's own resources until after admission.
Value DefaultPodAndItsRequests(const Value& sent, const Value& canonical) {
  const Value pod = DefaultPod(sent, canonical);
  const Value& spec = pod["spec"];
  return spec.SameAs(canonical["spec"]) || spec["resources"]["limits"].empty()
             ? pod
             : pod.With("spec", WithPodRequests(spec));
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
  const Value resized =
      WithContainerMembers(old, sent, {"resources", "resizePolicy"});
  return mutation.kind.release.Has("InPlacePodLevelResourcesVerticalScaling")
             ? resized.WithPathOrWithout({"resources"}, sent["resources"])
             : resized;
}

// Unlike other warnings, these are sent with a refusal too.
void WarnOfAppArmorAnnotations(const Mutation& mutation) {
  for (const Member& entry : AnnotationsOf(mutation.object).members()) {
    if (!IsAppArmorAnnotationInUse(mutation.object, entry.key())) continue;
    mutation.context.warnings.push_back(absl::StrCat(
        "metadata.annotations[", entry.key(), "]: ", kAppArmorAdvice));
  }
}

void DefaultOwnResources(Mutation& mutation) {
  if (!mutation.kind.release.Has("PodLevelResourcesFixDefaulting")) return;
  if (!mutation.object["spec"].Has("resources"))
    KeepOld(mutation, {"spec", "resources"});
  if (mutation.is_create() || mutation.subresource == "resize")
    mutation.object =
        mutation.object.With("spec", WithPodLimits(mutation.object["spec"]));
}

ApiStatus PreparePod(Mutation& mutation) {
  if (mutation.subresource.empty()) DefaultOwnResources(mutation);
  if (mutation.is_create()) {
    WarnOfAppArmorAnnotations(mutation);
    mutation.object = NewPod(mutation.object, mutation.context.now);
  } else if (mutation.subresource == "status") {
    KeepOld(mutation, {"metadata", "deletionTimestamp"});
    KeepOld(mutation, {"metadata", "ownerReferences"});
    if (!mutation.object["status"].Has("qosClass")) {
      KeepOld(mutation, {"status", "qosClass"});
    }
    for (absl::string_view name :
         {"resourceClaimStatuses", "extendedResourceClaimStatus"}) {
      if (mutation.kind.release.Since(35) &&
          !mutation.object["status"].Has(name))
        KeepOld(mutation, {"status", name});
    }
  } else if (!mutation.subresource.empty()) {
    mutation.object = mutation.object.With("spec", SpecAfter(mutation));
    DefaultOwnResources(mutation);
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
      GoDiff(old, rest, spec.schema(), spec.release()));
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
    ip.Must(IpCheckOf(ip));
    if (const auto address = IpAddress::Parse(ip.text()))
      ++families[address->v6];
  }
  if (families[0] > 1 || families[1] > 1) {
    addresses.Invalid("may specify no more than one IP for each IP family");
  }
}

// A container that has ended for good cannot start again.
void ValidateContainerStates(Field statuses, const Value& containers,
                             const Value& spec) {
  for (const Value& old : statuses.old().items()) {
    const Value& end = old["state"]["terminated"];
    const auto items = containers.items();
    const auto container = absl::c_find_if(
        items, [&](const Value& each) { return each["name"] == old["name"]; });
    if (end.is_null() ||
        (container != items.end()
             ? MayRestart(*container, spec, end["exitCode"].as_int())
             : !statuses.release().Has("ContainerRestartRules") &&
                   MayRestart(nullptr, spec, end["exitCode"].as_int())))
      continue;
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

void ValidateExtendedClaimStatus(Field status, Field spec) {
  if (!status) return;
  status["requestMappings"].Require("at least one request mapping is required");
  const std::vector<Field> containers = AllContainers(spec);
  for (const Field mapping : status["requestMappings"].items()) {
    const auto container = absl::c_find_if(containers, [&](Field each) {
      return each["name"] == mapping["containerName"].text();
    });
    if (container == containers.end()) {
      mapping["containerName"].Invalid(
          "must match the name of an entry in spec.initContainers.name or "
          "spec.containers.name");
    } else if (!container->value()["resources"]["requests"].Has(
                   mapping["resourceName"].text())) {
      mapping["resourceName"].Invalid(
          "must match the extended resource name of an entry in "
          "spec.initContainers.resources.requests or "
          "spec.containers.resources.requests");
    }
    status["requestName"]
        .Holding(mapping.value()["requestName"])
        .Must(CheckDnsLabel);
  }
  status["resourceClaimName"].Require(CheckDnsSubdomain);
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
  const Value& spec = pod.value()["spec"];
  ValidateContainerStates(status["containerStatuses"], spec["containers"],
                          spec);
  ValidateContainerStates(status["initContainerStatuses"],
                          spec["initContainers"], spec);
  for (const Field claim : status["resourceClaimStatuses"].items()) {
    if (!AnyHas(pod.value()["spec"]["resourceClaims"], "name",
                claim["name"].value())) {
      claim["name"].Invalid(
          "must match the name of an entry in `spec.resourceClaims`");
    }
    claim[pod.release().Since(35) ? "resourceClaimName" : "name"]
        .Holding(claim.value()["resourceClaimName"])
        .Check(CheckDnsSubdomain);
  }
  ValidateExtendedClaimStatus(status["extendedResourceClaimStatus"],
                              pod["spec"]);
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

// Says whether anything but CPU and memory changes.
bool ValidateResized(Field resources, absl::string_view whose) {
  bool others_change = false;
  for (absl::string_view type : {"requests", "limits"}) {
    const Field amounts = resources[type];
    if (WithDefaultMembers(amounts.value(), amounts.old()).size() !=
        amounts.size())
      amounts.Forbidden(
          absl::StrCat(whose, "resource ", type, " cannot be removed"));
    for (const Field amount : amounts.entries())
      others_change |=
          amount.key() != "cpu" && amount.key() != "memory" && amount.changed();
  }
  return others_change;
}

// Says whether the rest is worth checking.
bool ValidateOwnResize(Field spec) {
  const Field own = spec["resources"];
  if (own.empty() && own.old().empty()) return true;
  if (!spec.release().Has("InPlacePodLevelResourcesVerticalScaling")) {
    spec.errors().push_back(FieldError::Forbidden(
        "[]", spec.release().Since(35)
                  ? "resize of pods with pod-level resources is forbidden when "
                    "InPlacePodLevelResourcesVerticalScalingEnabled feature "
                    "gate is disabled"
                  : "pods with pod-level resources cannot be resized"));
    return false;
  }
  if (!own) {
    own.Forbidden("pod-level resources cannot be removed");
  } else if (ValidateResized(own, "pod-level ")) {
    spec.Forbidden("only cpu and memory resources are mutable at pod-level");
  }
  return true;
}

void ValidateResize(Field spec) {
  if (!ValidateOwnResize(spec)) return;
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
      if (list == "initContainers" && container["restartPolicy"] != "Always" &&
          !spec.release().Has("InPlacePodVerticalScalingInitContainers")) {
        if (container.changed())
          spec.Forbidden(
              "resources for non-sidecar init containers are immutable");
        continue;
      }
      others_change |= ValidateResized(container["resources"], "");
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
        kept == items.end() ? " may not be removed\n"
                            : " may not be changed\n" +
                                  GoDiff(old, *kept, containers.schema()->items,
                                         pod.release())));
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
       .defaults = book.release.Has("PodLevelResourcesFixDefaulting")
                       ? DefaultPod
                       : DefaultPodAndItsRequests,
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
