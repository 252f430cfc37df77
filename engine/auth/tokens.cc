#include "engine/auth/tokens.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/auth/rbac.h"
#include "engine/auth/users.h"
#include "model/base/timestamp.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr int64_t kDefaultSeconds = 3600;
constexpr int64_t kMinSeconds = 600;
constexpr int64_t kMaxSeconds = int64_t{1} << 32;

// A token's claim names each object that it is bound to by the lower-case kind.
ObjectKey BoundKey(absl::string_view claim, absl::string_view ns,
                   absl::string_view name) {
  return {absl::StrCat(claim, "s"), std::string(claim == "node" ? "" : ns),
          std::string(name)};
}

Value Identity(const Value& object) {
  return Value::Object({{"name", NameOf(object)}, {"uid", UidOf(object)}});
}

// Adds the object that the token must not outlive.
ApiStatusOr<Value> WithBinding(const Value& claims, const Value& reference,
                               const Context& context) {
  if (reference.is_null()) return claims;
  const absl::string_view kind = reference["kind"].as_string();
  if (reference["apiVersion"] != "v1" ||
      (kind != "Pod" && kind != "Secret" && kind != "Node")) {
    const GroupVersion version =
        GroupVersion::Parse(reference["apiVersion"].as_string());
    return ApiStatus::BadRequest(
        absl::StrCat("cannot bind token to object of type ", version.group, "/",
                     version.version, ", Kind=", kind));
  }
  const std::string claim = absl::AsciiStrToLower(kind);
  const ObjectKey key =
      BoundKey(claim, context.request.ns, reference["name"].as_string());
  const Value& object = context.state.Get(key);
  if (object.is_null())
    return ApiStatus::NotFound({"", key.resource, key.name});
  if (kind == "Pod" &&
      object["spec"]["serviceAccountName"] != context.request.name) {
    return ApiStatus::BadRequest(absl::StrCat(
        "cannot bind token for serviceaccount ", Quoted(context.request.name),
        " to pod running with different serviceaccount name."));
  }
  if (!reference["uid"].empty() &&
      reference["uid"].as_string() != UidOf(object)) {
    return ApiStatus::Conflict(
        {"", kind, key.name},
        absl::StrCat("the UID in the bound object reference (",
                     reference["uid"].as_string(),
                     ") does not match the UID in record. The object might "
                     "have been deleted and then recreated"));
  }
  return claims.With(claim, Identity(object));
}

absl::Status Rejected(absl::string_view why) {
  return absl::UnauthenticatedError(
      absl::StrCat("[invalid bearer token, ", why, "]"));
}

ApiStatus ValidateLifetime(int64_t seconds) {
  if (seconds >= kMinSeconds && seconds <= kMaxSeconds) return {};
  return ApiStatus::Invalid(
      {"authentication.k8s.io", "TokenRequest", ""},
      {FieldError::Invalid(
          "spec.expirationSeconds", seconds,
          seconds < kMinSeconds
              ? "may not specify a duration less than 10 minutes"
              : "may not specify a duration larger than 2^32 seconds")});
}

}  // namespace

