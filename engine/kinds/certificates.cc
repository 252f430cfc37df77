// CertificateSigningRequests.

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/defaults.h"
#include "engine/kinds/pem.h"
#include "engine/kinds/rules.h"
#include "model/base/timestamp.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr absl::string_view kUsages[] = {"any",
                                         "cert sign",
                                         "client auth",
                                         "code signing",
                                         "content commitment",
                                         "crl sign",
                                         "data encipherment",
                                         "decipher only",
                                         "digital signature",
                                         "email protection",
                                         "encipher only",
                                         "ipsec end system",
                                         "ipsec tunnel",
                                         "ipsec user",
                                         "key agreement",
                                         "key encipherment",
                                         "microsoft sgc",
                                         "netscape sgc",
                                         "ocsp signing",
                                         "s/mime",
                                         "server auth",
                                         "signing",
                                         "timestamping"};

bool IsVerdict(const Value& condition) {
  return IsOneOf(condition["type"].as_string(), {"Approved", "Denied"});
}

Value WithRequester(const Value& sent, const std::optional<User>& caller) {
  const User user = caller.value_or(User());
  Value spec = WithUnlessEmpty(sent, "username", user.name);
  spec = WithUnlessEmpty(spec, "uid", user.uid);
  spec = WithUnlessEmpty(spec, "groups", Value::Strings(user.groups));
  return WithUnlessEmpty(spec, "extra", user.extra);
}

// /status cannot rewrite a verdict.
Value WithOldVerdicts(const Value& status, const Value& old_request) {
  return WithEachItem(status, "conditions", [&](const Value& condition) {
    const Value& former =
        ConditionOf(old_request, condition["type"].as_string());
    return IsVerdict(former) ? former : condition;
  });
}

ApiStatus PrepareRequest(Mutation& mutation) {
  Value& request = mutation.object;
  if (mutation.is_create()) {
    request = request.With(
        "spec",
        WithRequester(request["spec"], mutation.context.request.caller.user));
    return {};
  }
  KeepOld(mutation, {"spec"});
  if (mutation.subresource.empty()) return {};
  const Value& old = mutation.old["status"];
  const Value& sent = request["status"];
  const Value status =
      mutation.subresource == "approval"
          ? WithUnlessEmpty(old, "conditions", sent["conditions"])
          : WithOldVerdicts(sent, mutation.old);
  const Value now = FormatTimestamp(mutation.context.now);
  request = request.With(
      "status", WithEachItem(status, "conditions", [&](const Value& item) {
        const Value& former =
            ConditionOf(mutation.old, item["type"].as_string());
        return WithDefault(
            WithDefault(item, "lastUpdateTime", now), "lastTransitionTime",
            former["status"] == item["status"] ? former["lastTransitionTime"]
                                               : now);
      }));
  return {};
}

void ValidateRequest(Field object) {
  if (object.updating()) return;
  const Field spec = object["spec"];
  if (RequestedGroups(spec["request"].text()).is_null()) {
    spec["request"].Invalid("PEM block type must be CERTIFICATE REQUEST");
  }
  spec["usages"].Require();
  TextSet seen;
  for (const Field usage : spec["usages"].items()) usage.OneOf(kUsages);
  for (const Field usage : spec["usages"].items()) usage.Unique(seen);
  ValidateSigner(spec["signerName"]);
  if (const Field seconds = spec["expirationSeconds"];
      seconds && seconds.number() < 600) {
    seconds.Invalid(
        "may not specify a duration less than 600 seconds (10 minutes)");
  }
}

void RefuseBothVerdicts(Field conditions, const Value& second) {
  if (!conditions.release().Since(36))
    return conditions.Invalid(
        second, "Approved and Denied conditions are mutually exclusive");
  constexpr char kApproved[] = R"(conditions[{"type": "Approved"}])";
  constexpr char kDenied[] = R"(conditions[{"type": "Denied"}])";
  conditions.Invalid(absl::StrCat("{", kApproved, ", ", kDenied, "}"),
                     absl::StrCat("must specify at most one of: `", kApproved,
                                  "`, `", kDenied, "`"));
}

void ValidateRequestStatus(Field object) {
  const Field conditions = object["status"]["conditions"];
  TextSet types;
  for (const Field condition : conditions.items()) {
    const Field type = condition["type"];
    type.Require();
    if (IsVerdict(condition.value()) || type == "Failed") {
      condition["status"].RequireOneOf({"True"});
    } else {
      condition["status"].RequireOneOf({"False", "True", "Unknown"});
    }
    if (IsVerdict(condition.value()) &&
        types.contains(type == "Denied" ? "Approved" : "Denied")) {
      RefuseBothVerdicts(conditions, type.value());
    }
    type.Unique(types);
  }
  const Field certificate = object["status"]["certificate"];
  if (certificate && !IsCertificate(certificate.text())) {
    certificate.Invalid("<certificate data>",
                        "must contain at least one CERTIFICATE PEM block");
  }
  for (absl::string_view type : {"Approved", "Denied", "Failed"}) {
    if (ConditionOf(object.old(), type).is_null() || types.contains(type))
      continue;
    conditions.Forbidden(absl::StrCat(
        "updates may not remove a condition of type ", Quoted(type)));
  }
  for (absl::string_view type : {"Approved", "Denied"}) {
    if (object.mutation().subresource == "status" && types.contains(type) &&
        ConditionOf(object.old(), type).is_null()) {
      conditions.Forbidden(absl::StrCat(
          "updates may not add a condition of type ", Quoted(type)));
    }
  }
  if (!certificate.old().is_null() && certificate.changed()) {
    certificate.Forbidden(
        "updates may not modify existing certificate content");
  }
}

}  // namespace

void AddCertificates(RuleBook& book) {
  book.push_back({.kind = "CertificateSigningRequest",
                  .traits = {.name_check = CheckPathSegment},
                  .selectable = "spec.signerName",
                  .prepare = PrepareRequest,
                  .validate = ValidateRequest,
                  .validate_subresource = ValidateRequestStatus});
}

}  // namespace reckon
