// What a correct controller owes after a step that a search has added. Nobody
// chose that step as one that the controller should cope with, so some findings
// are only warnings there, and some are what must happen.

#include <re2/re2.h>

#include <optional>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/checks/check.h"
#include "sim/checks/history.h"
#include "sim/client/outside.h"

namespace reckon::sim {
namespace {

// Nothing to drop the finding. Otherwise why it is only a warning, if it is.
using Ruling = std::optional<absl::string_view>;
constexpr Ruling kDropped = std::nullopt;
constexpr Ruling kStands = "";

constexpr char kRebuiltInDeletion[] = "LINT/rebuilt-in-deletion";

bool IsErrorLoop(const Finding& finding) {
  return finding.check == Check::kSettle &&
         (absl::EndsWith(finding.name, "/errors") ||
          absl::EndsWith(finding.name, "/gave-up"));
}

// What would be a panic in Go, and kopf takes for any other error.
bool IsUncaughtMistake(const Finding& finding) {
  static const LazyRE2 kMistake = {
      ": (Key|Index|Type|Attribute|ZeroDivision|UnboundLocal|Name)Error\\b"};
  return RE2::PartialMatch(finding.message, *kMistake);
}

bool ComparesStates(const Finding& finding) {
  return finding.check == Check::kEnd || finding.check == Check::kFresh ||
         finding.check == Check::kChurn || finding.check == Check::kResync;
}

bool IsSurplus(const Finding& finding) {
  return ComparesStates(finding) && finding.field.empty() &&
         absl::EndsWith(finding.name, "/extra");
}

bool HasProtection(const Value& value) {
  return absl::c_any_of(value.members(), [](const Member& member) {
    return (absl::StrContains(absl::AsciiStrToLower(member.key()), "protect") &&
            (member.value == true || member.value == "true")) ||
           HasProtection(member.value);
  });
}

class Obligations {
 public:
  Obligations(const Evidence& evidence, const Findings& findings, size_t first)
      : evidence_(evidence),
        rebuilds_(absl::c_any_of(findings,
                                 [](const Finding& each) {
                                   return each.name == kRebuiltInDeletion;
                                 })),
        trace_(evidence.trace()),
        first_(first),
        kind_(evidence.scenario().steps[first].derived.value_or(
            VariantKind::kEdit)),
        step_(trace_.steps[first]) {}

  Ruling Of(const Finding& finding) const {
    if (finding.check == Check::kUntested) return kDropped;
    if (finding.judged_at <= step_.sequence || finding.check == Check::kPanic ||
        finding.check == Check::kForbidden || finding.check == Check::kDrift)
      return kStands;
    if (finding.name == kRebuiltInDeletion)
      return "that delays the deletion, and may keep it from ending";
    // Who wins that race on a cluster is chance, and not lockstep.
    if (rebuilds_ && !evidence_.is_fault_free() && !IsErrorLoop(finding) &&
        (finding.check == Check::kSettle || finding.check == Check::kChurn))
      return kDropped;
    if (finding.check == Check::kFresh && EndsAsItBegan() &&
        IsAsBefore(finding))
      return kDropped;
    if (ComparesStates(finding) && IsHelpers(finding.key))
      return "a helper made it, which may not be written for this case";
    const bool needs_last_rest = finding.check == Check::kStuck ||
                                 finding.check == Check::kLeak ||
                                 finding.name == "LINT/generation-behind";
    if (needs_last_rest && !IsAtEnd(finding)) return kDropped;
    if (finding.check == Check::kStuck) return OfStuck(finding);
    switch (kind_) {
      case VariantKind::kDelete:
        return OfDelete(finding);
      case VariantKind::kRecreate:
        return OfRecreate(finding);
      case VariantKind::kNamespace:
      case VariantKind::kInput:
        return OfLostInput(finding);
      case VariantKind::kDrift:
        return OfDrift(finding);
      case VariantKind::kSecondParent:
        return OfSecondParent(finding);
      case VariantKind::kRevert:
      case VariantKind::kEdit:
        break;
    }
    return OfEdit(finding);
  }

