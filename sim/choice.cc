#include "sim/choice.h"

#include "absl/strings/str_cat.h"
#include "model/base/enum_table.h"

namespace reckon::sim {
namespace {

enum class Effect { kHolds, kFails, kPrecedes, kFollows };

struct Traits {
  absl::string_view name;
  Effect effect;
};

constexpr auto kKinds = MakeEnumTable<ChoiceKind, Traits>({
    {ChoiceKind::kLag, {"lag", Effect::kHolds}},
    {ChoiceKind::kSlowCollector, {"slow-collector", Effect::kHolds}},
    {ChoiceKind::kReorder, {"reorder", Effect::kHolds}},
    {ChoiceKind::kConflict, {"conflict", Effect::kFails}},
    {ChoiceKind::kThrottle, {"throttle", Effect::kFails}},
    {ChoiceKind::kServerError, {"server-error", Effect::kFails}},
    {ChoiceKind::kTimeout, {"timeout", Effect::kFails}},
    {ChoiceKind::kLostAnswer, {"lost-answer", Effect::kFails}},
    {ChoiceKind::kCommittedError, {"committed-error", Effect::kFails}},
    {ChoiceKind::kRefusedConnection, {"refused-connection", Effect::kFails}},
    {ChoiceKind::kResetConnection, {"reset-connection", Effect::kFails}},
    {ChoiceKind::kOutage, {"outage", Effect::kFails}},
    {ChoiceKind::kLateWrite, {"late-write", Effect::kFails}},
    {ChoiceKind::kWebhookDown, {"webhook-down", Effect::kFails}},
    {ChoiceKind::kFailedDiscovery, {"failed-discovery", Effect::kPrecedes}},
    {ChoiceKind::kLateCrd, {"late-crd", Effect::kPrecedes}},
    {ChoiceKind::kEarlyStep, {"early-step", Effect::kFollows}},
    {ChoiceKind::kCrash, {"crash", Effect::kFollows}},
    {ChoiceKind::kStaleRestart, {"stale-restart", Effect::kFollows}},
    {ChoiceKind::kDropWatch, {"drop-watch", Effect::kFollows}},
    {ChoiceKind::kExpireWatch, {"expire-watch", Effect::kFollows}},
    {ChoiceKind::kShuffle, {"shuffle", Effect::kFollows}},
    {ChoiceKind::kDepose, {"depose", Effect::kFollows}},
    {ChoiceKind::kSigterm, {"sigterm", Effect::kFollows}},
    {ChoiceKind::kOverlap, {"overlap", Effect::kFollows}},
    {ChoiceKind::kEvict, {"evict", Effect::kFollows}},
    {ChoiceKind::kLoseNode, {"lose-node", Effect::kFollows}},
});

}  // namespace

absl::Span<const ChoiceKind> AllChoiceKinds() {
  static const std::vector<ChoiceKind> all = [] {
    std::vector<ChoiceKind> kinds;
    for (const auto& entry : kKinds.entries) kinds.push_back(entry.value);
    return kinds;
  }();
  return all;
}

absl::string_view ChoiceKindName(ChoiceKind kind) { return kKinds[kind].name; }

std::optional<ChoiceKind> ParseChoiceKind(absl::string_view name) {
  for (const auto& [kind, traits] : kKinds.entries) {
    if (traits.name == name) return kind;
  }
  return std::nullopt;
}

bool IsHold(ChoiceKind kind) { return kKinds[kind].effect == Effect::kHolds; }

bool FailsRequest(ChoiceKind kind) {
  return kKinds[kind].effect == Effect::kFails;
}

std::string Choice::ToString() const {
  std::string text(ChoiceKindName(kind));
  if (kind == ChoiceKind::kEarlyStep) absl::StrAppend(&text, " ", amount);
  if (!process.empty()) absl::StrAppend(&text, " of ", process);
  if (!resource.empty()) absl::StrAppend(&text, " (", resource, ")");
  absl::StrAppend(&text,
                  kKinds[kind].effect == Effect::kFollows ? " after" : " at",
                  " \"", at.ToString(), "\"");
  if (!until.empty()) {
    absl::StrAppend(&text, " until \"", until.ToString(), "\"");
  }
  return text;
}

Value ChoicesToValue(const std::vector<Choice>& choices) {
  std::vector<Value> items;
  for (const Choice& choice : choices) {
    Value item = Value::Object(
        {{"kind", ChoiceKindName(choice.kind)}, {"at", choice.at.ToString()}});
    if (!choice.until.empty())
      item = item.With("until", choice.until.ToString());
    if (!choice.process.empty()) item = item.With("process", choice.process);
    if (!choice.resource.empty()) item = item.With("resource", choice.resource);
    if (choice.amount != 0) item = item.With("amount", choice.amount);
    items.push_back(item);
  }
  return Value::Array(std::move(items));
}

}  // namespace reckon::sim
