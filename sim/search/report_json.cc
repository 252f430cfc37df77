// The part of report.h that is for programs.

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "model/random.h"
#include "sim/search/causes.h"
#include "sim/search/report.h"

namespace reckon::sim {
namespace {

// Alike in all shards for findings that one search would tell as one.
std::string CauseId(const Finding& finding) {
  const auto [name, actor, subject] = KeyOf(finding);
  return absl::StrCat(absl::Hex(
      IsHabit(finding)
          ? StableHash(0, kCheckNames[finding.check])
          : StableHash(StableHash(StableHash(0, name), actor), subject)));
}

Value CoverageJson(const Coverage& coverage, bool of_shard) {
  std::vector<Value> steps;
  for (const Coverage::Count& step : coverage.steps) {
    steps.push_back(Value::Object({{"step", steps.size()},
                                   {"description", step.description},
                                   {"tried", step.tried},
                                   {"possible", step.possible}}));
  }
  std::vector<Value> skipped;
  for (const auto& [skip, runs] : coverage.skipped) {
    skipped.push_back(Value::Object({{"check", kCheckNames[skip.check]},
                                     {"object", skip.object},
                                     {"reason", skip.reason},
                                     {"runs", runs}}));
  }
  std::vector<Value> waived;
  for (const auto& [waiver, runs] : coverage.waived)
    waived.push_back(Value::Object({{"waiver", waiver}, {"runs", runs}}));
  std::vector<Value> variants;
  for (const auto& [kind, count] : coverage.variants) {
    variants.push_back(Value::Object({{"kind", kVariantNames[kind]},
                                      {"tried", count.tried},
                                      {"possible", count.possible},
                                      {"refused", count.refused},
                                      {"schedules", count.schedules}}));
    if (!of_shard) continue;
    std::vector<Member> refusals;
    for (const auto& [number, refused] : count.refusals)
      refusals.push_back({absl::StrCat(number), refused});
    variants.back() =
        variants.back().With("refusals", Value::Object(std::move(refusals)));
  }
  std::vector<Value> fields;
  for (const auto& [field, outcome] : coverage.fields) {
    fields.push_back(Value::Object({{"kind", field.kind},
                                    {"field", field.path},
                                    {"outcome", kStepOutcomeNames[outcome]}}));
  }
  const std::vector<std::string> accounts(coverage.service_accounts.begin(),
                                          coverage.service_accounts.end());
  return Value::Object(
      {{"tried", coverage.Total().tried},
       {"variants", Value::Array(std::move(variants))},
       {"fields", Value::Array(std::move(fields))},
       {"serviceAccounts", Value::Strings(accounts)},
       {"unusedPermissions", Value::Strings(coverage.unused_permissions)},
       {"possible", coverage.Total().possible},
       {"steps", Value::Array(std::move(steps))},
       {"combinations", coverage.combinations},
       {"skipped", Value::Array(std::move(skipped))},
       {"noise", Value::Strings(coverage.noise)},
       {"waived", Value::Array(std::move(waived))},
       {"unmatched", Value::Strings(coverage.unmatched)}});
}

}  // namespace

Value FindingJson(const Finding& finding) {
  return Value::Object(
      {{"name", finding.name},
       {"level", kLevelNames[finding.level]},
       {"message", finding.message},
       {"event", finding.sequence},
       {"kind", finding.kind},
       {"object", State::PlaceOf(finding.key.ns, finding.key.name)},
       {"field", finding.field},
       {"actor", finding.actor}});
}

Value ReportJson(const Report& report, const HowToReplay& how) {
  Value fired = Value::Object();
  for (const ChoiceKind kind : AllChoiceKinds()) {
    const auto found = report.fired.find(kind);
    fired = fired.With(ChoiceKindName(kind),
                       found == report.fired.end() ? 0 : found->second);
  }
  std::vector<Value> findings;
  for (const Failure* each : report.findings()) {
    std::vector<Value> symptoms;
    for (const Finding& symptom : each->symptoms)
      symptoms.push_back(FindingJson(symptom));
    findings.push_back(
        FindingJson(each->finding)
            .With("seed", each->seed)
            .With("schedules", each->schedules)
            .With("choices", ChoicesToValue(each->choices))
            .With("choicesBeforeShrinking", each->choices_before_shrinking)
            .With("cause", CauseId(each->finding))
            .With("reproduced", each->reproduced)
            .With("story", each->story)
            .With("variant", each->variant ? kVariantNames[*each->variant] : "")
            .With("scenario",
                  each->scenario.is_null() ? "" : ScenarioYaml(each->scenario))
            .With("also", Value::Array(std::move(symptoms)))
            .With("waivers", Value::Strings(WaiversOf(*each)))
            .With("log", each->log_path));
    if (how && !each->waivers.empty())
      findings.back() = findings.back().With("replay", how(*each));
  }
  return Value::Object(
      {{"scenario", report.scenario},
       {"kubernetes", report.release.ToString()},
       {"passed", report.passed()},
       {"strict", report.strict},
       {"shard", Value::Object({{"index", report.shard.index},
                                {"count", report.shard.count}})},
       {"schedules", report.schedules},
       {"interrupted", !report.interruption.empty()},
       {"fired", fired},
       {"findings", Value::Array(std::move(findings))},
       {"coverage", CoverageJson(report.coverage, report.shard.count > 1)},
       {"keptLog", report.kept ? report.kept->log_path : ""},
       {"keptSeed", report.kept ? Value(report.kept->seed) : Value()},
       {"notes", Value::Strings(report.notes)}});
}

}  // namespace reckon::sim
