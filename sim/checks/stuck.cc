// STUCK: an object that is marked for deletion never goes.

#include "sim/checks/stuck.h"

#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/checks/check.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

// A finalizer that only the user's steps add is the user's to remove.
std::set<std::string> UsersFinalizers(const Evidence& evidence) {
  std::set<std::string> finalizers;
  for (const Step& step : evidence.scenario().steps) {
    for (const Value& object : step.objects()) {
      for (const Value& finalizer : FinalizersOf(object).items())
        finalizers.insert(finalizer.copy_string());
    }
    for (const Value& operation : step.json_patch.items()) {
      const Value& value = operation["value"];
      if (!IsWithin(operation["path"].as_string(), "/metadata/finalizers"))
        continue;
      finalizers.insert(value.copy_string());
      for (const Value& each : value.items())
        finalizers.insert(each.copy_string());
    }
  }
  for (const Trace* trace :
       {&evidence.trace(), &evidence.baseline.fault_free().trace()}) {
    for (const Effect& effect : trace->effects) {
      if (!effect.author.is_controller()) continue;
      std::erase_if(finalizers, [&](const std::string& finalizer) {
        return HasFinalizer(effect.change.previous, finalizer) !=
               HasFinalizer(effect.change.object, finalizer);
      });
    }
  }
  return finalizers;
}

// Whether the fault-free run holds it there too, until a later step lets it go.
bool WaitsForLaterStep(const RunView& fault_free, size_t steps,
                       const ObjectKey& key) {
  const Rest* same = fault_free.RestAfter(steps);
  return same != nullptr && IsDeleting(same->state->Get(key)) &&
         !IsDeleting(fault_free.rests().back().state->Get(key));
}

}  // namespace

void CheckStuck(const Evidence& evidence, CheckResults& results) {
  const Trace& trace = evidence.trace();
  for (const Rest& rest : evidence.run.rests()) {
    rest.state->ForAll([&](const ObjectKey& key, const Value& object) {
      if (!IsDeleting(object)) return;
      const std::set<std::string> users = UsersFinalizers(evidence);
      for (const Value& finalizer : FinalizersOf(object).items()) {
        if (IsBuiltInFinalizer(finalizer.as_string()) ||
            users.contains(finalizer.copy_string()))
          continue;
        Finding& finding = results.Add(Finding::Of(
            Check::kStuck, {key.resource},
            absl::StrCat(NameIn(trace, key), " is marked for deletion ",
                         evidence.run.When(rest),
                         ", but nothing removes its finalizer ",
                         finalizer.as_string()),
            key, LastWrite(trace, key, rest.sequence)));
        finding.judged_at = rest.sequence;
        if (evidence.baseline.IsPaused(object)) finding.Soften("it is paused");
        if (WaitsForLaterStep(evidence.baseline.fault_free(), rest.steps, key))
          finding.Soften("a later step lets it go");
      }
    });
  }
}

}  // namespace reckon::sim
