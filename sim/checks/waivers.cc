#include "sim/checks/waivers.h"

#include <fnmatch.h>

#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/state.h"
#include "sim/run/field_changes.h"

namespace reckon::sim {
namespace {

bool FitsName(absl::string_view name, const Finding& finding) {
  if (name.empty() || finding.name == name ||
      absl::StartsWith(finding.name, absl::StrCat(name, "/")))
    return true;
  // The name of a field's finding ends in a path, which has many spellings.
  return !finding.field.empty() &&
         absl::ConsumePrefix(&name,
                             absl::StripSuffix(finding.name, finding.field)) &&
         FieldPattern(name).Covers(finding.path);
}

bool FitsObject(const std::string& pattern, const ObjectKey& key) {
  const std::string text = absl::StrContains(pattern, '/')
                               ? State::PlaceOf(key.ns, key.name)
                               : key.name;
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

// A waiver of a whole check turns it off, and accepts no bug.
bool NamesOneBug(const Waiver& waiver) {
  return waiver != Waiver(waiver.finding) ||
         absl::StrContains(waiver.finding, '/');
}

// Whether a fault that brought on `cause` would bring on `other` too: on the
// same object, or in what its parent and its siblings say of it.
bool MayFollowFrom(const Finding& cause, const Finding& other) {
  if (other.check == Check::kPanic || other.check == Check::kInvariant ||
      other.check == Check::kExpect || other.check == Check::kLint ||
      other.check == Check::kForbidden || cause.check == Check::kLint)
    return false;
  const bool echoes = IsUnder(other.field, "status") ||
                      other.check == Check::kSettle ||
                      other.check == Check::kStuck;
  if (other.identity == cause.identity)
    return cause.field.empty() || other.field.empty() || echoes;
  return (echoes && other.key == cause.parent) ||
         (other.parent == cause.key && !cause.key.name.empty() &&
          !IsUnder(cause.field, "status") && other.actor.empty());
}

}  // namespace

absl::Status ValidateWaivers(const Scenario& scenario) {
  for (const Waiver& waiver : scenario.waivers) {
    const std::string& name = waiver.finding;
    if ((name.empty() && waiver != Waiver()) ||
        kCheckNames.Find(absl::string_view(name).substr(0, name.find('/'))))
      continue;
    return absl::InvalidArgumentError(absl::StrCat(
        "the waiver ", waiver.ToString(), " names no check; the checks are ",
        kCheckNames.Join(", ")));
  }
  return absl::OkStatus();
}

bool Accepts(const Waiver& waiver, const Finding& finding) {
  return FitsName(waiver.finding, finding) &&
         (waiver.kind.empty() ||
          absl::EqualsIgnoreCase(waiver.kind, finding.kind) ||
          waiver.kind == finding.key.resource) &&
         (waiver.object.empty() || FitsObject(waiver.object, finding.key) ||
          FitsObject(waiver.object, finding.identity)) &&
         (waiver.field.empty() || waiver.field == finding.field ||
          (!finding.field.empty() &&
           FieldPattern(waiver.field).Covers(finding.path))) &&
         (waiver.actor.empty() || waiver.actor == finding.actor);
}

std::set<size_t> RemoveWaived(const Scenario& scenario, bool fault_free,
                              Findings& findings) {
  std::set<size_t> used;
  Findings causes;
  // A copy of a parent has the same bugs under other names.
  std::vector<Waiver> waivers = scenario.waivers;
  if (absl::c_any_of(scenario.steps, [](const Step& step) {
        return step.derived == VariantKind::kSecondParent ||
               step.derived == VariantKind::kNamespace;
      })) {
    for (Waiver& waiver : waivers) {
      if (!waiver.finding.empty()) waiver.object.clear();
    }
  }
  std::erase_if(findings, [&](const Finding& finding) {
    bool waived = false;
    for (size_t index = 0; index < scenario.waivers.size(); ++index) {
      if (!Accepts(waivers[index], finding)) continue;
      waived = true;
      used.insert(index);
      if (NamesOneBug(scenario.waivers[index])) causes.push_back(finding);
    }
    return waived;
  });
  std::erase_if(findings, [&](const Finding& finding) {
    return absl::c_any_of(causes, [&](const Finding& cause) {
      // Accepting what may be intended says nothing of a failure.
      if (cause.level != Level::kFailure && finding.level == Level::kFailure)
        return false;
      return (cause.name != finding.name && HaveOneSubject(cause, finding)) ||
             (!fault_free && cause.check != Check::kFresh &&
              cause.check != Check::kResync && MayFollowFrom(cause, finding));
    });
  });
  return used;
}

bool AreRelated(const Finding& one, const Finding& other) {
  return HaveOneSubject(one, other) || MayFollowFrom(one, other) ||
         MayFollowFrom(other, one);
}

bool IsEchoOf(const Finding& cause, const Finding& other) {
  if (cause.level != other.level) return false;
  if (HaveOneSubject(cause, other)) return true;
  if (cause.check != other.check || cause.check == Check::kLint) return false;
  // A parent's revisions or retained claims are one habit, however many there
  // are.
  if (cause.level == Level::kWarning &&
      cause.key.resource == other.key.resource &&
      cause.parent == other.parent && cause.parent != ObjectKey() &&
      cause.key != cause.parent)
    return true;
  // The parts of one item of a list come and go together.
  const size_t item = cause.field.rfind('[');
  if (cause.identity == other.identity && item != cause.field.npos &&
      absl::StartsWith(other.field, cause.field.substr(0, item + 1)))
    return true;
  return !IsUnder(cause.field, "status") && other.identity != cause.identity &&
         MayFollowFrom(cause, other);
}

Waiver WaiverFor(const Finding& finding) {
  Waiver waiver(finding.name);
  if (!finding.identity.name.empty())
    waiver.object = State::PlaceOf(finding.identity.ns, finding.identity.name);
  if (!absl::StrContains(finding.name, finding.field))
    waiver.field = finding.field;
  waiver.actor = finding.actor;
  return waiver;
}

}  // namespace reckon::sim
