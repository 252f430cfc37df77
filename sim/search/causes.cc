#include "sim/search/causes.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/state.h"
#include "sim/checks/waivers.h"

namespace reckon::sim {
namespace {

// With * for each number, and for `parent` at its start or end.
std::string PatternOf(const Finding& finding, const std::string& parent) {
  absl::string_view name = finding.identity.name;
  if (!parent.empty() && name == parent) return "*";
  const bool starts =
      !parent.empty() && absl::ConsumePrefix(&name, parent + "-");
  const bool ends =
      !starts && !parent.empty() && absl::ConsumeSuffix(&name, "-" + parent);
  std::string pattern = starts ? "*-" : "";
  for (const char letter : name) {
    if (!absl::ascii_isdigit(letter)) {
      pattern += letter;
    } else if (!pattern.ends_with('*')) {
      pattern += '*';
    }
  }
  return ends ? pattern + "-*" : pattern;
}

bool IsMoreSevere(const Finding& one, const Finding& other) {
  return one.level == Level::kFailure && other.level != Level::kFailure;
}

}  // namespace

CauseKey KeyOf(const Finding& finding) {
  // An assertion is one statement, whichever object breaks it.
  const bool asserted =
      finding.check == Check::kInvariant || finding.check == Check::kExpect;
  return {finding.name, finding.actor,
          asserted ? ""
                   : absl::StrCat(finding.identity.resource, " ",
                                  PatternOf(finding, finding.parent.name), " ",
                                  finding.field)};
}

const Finding* FindLike(const Finding& wanted, const Findings& findings) {
  const auto found = absl::c_find_if(findings, [&](const Finding& each) {
    return KeyOf(each) == KeyOf(wanted) &&
           (each.level == Level::kFailure || each.level == wanted.level);
  });
  return found == findings.end() ? nullptr : &*found;
}

bool IsHabit(const Finding& finding) {
  return finding.check == Check::kDrift || finding.check == Check::kNoEffect;
}

Waiver Cause::ToWaiver() const {
  Waiver waiver = WaiverFor(finding);
  if (finding.check == Check::kInvariant || finding.check == Check::kExpect) {
    if (on_several_names || in_several_namespaces) waiver.object.clear();
  } else if (!waiver.object.empty()) {
    waiver.object = State::PlaceOf(
        in_several_namespaces ? "*" : finding.identity.ns,
        on_several_names
            ? PatternOf(finding, for_several_parents ? finding.parent.name : "")
            : finding.identity.name);
  }
  return waiver;
}

void Causes::AddFaultFree(const Plan& plan, const Findings& findings) {
  for (const Finding& finding : findings) {
    if (finding.level == Level::kNote) continue;
    Add(plan.seed, plan, finding);
    Cause& cause = causes_[places_.at(KeyOf(finding))];
    cause.fault_free = true;
    cause.runs = 1;
    fault_free_.push_back(finding);
  }
}

bool Causes::IsKnown(const Finding& finding) const {
  return absl::c_any_of(fault_free_, [&](const Finding& known) {
    // Losing an object is not what keeping it too long is.
    return !IsMoreSevere(finding, known) && HaveOneSubject(known, finding) &&
           (finding.check != Check::kChurn || known.check == Check::kResync);
  });
}

const Finding* Causes::LeadOf(const Findings& findings) const {
  const auto lead = absl::c_find_if(findings, [&](const Finding& each) {
    return each.level != Level::kNote && !IsKnown(each);
  });
  return lead == findings.end() ? nullptr : &*lead;
}

bool Causes::IsNew(const Finding& lead) const {
  const auto place = places_.find(KeyOf(lead));
  return place == places_.end() ||
         IsMoreSevere(lead, causes_[place->second].finding);
}

void Causes::Add(uint64_t seed, const Plan& plan, const Finding& lead) {
  const auto [place, is_new] = places_.try_emplace(KeyOf(lead), causes_.size());
  if (is_new) causes_.push_back({lead, plan, seed});
  Cause& cause = causes_[place->second];
  cause.on_several_names |= lead.identity.name != cause.finding.identity.name;
  cause.for_several_parents |= lead.parent.name != cause.finding.parent.name;
  cause.in_several_namespaces |= lead.identity.ns != cause.finding.identity.ns;
  ++cause.runs;
  const bool is_plainer = cause.plan.variant != 0 && plan.variant == 0 &&
                          !IsMoreSevere(cause.finding, lead);
  if (!IsMoreSevere(lead, cause.finding) && !is_plainer) return;
  cause.seed = seed;
  cause.finding = lead;
  cause.plan = plan;
  cause.fault_free = false;
}

}  // namespace reckon::sim
