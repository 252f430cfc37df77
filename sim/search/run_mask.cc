#include "sim/search/run_mask.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "engine/secrets/marker.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon::sim {

RunMask::RunMask(const Scenario& scenario,
                 absl::Span<const EventLog* const> logs) {
  const auto learn = [&](const Value& object) {
    mask_.Learn(object);
    if (IsSecret(object)) secrets_.push_back(object);
  };
  for (const Value& object : scenario.objects) learn(object);
  for (const Step& step : scenario.steps) {
    for (const Value& object : step.objects()) learn(object);
  }
  for (const EventLog* log : logs) RECKON_CHECK(mask_.Learn(*log).ok());
}

void RunMask::Hide(std::string& text) const { text = mask_.HideIn(text); }

void RunMask::Hide(Value& document) const {
  proto::Event event;
  event.mutable_run_start()->set_scenario(ToJson(document));
  document =
      Json(WithoutMarkerNumbers(mask_.Hide(event).run_start().scenario()));
}

void RunMask::Hide(Finding& finding) const {
  // It may hold a field's path, and so a key or a list's item.
  finding.name = mask_.HideIn(finding.name, TextRole::kName);
  finding.field = mask_.HideIn(finding.field, TextRole::kName);
  Hide(finding.message);
}

void RunMask::Hide(Waiver& waiver) const {
  waiver.finding = mask_.HideIn(waiver.finding, TextRole::kName);
  waiver.field = mask_.HideIn(waiver.field, TextRole::kName);
}

void RunMask::Hide(Choice& choice) const {
  for (ActionId* action : {&choice.at, &choice.until}) {
    action->key.name = mask_.HideIn(action->key.name, TextRole::kName);
    action->call = mask_.HideIn(action->call, TextRole::kField);
  }
}

absl::Status RunMask::HideInError(const absl::Status& error) const {
  std::string message = mask_.HideIn(error.message());
  if (absl::StrContains(absl::AsciiStrToLower(message), "secret")) {
    for (const Value& secret : secrets_) {
      if (!absl::StrContains(message, NameOf(secret))) continue;
      message = mask_.HideInAnswer(message, secret);
    }
  }
  return absl::Status(error.code(), message);
}

}  // namespace reckon::sim
