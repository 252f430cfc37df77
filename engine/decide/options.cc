#include "engine/decide/options.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "model/builtin/round_trip.h"
#include "model/builtin/table.h"
#include "model/fields/field_manager.h"
#include "model/meta/propagation.h"

namespace reckon {
namespace {

ApiStatus Refuse(absl::string_view options_kind, const FieldErrors& errors) {
  if (errors.empty()) return {};
  return ApiStatus::Invalid({"meta.k8s.io", options_kind, ""}, errors);
}

void ValidateDryRun(const Value& dry_run, FieldErrors& errors) {
  for (const Value& item : dry_run.items()) {
    if (item.as_string() == "All") continue;
    errors.push_back(FieldError::NotSupported("dryRun", dry_run, {"All"}));
    return;
  }
}

void ValidateVersionMatch(const RequestOptions& options, bool watch,
                          FieldErrors& errors) {
  const std::string& match = options.resource_version_match;
  const auto forbid = [&](absl::string_view why) {
    errors.push_back(FieldError::Forbidden("resourceVersionMatch", why));
  };
  if (watch && options.send_initial_events.has_value() &&
      match != "NotOlderThan") {
    forbid(
        "sendInitialEvents requires setting resourceVersionMatch to "
        "NotOlderThan");
  }
  if (match.empty()) {
    // A watch from the present is given a match by default.
    const std::string& version = options.resource_version;
    if (watch && !options.send_initial_events.has_value() &&
        !options.continue_token.empty() && (version.empty() || version == "0"))
      forbid("resourceVersionMatch is forbidden when continue is provided");
    return;
  }
  if (watch) {
    if (!options.send_initial_events.has_value()) {
      forbid(
          "resourceVersionMatch is forbidden for watch unless "
          "sendInitialEvents is provided");
    }
    if (match != "NotOlderThan")
      errors.push_back(FieldError::NotSupported("resourceVersionMatch", match,
                                                {"NotOlderThan"}));
  } else if (options.resource_version.empty()) {
    forbid(
        "resourceVersionMatch is forbidden unless resourceVersion is provided");
  }
  if (!options.continue_token.empty())
    forbid("resourceVersionMatch is forbidden when continue is provided");
  if (watch) return;
  if (match != "Exact" && match != "NotOlderThan") {
    errors.push_back(FieldError::NotSupported("resourceVersionMatch", match,
                                              {"Exact", "NotOlderThan", ""}));
  }
  if (match == "Exact" && options.resource_version == "0") {
    forbid(
        "resourceVersionMatch \"exact\" is forbidden for resourceVersion "
        "\"0\"");
  }
}

}  // namespace

ApiStatus ValidateWriteOptions(const Request& request) {
  const RequestOptions& options = request.options;
  FieldErrors errors;
  if (request.verb == Verb::kPatch) {
    const bool apply = request.patch_type == PatchType::kApply;
    if (apply && options.field_manager.empty()) {
      errors.push_back(
          FieldError::Required("fieldManager", "is required for apply patch"));
    } else if (!apply && options.force.has_value()) {
      errors.push_back(FieldError::Forbidden(
          "force", "may not be specified for non-apply patch"));
    }
  }
  ValidateManagerName(options.field_manager, "fieldManager", errors);
  if (!options.dry_run.empty())
    ValidateDryRun(Value::Strings(options.dry_run), errors);
  const std::string& validation = options.field_validation;
  if (!validation.empty() && validation != "Ignore" && validation != "Strict" &&
      validation != "Warn") {
    errors.push_back(FieldError::NotSupported(
        "fieldValidation", validation, {"", "Ignore", "Strict", "Warn"}));
  }
  return Refuse(request.verb == Verb::kCreate   ? "CreateOptions"
                : request.verb == Verb::kUpdate ? "UpdateOptions"
                                                : "PatchOptions",
                errors);
}

ApiStatus ValidateListOptions(const Request& request) {
  const bool watch = request.verb == Verb::kWatch;
  FieldErrors errors;
  ValidateVersionMatch(request.options, watch, errors);
  if (!watch && request.options.send_initial_events.has_value()) {
    errors.push_back(FieldError::Forbidden(
        "sendInitialEvents", "sendInitialEvents is forbidden for list"));
  }
  return Refuse("ListOptions", errors);
}

ApiStatus UndecodableDeleteOptions(absl::string_view why, Release release) {
  return release.Since(35) ? ApiStatus::BadRequest(why)
                           : ApiStatus::Unclassified(why);
}

ApiStatusOr<Value> DecodeDeleteOptions(const Request& request,
                                       Release release) {
  Value options = request.body.is_null() ? Value::Object() : request.body;
  if (!options.Has("dryRun") && !request.options.dry_run.empty()) {
    options = options.With("dryRun", Value::Strings(request.options.dry_run));
  }
  if (const Value& kind = options["kind"];
      !kind.empty() && kind != "DeleteOptions") {
    return ApiStatus::BadRequest(
        "decoded object cannot be converted to DeleteOptions");
  }
  static const Schema& schema = *FindBuiltinSchema("v1", "DeleteOptions");
  const absl::StatusOr<Value> decoded =
      RoundTrip(options, schema, nullptr, nullptr);
  if (!decoded.ok())
    return UndecodableDeleteOptions(decoded.status().message(), release);
  RECKON_RETURN_IF_ERROR(ValidateDeleteOptions(*decoded));
  return *decoded;
}

ApiStatus ValidateDeleteOptions(const Value& options) {
  FieldErrors errors;
  if (const Value& policy = options["propagationPolicy"]; !policy.is_null()) {
    if (!options["orphanDependents"].is_null()) {
      errors.push_back(FieldError::Invalid(
          "propagationPolicy", policy,
          "orphanDependents and deletionPropagation cannot be both set"));
    }
    if (!kPropagationNames.Find(policy.as_string())) {
      errors.push_back(FieldError::NotSupported(
          "propagationPolicy", policy,
          {"Foreground", "Background", "Orphan", "nil"}));
    }
  }
  ValidateDryRun(options["dryRun"], errors);
  return Refuse("DeleteOptions", errors);
}

absl::StatusOr<uint64_t> ParseResourceVersion(absl::string_view text) {
  uint64_t version = 0;
  const bool digits =
      std::all_of(text.begin(), text.end(), absl::ascii_isdigit);
  if (text.empty() || (digits && absl::SimpleAtoi(text, &version)))
    return version;
  return absl::InvalidArgumentError(
      absl::StrCat("strconv.ParseUint: parsing ", Quoted(text),
                   digits ? ": value out of range" : ": invalid syntax"));
}

ApiStatusOr<uint64_t> RequestedVersion(const Request& request) {
  const std::string& text = request.options.resource_version;
  const absl::StatusOr<uint64_t> version = ParseResourceVersion(text);
  if (version.ok()) return *version;
  const std::string error =
      FieldError::Invalid("resourceVersion", text, version.status().message())
          .ToString();
  if (request.verb == Verb::kGet || request.verb == Verb::kWatch)
    return ApiStatus::Unclassified(error);
  return ApiStatus::BadRequest(
      absl::StrCat("invalid resource version: ", error));
}

ApiStatus CheckVersionReached(uint64_t wanted, uint64_t current) {
  if (wanted <= current) return {};
  const Value cause = Value::Object({{"message", "Too large resource version"},
                                     {"reason", "ResourceVersionTooLarge"}});
  return {504, "Timeout",
          absl::StrCat("Timeout: Too large resource version: ", wanted,
                       ", current: ", current),
          Value::Object(
              {{"causes", Value::Array({cause})}, {"retryAfterSeconds", 1}})};
}

}  // namespace reckon
