#include "engine/audit/cloud_logging.h"

#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "model/object.h"

namespace reckon {
namespace {

Value BodyOf(const Value& body) {
  const Value bare = body.is_object() ? body.Without("@type") : body;
  return bare.empty() ? Value() : WithIntegers(bare);
}

// By google.rpc.Code.
int HttpCodeOf(int64_t code) {
  constexpr int kCodes[] = {200, 499, 500, 400, 504, 404, 409, 403, 429,
                            400, 409, 400, 501, 500, 503, 500, 401};
  return code >= 0 && code < std::ssize(kCodes) ? kCodes[code] : 500;
}

// From "apps/v1/namespaces/shop/deployments/web/status".
Value ReferenceOf(absl::string_view resource_name, absl::string_view method) {
  std::vector<absl::string_view> parts = absl::StrSplit(resource_name, '/');
  if (parts.size() < 3) return nullptr;
  Value reference =
      Value::Object({{"apiGroup", parts[0] == "core" ? "" : parts[0]},
                     {"apiVersion", parts[1]}});
  size_t next = 2;
  // A Namespace may be named as if it were within itself.
  if (parts[2] == "namespaces" && parts.size() > 4 &&
      (parts[4] == "namespaces" ||
       !absl::StartsWith(method, "io.k8s.core.v1.namespaces."))) {
    reference = reference.With("namespace", parts[3]);
    next = 4;
  }
  for (const char* key : {"resource", "name", "subresource"}) {
    if (next < parts.size()) reference = reference.With(key, parts[next++]);
  }
  return reference;
}

}  // namespace

Value WithIntegers(const Value& value) {
  constexpr double kLargestExact = 9007199254740992.0;
  if (value.is_double()) {
    const double number = value.as_double();
    return std::abs(number) <= kLargestExact && number == std::trunc(number)
               ? Value(static_cast<int64_t>(number))
               : value;
  }
  Value result = value;
  for (size_t i = 0; i < value.items().size(); ++i) {
    const Value item = WithIntegers(value.item(i));
    if (!item.SameAs(value.item(i))) result = result.WithItem(i, item);
  }
  for (const Member& member : value.members()) {
    // With would keep a double that equals the integer.
    const Value inner = WithIntegers(member.value);
    if (!inner.SameAs(member.value))
      result = result.Without(member.key()).With(member.key(), inner);
  }
  return result;
}

Value AuditEventOfLogEntry(const Value& entry) {
  const Value& payload = entry["protoPayload"];
  const absl::string_view method = payload["methodName"].as_string();
  if (payload["serviceName"] != "k8s.io" &&
      !absl::StartsWith(method, "io.k8s."))
    return nullptr;
  const absl::string_view verb = method.substr(method.rfind('.') + 1);
  const Value& operation = entry["operation"];
  const Value response = BodyOf(payload["response"]);
  Value status = response["kind"] == "Status"
                     ? response
                     : Value().With("message", payload["status"]["message"]);
  if (!status.Has("code")) {
    const int code = HttpCodeOf(payload["status"]["code"].as_int());
    status = status.With("code", code == 200 && verb == "create" ? 201 : code);
  }
  // The query is lost, but only a dry run makes an object with no version.
  const bool is_dry_run = verb == "create" && !UidOf(response).empty() &&
                          ResourceVersionOf(response) == 0;
  return Value::Object(
      {{"auditID", operation.Has("id") ? operation["id"] : entry["insertId"]},
       {"stage", operation["first"].as_bool() && !operation["last"].as_bool()
                     ? "ResponseStarted"
                     : "ResponseComplete"},
       {"requestURI", is_dry_run ? "?dryRun=All" : ""},
       {"verb", verb},
       {"user", Value().With("username",
                             payload["authenticationInfo"]["principalEmail"])},
       {"userAgent", payload["requestMetadata"]["callerSuppliedUserAgent"]},
       {"objectRef", ReferenceOf(payload["resourceName"].as_string(), method)},
       {"responseStatus", status},
       {"requestObject", BodyOf(payload["request"])},
       {"responseObject", response},
       {"stageTimestamp", entry["timestamp"]},
       {"annotations", entry["labels"]}});
}

}  // namespace reckon
