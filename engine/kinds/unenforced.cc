// Kinds that are checked and stored, but lack the effect that they have in a
// real cluster. Each write of one says so.

#include <cmath>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/rules.h"
#include "model/base/timestamp.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kNoQueues[] = "does not queue or throttle requests";

void WarnThatItIsOnlyStored(Field object, absl::string_view lack) {
  object.WarnPlainly(absl::StrCat("reckon stores this ", object["kind"].text(),
                                  ", but ", lack));
}

void ValidateSubject(Field subject) {
  constexpr absl::string_view kKinds[][2] = {
      {"ServiceAccount", "serviceAccount"},
      {"User", "user"},
      {"Group", "group"}};
  const Field kind = subject["kind"];
  if (!IsOneOf(kind.text(), {"Group", "ServiceAccount", "User"}))
    return kind.NotSupported({"Group", "ServiceAccount", "User"});
  for (const auto& [name, member] : kKinds) {
    const Field part = subject[member];
    if (kind != name) {
      part.Forbid(absl::StrCat(
          member, " is forbidden when subject kind is not '", name, "'"));
    } else if (!part) {
      part.Required(absl::StrCat(member, " is required when subject kind is '",
                                 name, "'"));
    } else if (part["name"].Require() && name == "ServiceAccount" &&
               part["name"] != "*") {
      part["name"].Must(CheckDnsSubdomain);
    }
  }
  if (const Field ns = subject["serviceAccount"]["namespace"];
      kind == "ServiceAccount" && subject["serviceAccount"] &&
      ns.Require("must specify namespace for service account"))
    ns.Must(CheckDnsLabel);
}

// Says whether it is a list of names, and not a wildcard.
bool ValidateNames(Field list, absl::string_view noun,
                   absl::string_view if_empty) {
  if (!list.value().Contains("*")) return list.Require(if_empty);
  if (list.size() > 1)
    list.Invalid(
        absl::StrCat("if '*' is present, must not specify other ", noun));
  return false;
}

void ValidateVerbs(Field verbs) {
  constexpr absl::string_view kVerbs[] = {
      "create", "delete", "deletecollection", "get",  "list",
      "patch",  "proxy",  "update",           "watch"};
  if (ValidateNames(verbs, "verbs", "verbs must contain at least one value") &&
      !absl::c_all_of(verbs.items(), [&](Field verb) {
        return IsOneOf(verb.text(), kVerbs);
      })) {
    verbs.NotSupported(kVerbs);
  }
}

void ValidateUrl(Field url) {
  const absl::string_view text = url.text();
  if (text.empty()) return url.Invalid("must not be empty");
  if (text[0] != '/') return url.Invalid("must start with slash");
  if (absl::StrContains(text, ' '))
    return url.Invalid("must not contain white-space");
  if (absl::StrContains(text, "//"))
    return url.Invalid("must not contain double slash");
  if (absl::c_count(text, '*') > absl::EndsWith(text, "/*"))
    url.Invalid("wildcard can only do suffix matching");
}

void ValidateFlowRule(Field rule) {
  rule["subjects"].Require("subjects must contain at least one value");
  for (const Field subject : rule["subjects"].items()) ValidateSubject(subject);
  if (!rule["resourceRules"] && !rule["nonResourceRules"])
    rule.Required(
        "at least one of resourceRules and nonResourceRules has to be "
        "non-empty");
  for (const Field each : rule["resourceRules"].items()) {
    ValidateVerbs(each["verbs"]);
    ValidateNames(each["apiGroups"], "api groups",
                  "resource rules must supply at least one api group");
    ValidateNames(each["resources"], "resources",
                  "resource rules must supply at least one resource");
    const Field spaces = each["namespaces"];
    if ((spaces.empty() && each["clusterScope"].flag()) ||
        !ValidateNames(spaces, "namespaces",
                       "resource rules that are not cluster scoped must supply "
                       "at least one namespace")) {
      continue;
    }
    for (const Field ns : spaces.items()) {
      for (const std::string& complaint : CheckDnsLabel(ns.text()))
        ns.Invalid(
            "each member of this list must be '*' or a DNS-1123 label; " +
            complaint);
    }
  }
  for (const Field each : rule["nonResourceRules"].items()) {
    ValidateVerbs(each["verbs"]);
    if (!ValidateNames(each["nonResourceURLs"], "non-resource URLs",
                       "nonResourceURLs must contain at least one value"))
      continue;
    for (const Field url : each["nonResourceURLs"].items()) ValidateUrl(url);
  }
}

void ValidateFlowSchema(Field object) {
  const Field spec = object["spec"];
  const Field precedence = spec["matchingPrecedence"];
  if (precedence.number() <= 0) precedence.Invalid("must be a positive value");
  if (precedence.number() > 10000)
    precedence.Invalid("must not be greater than 10000");
  if (precedence.number() == 1 && NameOf(object.value()) != "exempt")
    precedence.Invalid(
        "only the schema named 'exempt' may have matchingPrecedence 1");
  spec["distinguisherMethod"]["type"].OneOf({"ByNamespace", "ByUser"});
  if (const Field level = spec["priorityLevelConfiguration"]["name"];
      level.Require("must reference a priority level"))
    level.Must(CheckDnsSubdomain);
  for (const Field rule : spec["rules"].items()) ValidateFlowRule(rule);
  WarnThatItIsOnlyStored(object, kNoQueues);
}

