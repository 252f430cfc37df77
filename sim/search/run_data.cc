#include "sim/search/run_data.h"

#include "model/json.h"

namespace reckon::sim {
namespace {

// Both ends are the same build, so an enum travels as its number.
template <typename Enum>
Value FromEnum(Enum value) {
  return static_cast<int>(value);
}
template <typename Enum>
Enum ToEnum(const Value& value) {
  return static_cast<Enum>(value.as_int());
}

// Any 64 bits survive as a signed number.
Value FromCount(uint64_t count) { return static_cast<int64_t>(count); }
uint64_t ToCount(const Value& value) {
  return static_cast<uint64_t>(value.as_int());
}

template <typename Item, typename Convert>
Value FromList(const std::vector<Item>& list, Convert convert) {
  std::vector<Value> items;
  items.reserve(list.size());
  for (const Item& item : list) items.push_back(convert(item));
  return Value::Array(std::move(items));
}
template <typename Convert>
auto ToList(const Value& value, Convert convert) {
  std::vector<decltype(convert(value))> list;
  for (const Value& item : value.items()) list.push_back(convert(item));
  return list;
}

Value FromKey(const ObjectKey& key) {
  return Value::Array({key.resource, key.ns, key.name});
}
ObjectKey ToKey(const Value& value) {
  return {value.item(0).copy_string(), value.item(1).copy_string(),
          value.item(2).copy_string()};
}

Value FromAction(const ActionId& id) {
  return Value::Array({FromEnum(id.verb), id.process, id.actor, FromKey(id.key),
                       id.subresource, id.call, FromCount(id.occurrence)});
}
ActionId ToAction(const Value& value) {
  return {ToEnum<ActionId::Verb>(value.item(0)),
          value.item(1).copy_string(),
          value.item(2).copy_string(),
          ToKey(value.item(3)),
          value.item(4).copy_string(),
          value.item(5).copy_string(),
          ToCount(value.item(6))};
}

Value FromChoice(const Choice& choice) {
  return Value::Array({FromEnum(choice.kind), FromAction(choice.at),
                       FromAction(choice.until), choice.process,
                       choice.resource, FromCount(choice.amount)});
}
Choice ToChoice(const Value& value) {
  return {ToEnum<ChoiceKind>(value.item(0)), ToAction(value.item(1)),
          ToAction(value.item(2)),           value.item(3).copy_string(),
          value.item(4).copy_string(),       ToCount(value.item(5))};
}

Value FromText(const std::string& text) { return text; }
std::string ToText(const Value& value) { return value.copy_string(); }

Value FromDuration(absl::Duration duration) {
  return absl::ToInt64Nanoseconds(duration);
}
absl::Duration ToDuration(const Value& value) {
  return absl::Nanoseconds(value.as_int());
}

Value FromPlan(const Plan& plan) {
  return Value::Array({FromCount(plan.seed), FromCount(plan.identity_seed),
                       FromList(plan.choices, FromChoice), plan.steps_left_out,
                       FromList(plan.timetable, FromDuration),
                       FromCount(plan.most_actions), FromCount(plan.variant)});
}
Plan ToPlan(const Value& value) {
  return {ToCount(value.item(0)),
          ToCount(value.item(1)),
          ToList(value.item(2), ToChoice),
          static_cast<uint32_t>(value.item(3).as_int()),
          ToList(value.item(4), ToDuration),
          ToCount(value.item(5)),
          ToCount(value.item(6))};
}

Value FromVariation(const Variation& variation) {
  return Value::Array(
      {variation.steps_first, variation.perturbation,
       variation.quiet ? FromDuration(*variation.quiet) : Value(),
       variation.cycles_of_a_schedule, variation.makes_timetable,
       variation.probes, variation.most_cycles});
}
Variation ToVariation(const Value& value) {
  return {value.item(0).as_bool(),
          static_cast<int>(value.item(1).as_int()),
          value.item(2).is_null()
              ? std::nullopt
              : std::make_optional(ToDuration(value.item(2))),
          static_cast<int>(value.item(3).as_int()),
          value.item(4).as_bool(),
          value.item(5).as_bool(),
          static_cast<int>(value.item(6).as_int())};
}

Value FromStep(const KeyedPath::Step& step) {
  return Value::Array({step.name, step.index ? Value(*step.index) : Value(),
                       step.label, step.is_text});
}
KeyedPath::Step ToStep(const Value& value) {
  return {ToText(value.item(0)),
          value.item(1).is_null()
              ? std::nullopt
              : std::make_optional<size_t>(ToCount(value.item(1))),
          ToText(value.item(2)), value.item(3).as_bool()};
}

Value FromFinding(const Finding& finding) {
  return Value::Array(
      {finding.name, finding.message, FromKey(finding.key),
       FromCount(finding.sequence), FromEnum(finding.level),
       FromEnum(finding.check), FromCount(finding.judged_at), finding.kind,
       FromKey(finding.identity), FromKey(finding.parent),
       FromList(finding.path.steps, FromStep), finding.field, finding.actor});
}
Finding ToFinding(const Value& value) {
  return {ToText(value.item(0)),
          ToText(value.item(1)),
          ToKey(value.item(2)),
          ToCount(value.item(3)),
          ToEnum<Level>(value.item(4)),
          ToEnum<Check>(value.item(5)),
          ToCount(value.item(6)),
          ToText(value.item(7)),
          ToKey(value.item(8)),
          ToKey(value.item(9)),
          {ToList(value.item(10), ToStep)},
          ToText(value.item(11)),
          ToText(value.item(12))};
}

Value FromSkip(const Skip& skip) {
  return Value::Array({FromEnum(skip.check), skip.object, skip.reason});
}
Skip ToSkip(const Value& value) {
  return {ToEnum<Check>(value.item(0)), ToText(value.item(1)),
          ToText(value.item(2))};
}

Value FromPermission(const Permission& each) {
  return Value::Array({each.account, each.verb, each.api_group, each.resource});
}
Permission ToPermission(const Value& value) {
  return {ToText(value.item(0)), ToText(value.item(1)), ToText(value.item(2)),
          ToText(value.item(3))};
}

}  // namespace

std::string RunSpec::Serialize() const {
  return ToJson(
      Value::Array({FromEnum(kind), FromPlan(plan), FromVariation(variation)}));
}

RunSpec RunSpec::Parse(const std::string& bytes) {
  const Value value = Json(bytes);
  return {ToEnum<Kind>(value.item(0)), ToPlan(value.item(1)),
          ToVariation(value.item(2))};
}

std::string RunSummary::Serialize() const {
  return ToJson(Value::Array(
      {error, FromList(fired, FromEnum<ChoiceKind>),
       FromList(findings, FromFinding), FromPlan(plan),
       FromList(skipped, FromSkip), FromList(used_waivers, FromCount),
       FromList(matched_paths, FromText),
       FromList(used_permissions, FromPermission), FromCount(variant),
       FromEnum(outcome), FromEnum(loss), FromList(notes, FromText)}));
}

RunSummary RunSummary::Parse(const std::string& bytes) {
  const Value value = Json(bytes);
  return {ToText(value.item(0)),
          ToList(value.item(1), ToEnum<ChoiceKind>),
          ToList(value.item(2), ToFinding),
          ToPlan(value.item(3)),
          ToList(value.item(4), ToSkip),
          ToList(value.item(5), ToCount),
          ToList(value.item(6), ToText),
          ToList(value.item(7), ToPermission),
          ToCount(value.item(8)),
          ToEnum<StepOutcome>(value.item(9)),
          ToEnum<Loss>(value.item(10)),
          ToList(value.item(11), ToText)};
}

}  // namespace reckon::sim
