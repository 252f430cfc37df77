#include "engine/admission/webhooks.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/admission/expressions.h"
#include "engine/admission/patched_object.h"
#include "engine/admission/webhook_match.h"
#include "engine/admission/webhook_review.h"
#include "model/meta/type_name.h"
#include "model/patch/json_patch.h"

namespace reckon {
namespace {

constexpr absl::string_view kMutating =
    "mutatingwebhookconfigurations.admissionregistration.k8s.io";
constexpr absl::string_view kValidating =
    "validatingwebhookconfigurations.admissionregistration.k8s.io";

std::vector<Value> WebhooksFor(const Admission& admission,
                               absl::string_view configurations) {
  std::vector<Value> webhooks;
  // Else a broken webhook could keep itself from being removed.
  if (admission.kind.group == "admissionregistration.k8s.io") return webhooks;
  if (admission.kind.is_review() &&
      admission.kind.release.Has("ExcludeAdmissionWebhookVirtualResources"))
    return webhooks;
  admission.context.state.ForEach(
      configurations, "", [&](const Value& configuration) {
        const absl::Span<const Value> own = configuration["webhooks"].items();
        webhooks.insert(webhooks.end(), own.begin(), own.end());
      });
  return webhooks;
}

// A condition that cannot be evaluated refuses the request or skips the
// webhook, as its failurePolicy says.
ApiStatusOr<bool> MeetsConditions(const Value& webhook,
                                  const WebhookView& view) {
  if (webhook["matchConditions"].empty()) return true;
  const absl::StatusOr<bool> met =
      CompileExpressions(webhook, view.admission)
          ->MeetsConditions(InputsOf(view, /*params=*/nullptr));
  if (met.ok()) return *met;
  const Admission& admission = view.admission;
  const bool ignored = IgnoresFailures(webhook);
  admission.context.webhook_effects.push_back(
      {.name = webhook["name"].copy_string(),
       .message = std::string(met.status().message()),
       .refused = !ignored});
  if (ignored) return false;
  return ApiStatus::Forbidden(admission.kind.AsResource(admission.name),
                              met.status().message());
}

// Nothing if the webhook is not to be called.
ApiStatusOr<std::optional<WebhookView>> ViewFor(const Value& webhook,
                                                const Admission& admission) {
  using Optional = std::optional<WebhookView>;
  RECKON_ASSIGN_OR_RETURN(const Kind* kind, MatchWebhook(webhook, admission));
  if (kind == nullptr) return Optional();
  RECKON_ASSIGN_OR_RETURN(WebhookView view, ViewIn(*kind, admission));
  RECKON_ASSIGN_OR_RETURN(const bool met, MeetsConditions(webhook, view));
  return met ? Optional(std::move(view)) : Optional();
}

// The patched object, canonical and in the request's version.
ApiStatusOr<Value> Patched(const Value& webhook, const WebhookView& view,
                           const Value& patch) {
  const std::string culprit =
      "admission webhook " + Quoted(webhook["name"].as_string());
  if (view.object.is_null()) {
    return ApiStatus::Internal(culprit +
                               " attempted to modify the object, which is not "
                               "supported for this operation");
  }
  const ApiStatusOr<Value> patched = ApplyJsonPatch(view.object, patch);
  if (!patched.ok()) {
    return ApiStatus::Internal(patched.status().IsInvalid()
                                   ? WhyPatchFails(view.object, patch)
                                   : patched.status().message());
  }
  if (DescribeType(*patched) != DescribeType(view.object)) {
    return ApiStatus::Internal(absl::StrCat(
        culprit, " changed the object's type to ", DescribeType(*patched)));
  }
  return InRequestVersion(*patched, view, /*unknown_fields=*/nullptr);
}

// The mutating webhooks of one request, and which of them is owed another call.
class Mutators {
 public:
  Mutators(Admission& admission, std::vector<Value> webhooks)
      : admission_(admission),
        webhooks_(std::move(webhooks)),
        turns_(webhooks_.size(), Turn::kDue) {}

  ApiStatus Run(bool run_twice, absl::FunctionRef<ApiStatus()> rerun_plugins) {
    RECKON_RETURN_IF_ERROR(RunRound());
    if (!changed_ && !run_twice) return {};
    const Value before = admission_.object;
    RECKON_RETURN_IF_ERROR(rerun_plugins());
    if (admission_.object != before) NoteChange();
    return RunRound();
  }

 private:
  enum class Turn { kDue, kIfChanged, kOver };

  ApiStatus RunRound() {
    for (size_t i = 0; i < webhooks_.size(); ++i) {
      if (turns_[i] != Turn::kDue) continue;
      turns_[i] = Turn::kOver;
      const Value& webhook = webhooks_[i];
      RECKON_ASSIGN_OR_RETURN(const std::optional<WebhookView> view,
                              ViewFor(webhook, admission_));
      if (!view.has_value()) continue;
      RECKON_RETURN_IF_ERROR(Call(webhook, *view));
      if (webhook["reinvocationPolicy"].as_string() == "IfNeeded") {
        turns_[i] = Turn::kIfChanged;
      }
    }
    return {};
  }

  ApiStatus Call(const Value& webhook, const WebhookView& view) {
    RECKON_ASSIGN_OR_RETURN(const Value patch,
                            Review(webhook, view, /*mutating=*/true));
    if (patch.empty()) return {};
    const ApiStatusOr<Value> object = Patched(webhook, view, patch);
    admission_.context.webhook_effects.push_back(
        {.name = webhook["name"].copy_string(),
         .patch = patch,
         .message = std::string(object.status().message()),
         .refused = !object.ok()});
    if (!object.ok() || *object == admission_.object) return object.status();
    admission_.object = *object;
    NoteChange();
    return {};
  }

  void NoteChange() {
    changed_ = true;
    for (Turn& turn : turns_) {
      if (turn == Turn::kIfChanged) turn = Turn::kDue;
    }
  }

  Admission& admission_;
  const std::vector<Value> webhooks_;
  std::vector<Turn> turns_;
  bool changed_ = false;
};

}  // namespace

ApiStatus CallMutatingWebhooks(Admission& admission, bool run_twice,
                               absl::FunctionRef<ApiStatus()> rerun_plugins) {
  return Mutators(admission, WebhooksFor(admission, kMutating))
      .Run(run_twice, rerun_plugins);
}

ApiStatus CallValidatingWebhooks(const Admission& admission) {
  std::vector<std::pair<Value, WebhookView>> calls;
  for (const Value& webhook : WebhooksFor(admission, kValidating)) {
    RECKON_ASSIGN_OR_RETURN(const std::optional<WebhookView> view,
                            ViewFor(webhook, admission));
    if (view.has_value()) calls.emplace_back(webhook, *view);
  }
  ApiStatus first_refusal;
  for (const auto& [webhook, view] : calls) {
    const ApiStatus status = Review(webhook, view, /*mutating=*/false).status();
    if (first_refusal.ok()) first_refusal = status;
  }
  return first_refusal;
}

}  // namespace reckon