ApiStatusOr<Value> AnswerTokenRequest(const Value& token_request,
                                      Context& context) {
  const Request& request = context.request;
  if (!NameOf(token_request).empty() && NameOf(token_request) != request.name) {
    return ApiStatus::Invalid(
        {"authentication.k8s.io", "TokenRequest", request.name},
        {FieldError::Invalid(
            "metadata.name", NameOf(token_request),
            "must match the service account name if specified")});
  }
  const Value& account =
      context.state.Get({"serviceaccounts", request.ns, request.name});
  if (account.is_null())
    return ApiStatus::NotFound({"", "serviceaccounts", request.name});
  if (context.settings.token_signer == nullptr)
    return ApiStatus::BadRequest("tokens are issued only under `reckon serve`");

  Value spec = token_request["spec"];
  if (spec["audiences"].empty())
    spec =
        spec.With("audiences", Value::Array({context.settings.token_issuer}));
  const int64_t seconds = spec["expirationSeconds"].as_int(kDefaultSeconds);
  RECKON_RETURN_IF_ERROR(ValidateLifetime(seconds));
  RECKON_ASSIGN_OR_RETURN(
      const Value bindings,
      WithBinding(Value::Object({{"namespace", request.ns},
                                 {"serviceaccount", Identity(account)}}),
                  spec["boundObjectRef"], context));
  const int64_t issued = absl::ToUnixSeconds(context.now);
  const std::string token = context.settings.token_signer->Sign(
      Value::Object({{"aud", spec["audiences"]},
                     {"exp", issued + seconds},
                     {"iat", issued},
                     {"iss", context.settings.token_issuer},
                     {"jti", NewUid(context.random)},
                     {"kubernetes.io", bindings},
                     {"nbf", issued},
                     {"sub", ServiceAccountUser(request.ns, request.name)}}));

  const Value metadata =
      token_request["metadata"]
          .With("name", request.name)
          .With("uid", UidOf(account))
          .With("creationTimestamp", FormatTimestamp(context.now));
  return token_request.With("metadata", metadata)
      .With("spec", spec.With("expirationSeconds", seconds))
      .With("status", Value::Object({{"expirationTimestamp",
                                      FormatTimestamp(context.now +
                                                      absl::Seconds(seconds))},
                                     {"token", token}}));
}

absl::StatusOr<TokenIdentity> IdentifyToken(absl::string_view token,
                                            const Value& audiences,
                                            const State& state,
                                            const Settings& settings,
                                            absl::Time now) {
  const absl::Status invalid =
      absl::UnauthenticatedError("invalid bearer token");
  if (settings.token_signer == nullptr) return invalid;
  const Value claims = settings.token_signer->Verify(token).value_or(nullptr);
  if (claims["iss"] != settings.token_issuer) return invalid;
  if (absl::ToUnixSeconds(now) > claims["exp"].as_int())
    return Rejected("service account token has expired");

  TokenIdentity identity;
  const Value wanted =
      audiences.empty() ? Value::Array({settings.token_issuer}) : audiences;
  for (const Value& audience : wanted.items()) {
    if (claims["aud"].Contains(audience))
      identity.audiences.push_back(audience.copy_string());
  }
  if (identity.audiences.empty())
    return Rejected(absl::StrCat("token audiences ", QuotedList(claims["aud"]),
                                 " is invalid for the target audiences ",
                                 QuotedList(wanted)));

  const Value& bindings = claims["kubernetes.io"];
  const std::string ns = bindings["namespace"].copy_string();
  Value extra = Value::Object(
      {{"authentication.kubernetes.io/credential-id",
        Value::Array({absl::StrCat("JTI=", claims["jti"].as_string())})}});
  for (absl::string_view claim : {"serviceaccount", "pod", "secret", "node"}) {
    const Value& bound = bindings[claim];
    if (bound.is_null() && claim != "serviceaccount") continue;
    const Value& object =
        state.Get(BoundKey(claim, ns, bound["name"].as_string()));
    if (object.is_null() || UidOf(object) != bound["uid"].as_string()) {
      return Rejected("service account token has been invalidated");
    }
    if (claim != "pod" && claim != "node") continue;
    for (absl::string_view field : {"name", "uid"}) {
      extra = extra.With(
          absl::StrCat("authentication.kubernetes.io/", claim, "-", field),
          Value::Array({bound[field]}));
    }
  }
  const Value& account = bindings["serviceaccount"];
  identity.user = WithStanding(
      {ServiceAccountUser(ns, account["name"].as_string()),
       account["uid"].copy_string(), ServiceAccountGroups(ns), extra});
  return identity;
}

std::optional<User> AuthenticateToken(absl::string_view token,
                                      const State& state,
                                      const Settings& settings,
                                      absl::Time now) {
  absl::StatusOr<TokenIdentity> identity =
      IdentifyToken(token, nullptr, state, settings, now);
  if (!identity.ok()) return std::nullopt;
  return std::move(identity->user);
}

}  // namespace reckon