 private:
  bool IsAtEnd(const Finding& finding) const {
    return trace_.steps.size() == evidence_.scenario().steps.size() &&
           finding.judged_at > trace_.steps.back().sequence;
  }

  const State& End() const { return *evidence_.run.rests().back().state; }

  // Whether the user's objects are in the end as before the variant.
  bool EndsAsItBegan() const {
    return kind_ == VariantKind::kEdit || kind_ == VariantKind::kRevert ||
           kind_ == VariantKind::kRecreate ||
           kind_ == VariantKind::kSecondParent;
  }

  // Then it comes of the scenario's own steps, and is judged there.
  bool IsAsBefore(const Finding& finding) const {
    const RunView& run = evidence_.run;
    if (finding.field.empty())
      return run.CountLike(step_.before, finding.identity) ==
             run.CountLike(End(), finding.identity);
    return absl::c_none_of(
        ChangedFields(step_.before.Get(finding.key), End().Get(finding.key),
                      SchemaIn(trace_, finding.key)),
        [&](const FieldChange& each) {
          return IsUnder(each.field, finding.field) ||
                 IsUnder(finding.field, each.field);
        });
  }

  bool IsUsers(const ObjectKey& key) const {
    const Effect* creation = evidence_.run.CreationOf(key);
    return creation == nullptr || creation->author.origin.role == Role::kUser;
  }

  bool IsHelpers(const ObjectKey& key) const {
    const Effect* creation = evidence_.run.CreationOf(key);
    if (creation == nullptr)
      creation = evidence_.baseline.fault_free().CreationOf(key);
    return creation != nullptr &&
           creation->author.origin.role == Role::kTrusted;
  }

  // Whether one of the user's custom objects is left, which may need it.
  bool HasDependants() const {
    bool found = false;
    End().ForAll([&](const ObjectKey& key, const Value& object) {
      found =
          found || (IsCustom(trace_, key) && key.resource != kOutsideStorage &&
                    IsUsers(key) && !IsDeleting(object) &&
                    OwnerReferencesOf(object).empty());
    });
    return found;
  }

  Ruling OfStuck(const Finding& finding) const {
    if (kind_ == VariantKind::kRecreate) return kDropped;
    if (HasProtection(End().Get(finding.key)))
      return "it may be protected from deletion";
    // Nothing of the scenario's refers to what the variant has made.
    const Effect* creation = evidence_.run.CreationOf(finding.key);
    const bool is_new =
        creation != nullptr && creation->change.sequence > step_.sequence;
    return !is_new && kind_ != VariantKind::kEdit &&
                   kind_ != VariantKind::kRevert && HasDependants()
               ? "it may wait for another object to go"
               : kStands;
  }

  Ruling OfLeak(const Finding& finding) const {
    static const LazyRE2 kRetains = {"(?i)retain|orphan|keep|abandon|preserve"};
    if (finding.key.resource == "secrets" ||
        finding.key.resource == "namespaces" ||
        finding.key.resource == kDefinitions)
      return "it may be kept for what it holds";
    return AnyText(step_.before.Get(finding.parent)["spec"],
                   [](absl::string_view text) {
                     return RE2::FullMatch(std::string(text), *kRetains);
                   })
               ? "its parent may ask to keep it"
               : kStands;
  }

  Ruling OfDelete(const Finding& finding) const {
    if (IsErrorLoop(finding) && !IsAtEnd(finding)) return kDropped;
    if (finding.check == Check::kLeak) return OfLeak(finding);
    if (!IsSurplus(finding)) return kStands;
    // A delete that comes early also cuts short the work of an earlier step.
    const bool may_be_kept =
        finding.check == Check::kFresh ||
        Suffered(trace_, ChoiceKind::kEarlyStep, finding.judged_at);
    if (may_be_kept && HoldsData(finding.key.resource))
      return "it may be kept for its data";
    return finding.check == Check::kFresh ? OfLeak(finding) : kStands;
  }

