#include "sim/step_reader.h"

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "engine/manifests/manifest.h"
#include "model/meta/selector.h"
#include "model/object.h"
#include "sim/scenario_fields.h"

namespace reckon::sim {
namespace {

using fields::Bad;
using Kind = Step::Kind;

constexpr size_t kMostSteps = 10'000;
constexpr absl::Duration kDefaultTimeout = absl::Hours(1);

// The keys that may stand beside a verb.
std::vector<absl::string_view> KeysOf(Kind kind) {
  switch (kind) {
    case Kind::kApply:
      return {"refused", "derived"};
    case Kind::kPatch:
      return {"jsonPatch", "selector", "limit", "refused", "derived"};
    case Kind::kDelete:
      return {"propagation", "selector", "limit", "refused", "derived"};
    case Kind::kFail:
    case Kind::kEvict:
      return {"selector", "limit", "refused", "derived"};
    case Kind::kWaitFor:
      return {"timeout"};
    default:
      return {};
  }
}

absl::StatusOr<Kind> VerbOf(const Value& value, const std::string& where) {
  RECKON_RETURN_IF_ERROR(fields::CheckKeys(
      value, where,
      {"apply", "patch", "delete", "fail", "evict", "settle", "wait", "waitFor",
       "check", "repeat", "steps", "propagation", "jsonPatch", "selector",
       "limit", "refused", "timeout", "derived"}));
  std::vector<Kind> verbs;
  for (const Member& member : value.members()) {
    if (const auto kind = kStepNames.Find(member.key())) verbs.push_back(*kind);
  }
  if (verbs.size() != 1) {
    return Bad(where, absl::StrCat("expected one of ", kStepNames.Join(", "),
                                   " and repeat"));
  }
  const absl::string_view verb = kStepNames[verbs[0]];
  for (const Member& member : value.members()) {
    if (member.key() != verb &&
        !absl::c_linear_search(KeysOf(verbs[0]), member.key())) {
      return Bad(absl::StrCat(where, ".", member.key()),
                 absl::StrCat("this key cannot be used with ", verb));
    }
  }
  return verbs[0];
}

absl::StatusOr<Value> ParseTarget(Value target, const Step& step,
                                  const std::string& where) {
  if (step.kind == Kind::kFail || step.kind == Kind::kEvict) {
    if (target.is_string()) target = kPod.New({"", target.copy_string()});
    if (!target.Has("kind") && (target.is_object() || target.is_null()))
      target = target.With("apiVersion", "v1").With("kind", "Pod");
    if (Type::Of(target) != kPod) return Bad(where, "expected a Pod");
  }
  if (step.selector.empty()) return fields::ParseObject(target, where);
  if (const std::string fault = FaultOfObject(target); !fault.empty())
    return Bad(where, fault);
  if (!NameOf(target).empty())
    return Bad(where, "expected metadata.name or a selector, and not both");
  return target.Has("metadata") ? target
                                : target.With("metadata", Value::Object());
}

absl::Status ParseTargets(const Value& argument, const std::string& where,
                          ObjectReader read, Step& step) {
  const bool takes_files =
      step.kind == Kind::kApply || step.kind == Kind::kDelete;
  std::vector<Value> objects;
  const Value items = argument.is_array() ? argument : Value::Array({argument});
  for (const Value& item : items.items()) {
    if (!item.is_string() || !takes_files) {
      objects.push_back(item);
      continue;
    }
    const absl::StatusOr<std::vector<Value>> found = read(item);
    if (!found.ok()) return Bad(where, found.status().message());
    if (found->empty())
      return Bad(where, absl::StrCat(item.as_string(), " holds no object"));
    objects.insert(objects.end(), found->begin(), found->end());
    step.files = argument;
  }
  if (objects.empty()) return Bad(where, "expected at least one object");
  for (Value& object : objects) {
    RECKON_ASSIGN_OR_RETURN(object, ParseTarget(object, step, where));
  }
  step.object = objects.front();
  step.others.assign(objects.begin() + 1, objects.end());
  return absl::OkStatus();
}

absl::Status ParseSelector(const Value& value, const std::string& where,
                           Step& step) {
  if (value.Has("selector")) {
    step.selector = value["selector"].copy_string();
    if (step.selector.empty())
      return Bad(where + ".selector", "expected labels, such as app=web");
    const auto parsed = LabelSelector::Parse(step.selector);
    if (!parsed.ok())
      return Bad(where + ".selector", parsed.status().message());
  }
  if (value.Has("limit") &&
      (value["limit"].as_int() < 1 || step.selector.empty())) {
    return Bad(
        where + ".limit",
        "expected a number of 1 or more, in a step that has a `selector`");
  }
  step.limit = value["limit"].as_int();
  return absl::OkStatus();
}

absl::Status ParseRequest(const Value& value, const std::string& where,
                          ObjectReader read, Step& step) {
  if (value.Has("propagation") && !value["propagation"].is_string()) {
    return Bad(where + ".propagation",
               "expected Background, Foreground or Orphan");
  }
  step.propagation = value["propagation"].copy_string();
  RECKON_RETURN_IF_ERROR(ParseSelector(value, where, step));
  RECKON_RETURN_IF_ERROR(
      ParseTargets(value[kStepNames[step.kind]], where, read, step));
  if (value.Has("jsonPatch")) {
    step.json_patch = value["jsonPatch"];
    if (step.json_patch.items().empty())
      return Bad(where + ".jsonPatch", "expected a list of operations");
    for (const Value& object : step.objects()) {
      if (object.Without("metadata").size() > 2 ||
          !object["metadata"].Without("name").Without("namespace").empty())
        return Bad(where,
                   "with jsonPatch, patch may have only apiVersion, kind, "
                   "metadata.name and metadata.namespace");
    }
  }
  const Value& refused = value["refused"];
  if (value.Has("refused") && !refused.is_bool() && !refused.is_string())
    return Bad(where + ".refused",
               "expected true, or a part of the error message");
  if (refused.is_string() || refused.as_bool())
    step.refusal = refused.copy_string();
  if (value.Has("derived")) {
    RECKON_ASSIGN_OR_RETURN(
        step.derived,
        fields::ParseVariant(value["derived"], where + ".derived"));
  }
  return absl::OkStatus();
}

// In a step an assertion needs no name, and may be its rule alone.
absl::StatusOr<Assertion> ParseCondition(Value value,
                                         const std::string& where) {
  if (value.is_string()) value = Value().With("rule", value);
  if (value.is_object() && !value.Has("name")) {
    value = value.With(
        "name", value[value.Has("rule") ? "rule" : "condition"].as_string());
  }
  return fields::ParseAssertion(value, where);
}

absl::StatusOr<Step> ParseStep(const Value& value, const std::string& where,
                               ObjectReader read) {
  if (value == "settle") return Step::Settle();
  RECKON_ASSIGN_OR_RETURN(const Kind kind, VerbOf(value, where));
  const Value& argument = value[kStepNames[kind]];
  Step step = {.kind = kind};
  if (kind == Kind::kWait) {
    RECKON_ASSIGN_OR_RETURN(step.duration,
                            fields::ParseDuration(argument, where));
  } else if (kind == Kind::kCheck || kind == Kind::kWaitFor) {
    RECKON_ASSIGN_OR_RETURN(
        step.condition,
        ParseCondition(argument, absl::StrCat(where, ".", kStepNames[kind])));
    if (kind == Kind::kWaitFor) step.duration = kDefaultTimeout;
  } else if (kind != Kind::kSettle) {
    RECKON_RETURN_IF_ERROR(ParseRequest(value, where, read, step));
  }
  if (value.Has("timeout")) {
    RECKON_ASSIGN_OR_RETURN(
        step.duration,
        fields::ParseDuration(value["timeout"], where + ".timeout"));
  }
  return step;
}

absl::Status AppendSteps(const Value& value, const std::string& where,
                         ObjectReader read, std::vector<Step>& steps) {
  if (!value.Has("repeat") && !value.Has("steps")) {
    RECKON_ASSIGN_OR_RETURN(steps.emplace_back(),
                            ParseStep(value, where, read));
    return absl::OkStatus();
  }
  RECKON_RETURN_IF_ERROR(fields::CheckKeys(value, where, {"repeat", "steps"}));
  const int64_t times = value["repeat"].as_int();
  const absl::Span<const Value> items = value["steps"].items();
  if (times < 1 || items.empty())
    return Bad(where,
               "expected `repeat` with a number of 1 or more, and `steps` with "
               "the steps to repeat");
  std::vector<Step> once;
  for (size_t index = 0; index < items.size(); ++index) {
    RECKON_RETURN_IF_ERROR(AppendSteps(
        items[index], absl::StrCat(where, ".steps[", index, "]"), read, once));
  }
  for (int64_t count = 0; count < times; ++count) {
    if (steps.size() + once.size() > kMostSteps)
      return Bad(where, absl::StrCat("the repeat expands to more than ",
                                     kMostSteps, " steps"));
    steps.insert(steps.end(), once.begin(), once.end());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Step>> ParseSteps(
    const Value& list, const std::vector<std::string>& places,
    ObjectReader read) {
  if (!list.is_null() && !list.is_array())
    return Bad("steps", "expected a list");
  std::vector<Step> steps;
  for (size_t index = 0; index < list.size(); ++index) {
    const size_t first = steps.size();
    RECKON_RETURN_IF_ERROR(AppendSteps(
        list.item(index), absl::StrCat("steps[", index, "]"), read, steps));
    for (size_t each = first; each < steps.size() && index < places.size();
         ++each)
      steps[each].place = steps[each].condition.place = places[index];
  }
  return steps;
}

}  // namespace reckon::sim
