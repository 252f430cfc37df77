#include "sim/search/coverage_counter.h"

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"

namespace reckon::sim {

CoverageCounter::CoverageCounter(Simulator& simulator)
    : simulator_(simulator),
      used_permissions_(simulator.plain().world->used_permissions()) {
  for (const Variant& variant : simulator.variants().all)
    ++coverage_.variants[variant.kind].possible;
  for (const SpecField& field : simulator.variants().fields)
    coverage_.fields.push_back({field});
  for (const size_t index : simulator.plain().used_waivers)
    ++used_waivers_[index];
  coverage_.steps.push_back({"start"});
  for (const Step& step : simulator.scenario().steps)
    coverage_.steps.push_back({step.ToString()});
  for (const SingleFault& fault : simulator.single_faults())
    ++coverage_.steps[fault.steps].possible;
  for (const Skip& skip : simulator.plain().skipped) AddSkip(skip);
  const Noise& noise = simulator.baseline().noise();
  for (const std::string& resource : noise.names)
    coverage_.noise.push_back(resource + " metadata.name");
  for (const auto& [place, extent] : noise.fields)
    coverage_.noise.push_back(absl::StrCat(place.first, " ", place.second));
}

void CoverageCounter::AddSkip(const Skip& skip) {
  // Past this many, a new one is told with the others that have its reason.
  constexpr size_t kMostByObject = 100;
  const bool has_room = coverage_.skipped.size() < kMostByObject ||
                        coverage_.skipped.contains(skip);
  ++coverage_
        .skipped[has_room ? skip
                          : Skip{skip.check, "other objects", skip.reason}];
}

void CoverageCounter::AddVariant(const RunSummary& summary) {
  const Variant& variant = simulator_.variants().all[summary.variant - 1];
  Coverage::VariantCount& count = coverage_.variants[variant.kind];
  ++count.schedules;
  const bool refused = summary.outcome == StepOutcome::kRefused;
  if (!count.refusals.try_emplace(summary.variant, refused).second) return;
  ++count.tried;
  count.refused += refused;
  if (!variant.field) return;
  static_assert(AreConsecutive({StepOutcome::kUntried, StepOutcome::kRefused,
                                StepOutcome::kNoEffect, StepOutcome::kUnknown,
                                StepOutcome::kEffect}));
  StepOutcome& outcome = coverage_.fields[*variant.field].outcome;
  outcome = std::max(outcome, summary.outcome);
}

void CoverageCounter::Add(std::optional<uint64_t> seed,
                          const RunSummary& summary) {
  matched_paths_.insert(summary.matched_paths.begin(),
                        summary.matched_paths.end());
  used_permissions_.insert(summary.used_permissions.begin(),
                           summary.used_permissions.end());
  if (seed == 0) return;
  for (const size_t index : summary.used_waivers) ++used_waivers_[index];
  for (const Skip& skip : summary.skipped) AddSkip(skip);
  if (!seed) return;
  if (summary.variant != 0) return AddVariant(summary);
  if (const SeedUse use = simulator_.seeds().Of(*seed);
      use.kind == SeedUse::Kind::kSingleFault) {
    const SingleFault& fault = simulator_.single_faults()[use.index];
    coverage_.steps[fault.steps].tried +=
        absl::c_linear_search(summary.fired, fault.choices[0].kind);
  } else {
    coverage_.combinations += !summary.fired.empty();
  }
}

Coverage CoverageCounter::Result() const {
  Coverage coverage = coverage_;
  const Scenario& scenario = simulator_.scenario();
  for (size_t index = 0; index < scenario.waivers.size(); ++index) {
    const std::string waiver = scenario.waivers[index].ToString();
    if (used_waivers_.contains(index)) {
      coverage.waived[waiver] = used_waivers_.at(index);
    } else {
      coverage.unmatched.push_back("waive " + waiver);
    }
  }
  for (const std::string& path : simulator_.unmatched_paths()) {
    if (matched_paths_.contains(path)) continue;
    coverage.unmatched.push_back(
        (absl::c_linear_search(scenario.ignored_fields, path) ? "ignore "
                                                              : "varies ") +
        path);
  }
  if (scenario.service_accounts) {
    for (const auto& [process, account] : *scenario.service_accounts)
      coverage.service_accounts.insert(account);
  }
  coverage.unused_permissions = UnusedPermissions(scenario, used_permissions_);
  const Run& plain = simulator_.plain();
  for (const KindTraits& kind : scenario.kinds) {
    if (!kind.paused.empty() &&
        absl::c_none_of(plain.trace().effects, [&](const Effect& effect) {
          return IsOfKind(effect.change.object, kind.type) &&
                 simulator_.baseline().IsPaused(effect.change.object);
        }))
      coverage.unmatched.push_back(absl::StrCat(
          "paused ", kind.paused, ": it is true of no ", kind.type.kind));
  }
  const auto has_subjects = [&](const Assertion& assertion,
                                const State& state) {
    return HasSubjects(assertion, state, plain.world->engine());
  };
  for (const Assertion& invariant : scenario.invariants) {
    if (invariant.each && !has_subjects(invariant, plain.trace().start) &&
        absl::c_none_of(plain.trace().effects, [&](const Effect& effect) {
          return has_subjects(invariant, effect.after);
        })) {
      coverage.unmatched.push_back(absl::StrCat("invariant ", invariant.name,
                                                ": the fault-free run has no ",
                                                invariant.each->kind));
    }
  }
  for (const Assertion& expectation : scenario.expectations) {
    if (!plain.trace().at_rest) {
      coverage.unmatched.push_back(
          absl::StrCat("expect ", expectation.name,
                       ": the fault-free run does not end at rest"));
    } else if (expectation.each &&
               !has_subjects(expectation, *plain.trace().at_rest)) {
      coverage.unmatched.push_back(
          absl::StrCat("expect ", expectation.name, ": there is no ",
                       expectation.each->kind, " at the end"));
    }
  }
  return coverage;
}

}  // namespace reckon::sim
