#include "absl/strings/str_cat.h"
#include "engine/auth/auth.h"
#include "engine/auth/rbac.h"
#include "engine/auth/tokens.h"
#include "engine/auth/users.h"
#include "model/base/timestamp.h"
#include "model/object.h"

namespace reckon {
namespace {

ApiStatusOr<Value> ReviewToken(const Value& spec, const Context& context) {
  if (spec["token"].empty())
    return ApiStatus::BadRequest(
        "token is required for TokenReview in authentication");
  const absl::StatusOr<TokenIdentity> identity =
      IdentifyToken(spec["token"].as_string(), spec["audiences"], context.state,
                    context.settings, context.now);
  if (!identity.ok())
    return Value::Object(
        {{"error", identity.status().message()}, {"user", Value::Object()}});
  return Value::Object({{"audiences", Value::Strings(identity->audiences)},
                        {"authenticated", true},
                        {"user", UserInfo(identity->user)}});
}

ApiStatusOr<Value> ReviewRules(const Value& spec, const Context& context) {
  if (spec["namespace"].empty())
    return ApiStatus::BadRequest("no namespace on request");
  std::vector<Value> for_resources;
  std::vector<Value> for_paths;
  ForEachRuleOfUser(
      CallingUser(context.request.caller), spec["namespace"].as_string(),
      Policy(context), [&](const Value& rule, const Value&, const Value&) {
        (rule["nonResourceURLs"].empty() ? for_resources : for_paths)
            .push_back(rule);
      });
  return Value::Object(
      {{"incomplete", false},
       {"nonResourceRules", Value::Array(std::move(for_paths))},
       {"resourceRules", Value::Array(std::move(for_resources))}});
}

FieldErrors ValidateAccessReview(const Kind& kind, const Value& review,
                                 bool of_self) {
  const Value& spec = review["spec"];
  const Value& path = spec["nonResourceAttributes"];
  const Value& resource = spec["resourceAttributes"];
  constexpr char kOneKind[] =
      "exactly one of nonResourceAttributes or resourceAttributes must be "
      "specified";
  FieldErrors errors;
  if (path.is_null() == resource.is_null() && kind.release.Since(35)) {
    errors.push_back(FieldError::Invalid("spec", path, kOneKind));
  } else if (!path.is_null() && !resource.is_null()) {
    errors.push_back(FieldError::Invalid(
        "spec.nonResourceAttributes", path,
        "cannot be specified in combination with resourceAttributes"));
  } else if (path.is_null() && resource.is_null()) {
    errors.push_back(
        FieldError::Invalid("spec.resourceAttributes", nullptr, kOneKind));
  }
  if (!of_self && spec["user"].empty() && spec["groups"].empty()) {
    errors.push_back(FieldError::Invalid(
        "spec.user", "", "at least one of user or group must be specified"));
  }
  if (!review["metadata"]
           .Without("namespace")
           .Without("managedFields")
           .empty()) {
    errors.push_back(FieldError::Invalid(
        "metadata", review["metadata"],
        kind.namespaced ? "must be empty except for namespace"
                        : "must be empty"));
  }
  if (kind.namespaced && !resource.is_null() &&
      resource["namespace"].as_string() != NamespaceOf(review)) {
    errors.push_back(FieldError::Invalid("spec.resourceAttributes.namespace",
                                         resource["namespace"].as_string(),
                                         "must match metadata.namespace"));
  }
  if (kind.namespaced && !path.is_null()) {
    errors.push_back(FieldError::Invalid("spec.nonResourceAttributes", path,
                                         "disallowed on this kind of request"));
  }
  return errors;
}

ApiStatusOr<Value> ReviewAccess(const Kind& kind, const Value& review,
                                const Context& context) {
  const bool of_self = kind.kind == "SelfSubjectAccessReview";
  if (const FieldErrors errors = ValidateAccessReview(kind, review, of_self);
      !errors.empty()) {
    return ApiStatus::Invalid({kind.group, "", ""}, errors);
  }
  const Value& spec = review["spec"];
  User user = of_self ? CallingUser(context.request.caller)
                      : User{.name = spec["user"].copy_string()};
  for (const Value& group : spec["groups"].items())
    user.groups.push_back(group.copy_string());
  const Value& asked =
      spec[spec.Has("resourceAttributes") ? "resourceAttributes"
                                          : "nonResourceAttributes"];
  const auto field = [&](absl::string_view name) {
    return asked[name].copy_string();
  };
  const Access access{field("verb"),      field("group"),
                      field("resource"),  field("subresource"),
                      field("namespace"), field("name"),
                      field("path")};
  const std::optional<std::string> grant =
      context.settings.authorize ? FindGrant(user, access, Policy(context))
                                 : "";
  const Value status = Value::Object({{"allowed", grant.has_value()}});
  const std::string reason =
      grant.has_value() ? *grant
                        : MissingRoles(user, access.ns, Policy(context));
  return reason.empty() ? status : status.With("reason", reason);
}

ApiStatusOr<Value> StatusOf(const Kind& kind, const Value& review,
                            const Context& context) {
  if (kind.kind == "TokenReview") return ReviewToken(review["spec"], context);
  if (kind.kind == "SelfSubjectRulesReview")
    return ReviewRules(review["spec"], context);
  if (kind.kind == "SelfSubjectReview")
    return Value::Object(
        {{"userInfo", UserInfo(CallingUser(context.request.caller))}});
  return ReviewAccess(kind, review, context);
}

}  // namespace

ApiStatusOr<Value> AnswerReview(const Kind& kind, const Value& review,
                                Context& context) {
  RECKON_ASSIGN_OR_RETURN(Value status, StatusOf(kind, review, context));
  if (kind.kind == "SelfSubjectRulesReview")
    return kind.blank.With("status", std::move(status));
  if (kind.kind == "SelfSubjectReview") {
    return WithMetadata(kind.blank, "creationTimestamp",
                        FormatTimestamp(context.now))
        .With("status", std::move(status));
  }
  return review.With("status", std::move(status));
}

}  // namespace reckon