  Ruling OfRecreate(const Finding& finding) const {
    if (finding.check == Check::kChurn && !HoldsData(finding.key.resource))
      return "it holds no data, and is made again";
    return OfDelete(finding);
  }

  // With its credentials or its namespace gone, a controller can only let go.
  Ruling OfLostInput(const Finding& finding) const {
    if (finding.check == Check::kLeak) {
      const Ruling kept = OfLeak(finding);
      return kept != kStands ? kept
                             : "what it needs to clean up may have gone first";
    }
    if (ComparesStates(finding)) {
      return kind_ == VariantKind::kNamespace && finding.check == Check::kFresh
                 ? Ruling(
                       "parents in two namespaces may not be meant to share it")
                 : kDropped;
    }
    if (finding.check == Check::kSettle && !IsAtEnd(finding)) {
      if (IsErrorLoop(finding)) return kDropped;
      if (kind_ == VariantKind::kNamespace)
        return "parents in two namespaces may not be meant to share it";
    }
    // Another parent may have had the same input.
    const Value& object = End().Get(finding.key);
    return IsErrorLoop(finding) && !object.is_null() && !IsDeleting(object)
               ? kDropped
               : kStands;
  }

  // DRIFT has said what is not repaired, and all else follows from that.
  Ruling OfDrift(const Finding& finding) const {
    if (ComparesStates(finding) || finding.check == Check::kLeak)
      return kDropped;
    return IsErrorLoop(finding) ? "it need not repair drift" : kStands;
  }

  Ruling OfSecondParent(const Finding& finding) const {
    if (finding.check == Check::kLint) return kStands;
    const ObjectKey& key = finding.key;
    constexpr size_t kShortest = 3;
    const bool is_named =
        AnyText(step_.result["spec"], [&](absl::string_view text) {
          return text.size() >= kShortest &&
                 absl::StrContains(key.name, text) &&
                 !absl::StrContains(key.name, step_.key.name);
        });
    if (IsErrorLoop(finding) &&
        (!IsAtEnd(finding) || trace_.steps.size() == first_ + 1))
      return "it may be meant to have one parent only";
    if (step_.key.ns.empty() || key.ns != step_.key.ns || is_named ||
        (IsUsers(key) && key.resource != step_.key.resource))
      return "two parents may not be meant to ask for the same thing";
    return finding.check == Check::kLeak ? OfLeak(finding) : kStands;
  }

  // Whether the controller, or the server, has turned the revert down. Some
  // edits cannot be undone, such as an upgrade or a larger volume.
  bool RefusesRevert() const {
    const StepRecord& revert = trace_.steps.back();
    std::set<std::string> said_before;
    bool objects = false;
    const auto hear = [&](uint64_t sequence, absl::string_view text) {
      if (text.empty()) return;
      if (sequence < revert.sequence) {
        said_before.emplace(text);
      } else {
        objects |= !said_before.contains(std::string(text));
      }
    };
    for (const Effect& effect : trace_.effects) {
      const Value& object = effect.change.object;
      if (effect.change.key.resource == "events" && object["type"] == "Warning")
        hear(effect.change.sequence,
             object[object.Has("note") ? "note" : "message"].as_string());
    }
    for (const ReconcileRecord& each : trace_.reconciles) {
      if (each.outcome && !each.met_failure)
        hear(each.sequence, each.outcome->error);
    }
    for (const Exchange& each : trace_.exchanges) {
      if (each.refusal == 403 || each.refusal == 422)
        hear(each.sequence, each.message);
    }
    const auto note_status = [&](uint64_t sequence, const Value& parent) {
      AnyText(parent["status"]["conditions"], [&](absl::string_view text) {
        if (!IsTimestamp(text)) hear(sequence, text);
        return false;
      });
      for (const char* field : {"message", "reason", "phase", "state"})
        hear(sequence, parent["status"][field].as_string());
    };
    note_status(step_.sequence, step_.before.Get(step_.key));
    note_status(step_.sequence, revert.before.Get(step_.key));
    note_status(revert.sequence, End().Get(step_.key));
    return objects;
  }

