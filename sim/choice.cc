#include "sim/choice.h"

#include <iterator>

#include "absl/strings/str_cat.h"

namespace reckon::sim {
namespace {

constexpr absl::string_view kNames[] = {
    "lag",           "slow-collector", "reorder",      "conflict",   "throttle",
    "server-error",  "timeout",        "lost-answer",  "early-step", "crash",
    "stale-restart", "drop-watch",     "expire-watch", "shuffle",    "depose"};
static_assert(std::size(kNames) ==
              static_cast<size_t>(ChoiceKind::kDepose) + 1);

}  // namespace

absl::Span<const ChoiceKind> AllChoiceKinds() {
  static const std::vector<ChoiceKind> all = [] {
    std::vector<ChoiceKind> kinds;
    for (size_t index = 0; index < std::size(kNames); ++index) {
      kinds.push_back(static_cast<ChoiceKind>(index));
    }
    return kinds;
  }();
  return all;
}

absl::string_view ChoiceKindName(ChoiceKind kind) {
  return kNames[static_cast<size_t>(kind)];
}

std::optional<ChoiceKind> ParseChoiceKind(absl::string_view name) {
  for (const ChoiceKind kind : AllChoiceKinds()) {
    if (ChoiceKindName(kind) == name) return kind;
  }
  return std::nullopt;
}

std::string Choice::ToString() const {
  std::string text(ChoiceKindName(kind));
  if (kind == ChoiceKind::kEarlyStep) absl::StrAppend(&text, " ", amount);
  if (!process.empty()) absl::StrAppend(&text, " of ", process);
  if (!resource.empty()) absl::StrAppend(&text, " (", resource, ")");
  absl::StrAppend(&text, IsHold(kind) || FailsRequest(kind) ? " at" : " after",
                  " \"", at, "\"");
  if (!until.empty()) absl::StrAppend(&text, " until \"", until, "\"");
  return text;
}

Value ChoicesToValue(const std::vector<Choice>& choices) {
  std::vector<Value> items;
  for (const Choice& choice : choices) {
    Value item = Value::Object(
        {{"kind", ChoiceKindName(choice.kind)}, {"at", choice.at}});
    if (!choice.until.empty()) item = item.With("until", choice.until);
    if (!choice.process.empty()) item = item.With("process", choice.process);
    if (!choice.resource.empty()) item = item.With("resource", choice.resource);
    if (choice.amount != 0) item = item.With("amount", choice.amount);
    items.push_back(item);
  }
  return Value::Array(std::move(items));
}

std::vector<Choice> ChoicesFromValue(const Value& value) {
  std::vector<Choice> choices;
  for (const Value& item : value.items()) {
    choices.push_back({ParseChoiceKind(item["kind"].as_string()).value(),
                       item["at"].copy_string(), item["until"].copy_string(),
                       item["process"].copy_string(),
                       item["resource"].copy_string(),
                       static_cast<uint64_t>(item["amount"].as_int())});
  }
  return choices;
}

}  // namespace reckon::sim
