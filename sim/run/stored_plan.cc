#include "sim/run/stored_plan.h"

#include "absl/strings/str_cat.h"
#include "model/base/printable.h"

namespace reckon::sim {

void StoreChoice(const Choice& choice, proto::Choice& message) {
  message.set_kind(std::string(ChoiceKindName(choice.kind)));
  choice.at.ToProto(*message.mutable_action());
  if (!choice.until.empty()) {
    choice.until.ToProto(*message.mutable_until_action());
  }
  message.set_process(choice.process);
  message.set_resource(choice.resource);
  message.set_amount(choice.amount);
}

void StorePlan(const Plan& plan, proto::RunStart& message) {
  message.set_seed(plan.seed);
  message.set_identity_seed(plan.identity_seed);
  message.set_steps_left_out(plan.steps_left_out);
  message.set_most_actions(plan.most_actions);
  for (const absl::Duration time : plan.timetable)
    message.add_timetable_micros(absl::ToInt64Microseconds(time));
  for (const Choice& choice : plan.choices) {
    StoreChoice(choice, *message.add_choices());
  }
}

absl::StatusOr<Plan> LoadPlan(const proto::RunStart& message) {
  Plan plan = {.seed = message.seed(),
               .identity_seed = message.identity_seed(),
               .steps_left_out = message.steps_left_out(),
               .most_actions = message.most_actions()};
  for (const int64_t time : message.timetable_micros())
    plan.timetable.push_back(absl::Microseconds(time));
  for (const proto::Choice& choice : message.choices()) {
    const std::optional<ChoiceKind> kind = ParseChoiceKind(choice.kind());
    if (!kind) {
      return absl::InvalidArgumentError(
          absl::StrCat("the run needs a newer reckon: it makes the choice \"",
                       Printable(choice.kind()), "\""));
    }
    plan.choices.push_back({*kind, ActionId::FromProto(choice.action()),
                            ActionId::FromProto(choice.until_action()),
                            choice.process(), choice.resource(),
                            choice.amount()});
  }
  return plan;
}

void MigrateChoice(const ActionNames& names, proto::Choice& message) {
  if (!message.at().empty()) {
    names.Parse(message.at()).ToProto(*message.mutable_action());
  }
  if (!message.until().empty()) {
    names.Parse(message.until()).ToProto(*message.mutable_until_action());
  }
  message.clear_at();
  message.clear_until();
}

}  // namespace reckon::sim