  // Such as the ID of what it has made, which no user would touch.
  bool EditsControllersField() const {
    const Schema* schema = SchemaIn(trace_, step_.key);
    const std::vector<FieldChange> edited =
        ChangedFields(step_.before.Get(step_.key), step_.result, schema);
    return absl::c_any_of(trace_.effects, [&](const Effect& effect) {
      return effect.change.key == step_.key && effect.author.is_controller() &&
             effect.change.sequence < step_.sequence &&
             absl::c_any_of(
                 evidence_.run.FieldsOf(effect),
                 [&](const FieldChange& own) {
                   return !own.after.empty() &&
                          absl::c_any_of(edited, [&](const FieldChange& each) {
                            return each.field == own.field;
                          });
                 });
    });
  }

  // The new value may be a bad one, so errors are due until it is reverted.
  Ruling OfEdit(const Finding& finding) const {
    const bool was_reverted =
        trace_.steps.size() > first_ + 1 && trace_.steps[first_ + 1].accepted;
    const bool judges_outcome = IsErrorLoop(finding) ||
                                finding.check == Check::kFresh ||
                                finding.check == Check::kLeak ||
                                finding.name == "LINT/generation-behind";
    if (IsErrorLoop(finding) && !IsAtEnd(finding) && IsUncaughtMistake(finding))
      return "the CRD allows this spec, and the handler is retried";
    if (judges_outcome && (!IsAtEnd(finding) || !was_reverted)) return kDropped;
    if (EditsControllersField())
      return "the controller itself had written the edited field";
    if (!judges_outcome) return kStands;
    if (RefusesRevert()) return "it may refuse on purpose to undo this edit";
    if (finding.check != Check::kFresh) return kStands;
    const Value& now = End().Get(finding.key);
    const Value& before = step_.before.Get(finding.key);
    if (before.is_null() && finding.key.resource == "secrets")
      return "it may be kept for what it holds";
    const bool is_left_over =
        IsUnder(finding.field, "status") &&
        absl::c_any_of(
            ChangedFields(before, now, SchemaIn(trace_, finding.key)),
            [&](const FieldChange& each) {
              return each.field == finding.field && each.before.is_null();
            });
    return is_left_over ? "it may be a record of what has happened" : kStands;
  }

  const Evidence& evidence_;
  const bool rebuilds_;
  const Trace& trace_;
  const size_t first_;
  const VariantKind kind_;
  const StepRecord& step_;
};

// The errors of a finalizer are why its object is stuck, and no second finding.
void JoinErrorsToStuck(Findings& findings) {
  for (Finding& stuck : findings) {
    for (Finding& errors : findings) {
      if (stuck.check != Check::kStuck || !IsErrorLoop(errors) ||
          errors.key != stuck.key || errors.judged_at != stuck.judged_at)
        continue;
      absl::StrAppend(&stuck.message, "; ", errors.message);
      stuck.sequence = errors.sequence;
      errors.level = Level::kNote;
    }
  }
}

}  // namespace

void ApplyWhatIsOwed(const Evidence& evidence, Findings& findings) {
  const size_t first = FirstDerived(evidence.scenario().steps);
  if (first >= evidence.trace().steps.size() || evidence.run.rests().empty())
    return;
  JoinErrorsToStuck(findings);
  const Obligations owed(evidence, findings, first);
  Findings left;
  for (Finding& finding : findings) {
    const Ruling ruling = owed.Of(finding);
    if (!ruling || finding.level == Level::kNote) continue;
    finding.Soften(*ruling);
    left.push_back(std::move(finding));
  }
  findings = std::move(left);
}

}  // namespace reckon::sim