void ValidateQueuing(Field queuing) {
  const Field queues = queuing["queues"];
  const Field hand = queuing["handSize"];
  for (const Field count : {queuing["queueLengthLimit"], queues, hand}) {
    if (count.number() <= 0) count.Invalid("must be positive");
  }
  if (queues.number() > 10'000'000)
    queues.Invalid("must not be greater than 10000000");
  if (hand.number() <= 0) return;
  if (hand.number() > queues.number()) {
    hand.Invalid(absl::StrCat("should not be greater than queues (",
                              queues.number(), ")"));
  } else if (std::log2(queues.value().as_double()) * hand.value().as_double() >
             60) {
    hand.Invalid(absl::StrCat("required entropy bits of deckSize ",
                              queues.number(), " and handSize ", hand.number(),
                              " should not be greater than 60"));
  }
}

void ValidatePriorityLevel(Field object) {
  const Field type = object["spec"]["type"];
  const Field limited = object["spec"]["limited"];
  if ((NameOf(object.value()) == "exempt") != (type == "Exempt"))
    type.Invalid("must be 'Exempt' if and only if `name` is 'exempt'");
  type.RequireOneOf({"Exempt", "Limited"});
  if (type != "Limited")
    limited.Forbid("must be nil if the type is not Limited");
  if (type != "Exempt")
    object["spec"]["exempt"].Forbid("must be nil if the type is Limited");
  const Field own = object["spec"][type == "Exempt" ? "exempt" : "limited"];
  if (own["nominalConcurrencyShares"].number() < 0)
    own["nominalConcurrencyShares"].Invalid("must be a non-negative integer");
  own["lendablePercent"].Between(0, 100);
  if (own["borrowingLimitPercent"].number() < 0)
    own["borrowingLimitPercent"].Invalid(
        "if specified, must be a non-negative integer");
  if (type == "Limited" &&
      limited.Require("must not be empty when type is Limited")) {
    const Field response = limited["limitResponse"];
    response["type"].RequireOneOf({"Queue", "Reject"});
    if (response["type"] != "Queue") {
      response["queuing"].Forbid(
          "must be nil if limited.limitResponse.type is not Limited");
    } else if (response["queuing"].Require(
                   "must not be empty if limited.limitResponse.type is "
                   "Limited")) {
      ValidateQueuing(response["queuing"]);
    }
  }
  WarnThatItIsOnlyStored(object, kNoQueues);
}

ApiStatus PrepareApiService(Mutation& mutation) {
  if (!mutation.is_create() || mutation.object["spec"].Has("service"))
    return {};
  const Value local = Json(
      R"({"type": "Available", "status": "True", "reason": "Local", "message": "Local APIServices are always available"})");
  mutation.object = mutation.object.WithPath(
      {"status", "conditions"},
      Value::Array({local.With("lastTransitionTime",
                               FormatTimestamp(mutation.context.now))}));
  return {};
}

void ValidateApiService(Field object) {
  const Field spec = object["spec"];
  const std::string name =
      absl::StrCat(spec["version"].text(), ".", spec["group"].text());
  if (NameOf(object.value()) != name)
    object["metadata"]["name"].Invalid(
        R"(must be `spec.version+"."+spec.group`: )" + Quoted(name));
  if (spec["version"] != "v1")
    spec["group"].Require(
        "only v1 may have an empty group and it better be legacy kube");
  spec["group"].Check(CheckDnsSubdomain);
  spec["version"].Must(CheckDns1035Label);
  for (const auto& [key, most] : {std::pair("groupPriorityMinimum", 20000),
                                  std::pair("versionPriority", 1000)}) {
    if (spec[key].number() <= 0 || spec[key].number() > most)
      spec[key].Invalid(absl::StrCat("must be positive and less than ", most));
  }
  const Field service = spec["service"];
  const Field bundle = spec["caBundle"];
  const Field insecure = spec["insecureSkipTLSVerify"];
  if (!service) {
    if (bundle)
      bundle.Invalid("<value omitted>",
                     "local APIServices may not have a caBundle");
    if (insecure.flag())
      insecure.Invalid("local APIServices may not have insecureSkipTLSVerify");
    return WarnThatItIsOnlyStored(object,
                                  "does not serve a group because of it");
  }
  service["namespace"].Require();
  service["name"].Require();
  ValidatePortNumber(service["port"]);
  if (insecure.flag() && bundle)
    insecure.Invalid("may not be true if caBundle is present");
  WarnThatItIsOnlyStored(object, "does not pass requests on to its service");
}

}  // namespace

void AddUnenforced(RuleBook& book) {
  book.push_back(
      {.kind = "FlowSchema",
       .traits = {.ignored_subresource_fields = {"metadata", "spec"}},
       .generation = "spec",
       .prepare = KeepOldMetadataOnSubresource,
       .validate = ValidateFlowSchema});
  book.push_back(
      {.kind = "PriorityLevelConfiguration",
       .traits = {.ignored_subresource_fields = {"metadata", "spec"}},
       .generation = "spec",
       .prepare = KeepOldMetadataOnSubresource,
       .validate = ValidatePriorityLevel});
  book.push_back({.kind = "APIService",
                  .traits = {.name_check = CheckPathSegment,
                             .unconditional_update = false},
                  .prepare = PrepareApiService,
                  .validate = ValidateApiService});
}

}  // namespace reckon
