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

Value FromFinding(const Finding& finding) {
  return Value::Object({{"name", finding.name}, {"message", finding.message}});
}
Finding ToFinding(const Value& value) {
  return {value["name"].copy_string(), value["message"].copy_string()};
}

}  // namespace

std::string RunSpec::Serialize() const {
  return ToJson(Value::Object({{"kind", FromEnum(kind)},
                               {"seed", FromCount(plan.seed)},
                               {"identitySeed", FromCount(plan.identity_seed)},
                               {"choices", FromList(plan.choices, FromChoice)},
                               {"stepsFirst", steps_first},
                               {"perturbation", perturbation}}));
}

RunSpec RunSpec::Parse(const std::string& bytes) {
  const Value value = Json(bytes);
  return {.kind = ToEnum<Kind>(value["kind"]),
          .plan = {.seed = ToCount(value["seed"]),
                   .identity_seed = ToCount(value["identitySeed"]),
                   .choices = ToList(value["choices"], ToChoice)},
          .steps_first = value["stepsFirst"].as_bool(),
          .perturbation = static_cast<int>(value["perturbation"].as_int())};
}

std::string RunSummary::Serialize() const {
  return ToJson(Value::Object({{"error", error},
                               {"fired", FromList(fired, FromEnum<ChoiceKind>)},
                               {"findings", FromList(findings, FromFinding)},
                               {"choices", FromList(choices, FromChoice)}}));
}

RunSummary RunSummary::Parse(const std::string& bytes) {
  const Value value = Json(bytes);
  return {.error = value["error"].copy_string(),
          .fired = ToList(value["fired"], ToEnum<ChoiceKind>),
          .findings = ToList(value["findings"], ToFinding),
          .choices = ToList(value["choices"], ToChoice)};
}

}  // namespace reckon::sim
