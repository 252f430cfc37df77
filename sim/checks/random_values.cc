// END: a Secret's random value, such as a password or a CA, is drawn again, or
// two copies of it do not agree. It differs from run to run, so the comparison
// of states leaves it out.

#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/checks/check.h"
#include "sim/checks/excuses.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

struct RandomField {
  ObjectKey key;
  FieldChange leaf;
};

std::vector<RandomField> RandomFieldsAt(const RunView& run, const Rest& rest,
                                        const Noise& noise) {
  std::vector<RandomField> fields;
  for (const ObjectKey& key : run.touched()) {
    if (!noise.HasFieldOf(key.resource)) continue;
    for (FieldChange& leaf : ChangedFields(nullptr, rest.state->Get(key),
                                           SchemaIn(run.trace(), key))) {
      if (leaf.after.is_string() &&
          noise.fields.contains({key.resource, leaf.field}))
        fields.push_back({key, std::move(leaf)});
    }
  }
  return fields;
}

bool IsCopy(const RandomField& secret, const RandomField& other) {
  const absl::string_view text = other.leaf.after.as_string();
  return secret.leaf.after == text ||
         secret.leaf.after == absl::Base64Escape(text);
}

// Null if there is none.
const RandomField* Find(const std::vector<RandomField>& fields,
                        const RandomField& like) {
  for (const RandomField& each : fields) {
    if (each.key == like.key && each.leaf.field == like.leaf.field)
      return &each;
  }
  return nullptr;
}

bool IsEverChanged(const RunView& run, const RandomField& field) {
  return absl::c_any_of(run.trace().effects, [&](const Effect& effect) {
    return effect.change.key == field.key &&
           absl::c_any_of(run.FieldsOf(effect), [&](const FieldChange& each) {
             return each.field == field.leaf.field && !each.before.is_null() &&
                    !each.after.is_null();
           });
  });
}

// Whatever was started with the value that stood at a rest is locked out by the
// next.
void CheckDrawnAgain(const Evidence& evidence, const Rest& rest,
                     const RandomField& secret, CheckResults& results) {
  if (IsEverChanged(evidence.baseline.fault_free(), secret)) return;
  for (const Effect& effect : evidence.trace().effects) {
    const Change& change = effect.change;
    if (change.key != secret.key || change.sequence < rest.sequence ||
        effect.phase != Phase::kScenario || !effect.author.is_controller() ||
        UidOf(change.object) != UidOf(rest.state->Get(secret.key)))
      continue;
    for (const FieldChange& each : evidence.run.FieldsOf(effect)) {
      if (each.field != secret.leaf.field || each.before.is_null()) continue;
      Finding& finding = results.Add(Finding::Of(
          Check::kEnd, {"secrets", each.field},
          absl::StrCat(effect.author.actor, " overwrites ", each.field, " of ",
                       NameIn(evidence.trace(), secret.key),
                       ", which the fault-free run sets once and keeps"),
          secret.key, change.sequence));
      finding.actor = effect.author.actor;
      finding.path = each.path;
      finding.field = each.field;
      finding.judged_at = change.sequence;
      return;
    }
  }
}

}  // namespace

void CheckRandomValues(const Evidence& evidence, CheckResults& results) {
  // Shorter ones may be equal by chance.
  constexpr size_t kShortest = 8;
  const Noise& noise = evidence.baseline.noise();
  if (evidence.is_baseline() || !noise.HasFieldOf("secrets")) return;
  const RunView& fault_free = evidence.baseline.fault_free();
  const Trace& trace = evidence.trace();
  for (const Rest& rest : evidence.run.rests()) {
    const Rest* same = fault_free.RestAfter(rest.steps);
    if (same == nullptr) continue;
    Excuses excuses;
    excuses.AddFrozen(evidence.baseline, evidence.run, rest);
    excuses.AddOrphaning(evidence.scenario(), evidence.run, rest);
    const std::vector<RandomField> theirs =
        RandomFieldsAt(fault_free, *same, noise);
    const std::vector<RandomField> ours =
        RandomFieldsAt(evidence.run, rest, noise);
    for (const RandomField& secret : theirs) {
      if (secret.key.resource != "secrets" ||
          !IsUnder(secret.leaf.field, "data") ||
          secret.leaf.after.as_string().size() < kShortest)
        continue;
      CheckDrawnAgain(evidence, rest, secret, results);
      for (const RandomField& copy : theirs) {
        if (!IsCopy(secret, copy) ||
            (copy.key.resource == "secrets" && &copy <= &secret))
          continue;
        const RandomField* one = Find(ours, secret);
        const RandomField* other = Find(ours, copy);
        if (one == nullptr || other == nullptr || IsCopy(*one, *other) ||
            !excuses.ReasonFor(evidence.run, copy.key).empty())
          continue;
        Finding& finding = results.Add(Finding::Of(
            Check::kEnd, {copy.key.resource, copy.leaf.field},
            absl::StrCat(copy.leaf.field, " of ", NameIn(trace, copy.key),
                         " differs from ", secret.leaf.field, " of ",
                         NameIn(trace, secret.key), " ",
                         evidence.run.When(rest),
                         ", but they are equal in the fault-free run"),
            copy.key, LastWrite(trace, copy.key, rest.sequence)));
        finding.judged_at = rest.sequence;
        finding.path = copy.leaf.path;
        finding.field = copy.leaf.field;
      }
    }
  }
}

}  // namespace reckon::sim
