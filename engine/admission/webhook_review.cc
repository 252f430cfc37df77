#include "engine/admission/webhook_review.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "engine/auth/users.h"
#include "model/base/enum_table.h"
#include "model/json.h"
#include "model/meta/webhook_config.h"
#include "model/object.h"

namespace reckon {
namespace {

Value WithUnlessEmpty(const Value& object, absl::string_view key,
                      const Value& value) {
  return value.empty() ? object : object.With(key, value);
}

// Of what the request carries: a Scale, say, on that subresource.
Value GroupVersionKind(const Kind& kind, absl::string_view subresource) {
  const Subresource* part = kind.FindSubresource(subresource);
  const GroupVersion type =
      GroupVersion::Parse(part ? part->api_version : kind.api_version);
  return Value::Object({{"group", type.group},
                        {"version", type.version},
                        {"kind", part ? part->kind : kind.kind}});
}

Value GroupVersionResource(const Kind& kind) {
  return Value::Object({{"group", kind.group},
                        {"version", kind.version},
                        {"resource", kind.plural}});
}

// A patch is shown as the create or the update that it amounts to.
Value OptionsOf(const Admission& admission) {
  Value options = admission.delete_options.With("kind", "DeleteOptions");
  if (admission.operation != Admission::Operation::kDelete) {
    const RequestOptions& sent = admission.context.request.options;
    const bool creates = admission.operation == Admission::Operation::kCreate;
    options =
        Value::Object({{"kind", creates ? "CreateOptions" : "UpdateOptions"}});
    options = WithUnlessEmpty(options, "dryRun", Value::Strings(sent.dry_run));
    options = WithUnlessEmpty(options, "fieldManager", sent.field_manager);
    options =
        WithUnlessEmpty(options, "fieldValidation", sent.field_validation);
  }
  return options.With("apiVersion", "meta.k8s.io/v1");
}

absl::Status CheckPatchFields(const Value& response, bool mutating) {
  const bool has_patch = !response["patch"].empty();
  const bool has_type = !response["patchType"].is_null();
  if (!mutating && (has_patch || has_type)) {
    return absl::UnknownError(
        absl::StrCat("validating webhook may not return response.",
                     has_patch ? "patch" : "patchType"));
  }
  if (has_patch == has_type) return absl::OkStatus();
  return absl::UnknownError(
      has_patch ? "webhook returned response.patch but not response.patchType"
                : "webhook returned response.patchType but not response.patch");
}

absl::Status CheckAnswer(const Value& review, const Value& answer,
                         bool checks_patch, bool mutating) {
  const Value& response = answer["response"];
  if (!response.is_object()) {
    return absl::UnknownError("webhook response was absent");
  }
  RECKON_RETURN_IF_ERROR(CheckReviewUid(review, answer));
  RECKON_RETURN_IF_ERROR(CheckReviewType(review, answer));
  return checks_patch ? CheckPatchFields(response, mutating) : absl::OkStatus();
}

absl::StatusOr<Value> DecodePatch(const Value& text) {
  if (text.empty()) return Value();
  std::string json;
  if (!text.is_string() || !absl::Base64Unescape(text.as_string(), &json)) {
    return absl::UnknownError("illegal base64 data");
  }
  RECKON_ASSIGN_OR_RETURN(Value patch, ParseJson(json));
  if (patch.is_array() || patch.is_null()) return patch;
  return absl::UnknownError(
      absl::StrCat("json: cannot unmarshal ", patch.type_name(),
                   " into Go value of type jsonpatch.Patch"));
}

absl::Status Prefixed(absl::string_view prefix, const absl::Status& status) {
  return absl::UnknownError(absl::StrCat(prefix, ": ", status.message()));
}

// The answer's `response`, with its patch decoded, or why the call failed.
absl::StatusOr<Value> Exchange(const Value& webhook, const WebhookView& view,
                               bool mutating) {
  Context& context = view.admission.context;
  const absl::string_view version =
      ReviewVersionOf(webhook["admissionReviewVersions"]);
  const Value review =
      Value::Object({{"apiVersion", absl::StrCat("admission.k8s.io/", version)},
                     {"kind", "AdmissionReview"},
                     {"request", DescribeRequest(view)
                                     .With("uid", NewUid(context.random))
                                     .With("object", view.object)
                                     .With("oldObject", view.old)}});
  const absl::StatusOr<Value> answer = context.webhooks.Call(
      {webhook["clientConfig"], review,
       absl::Seconds(webhook["timeoutSeconds"].as_int(10))});
  if (!answer.ok()) return Prefixed("failed to call webhook", answer.status());
  const bool strict = version == "v1";
  if (const absl::Status status =
          CheckAnswer(review, *answer, strict, mutating);
      !status.ok()) {
    return Prefixed("received invalid webhook response", status);
  }
  const Value& response = (*answer)["response"];
  for (const Value& warning : response["warnings"].items()) {
    const absl::string_view text = warning.as_string();
    // No header could carry a control character.
    if (!text.empty() &&
        std::none_of(text.begin(), text.end(), absl::ascii_iscntrl)) {
      context.warnings.emplace_back(text);
    }
  }
  if (!mutating || !response["allowed"].as_bool()) {
    return response.Without("patch");
  }
  const absl::StatusOr<Value> patch = DecodePatch(response["patch"]);
  if (!patch.ok()) {
    return Prefixed("received undecodable patch in webhook response",
                    patch.status());
  }
  const absl::string_view type = response["patchType"].as_string();
  if (strict && !patch->empty() && type != "JSONPatch") {
    return absl::UnknownError("unsupported patch type " + Quoted(type));
  }
  return response.With("patch", *patch);
}

ApiStatus Denial(absl::string_view name, const Value& status) {
  const absl::string_view reason = status["reason"].as_string();
  const absl::string_view message = status["message"].as_string();
  const absl::string_view why = message.empty() ? reason : message;
  const int64_t code = std::max<int64_t>(status["code"].as_int(), 400);
  return {
      code < 600 ? static_cast<int>(code) : 500, reason,
      absl::StrCat("admission webhook ", Quoted(name), " denied the request",
                   why.empty() ? " without explanation" : ": ", why),
      status["details"].is_object() ? status["details"] : Value()};
}

}  // namespace

absl::string_view OperationName(Admission::Operation operation) {
  static constexpr auto kNames = MakeEnumTable<Admission::Operation>(
      {{Admission::Operation::kCreate, "CREATE"},
       {Admission::Operation::kUpdate, "UPDATE"},
       {Admission::Operation::kDelete, "DELETE"}});
  return kNames[operation];
}

bool IgnoresFailures(const Value& webhook) {
  return webhook["failurePolicy"].as_string() == "Ignore";
}

Value DescribeRequest(const WebhookView& view) {
  const Admission& admission = view.admission;
  const absl::string_view subresource = admission.subresource;
  Value request = Value::Object(
      {{"kind", GroupVersionKind(view.kind, subresource)},
       {"resource", GroupVersionResource(view.kind)},
       {"requestKind", GroupVersionKind(admission.kind, subresource)},
       {"requestResource", GroupVersionResource(admission.kind)},
       {"operation", OperationName(admission.operation)},
       {"userInfo", UserInfo(CallingUser(admission.context.request.caller))},
       {"dryRun", admission.dry_run},
       {"options", OptionsOf(admission)}});
  request = WithUnlessEmpty(request, "subResource", subresource);
  request = WithUnlessEmpty(request, "requestSubResource", subresource);
  if (admission.context.request.verb != Verb::kDeleteCollection) {
    request = WithUnlessEmpty(request, "name", admission.name);
  }
  // A Namespace counts as being in itself.
  return WithUnlessEmpty(
      request, "namespace",
      admission.kind.storage == "namespaces" ? admission.name : admission.ns);
}

ApiStatusOr<Value> Review(const Value& webhook, const WebhookView& view,
                          bool mutating) {
  const std::string name = webhook["name"].copy_string();
  const auto note = [&](const ApiStatus& status, bool refused) {
    view.admission.context.webhook_effects.push_back(
        {.name = name,
         .message = std::string(status.message()),
         .refused = refused});
    return refused ? ApiStatusOr<Value>(status) : Value();
  };
  // No dry run is turned away: sideEffects is always None or NoneOnDryRun.
  const absl::StatusOr<Value> response = Exchange(webhook, view, mutating);
  if (!response.ok()) {
    return note(ApiStatus::Internal(absl::StrCat("failed calling webhook ",
                                                 Quoted(name), ": ",
                                                 response.status().message())),
                /*refused=*/!IgnoresFailures(webhook));
  }
  if ((*response)["allowed"].as_bool()) return (*response)["patch"];
  return note(Denial(name, (*response)["status"]), /*refused=*/true);
}

}  // namespace reckon
