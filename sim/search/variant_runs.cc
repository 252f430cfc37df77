#include "sim/search/variant_runs.h"

#include <map>

#include "absl/algorithm/container.h"
#include "sim/search/causes.h"
#include "sim/search/steered_chooser.h"

namespace reckon::sim {
namespace {

using Effort = Simulator::Effort;

constexpr size_t kMostCached = 64;
// Of the variants that a round draws, those that go wrong without a fault are
// passed over.
constexpr uint64_t kMostDraws = 3;

// The kinds take their turns in this order. After drift, little is left to
// judge.
constexpr VariantKind kTakeFaults[] = {
    VariantKind::kDelete,   VariantKind::kRevert,      VariantKind::kRecreate,
    VariantKind::kEdit,     VariantKind::kInput,       VariantKind::kDelete,
    VariantKind::kRecreate, VariantKind::kEdit,        VariantKind::kNamespace,
    VariantKind::kRevert,   VariantKind::kSecondParent};

// Only the first edits get many turns, as they are likeliest to do something.
constexpr size_t kMostEditsWithFaults = 16;

bool Has(const Findings& findings, const Finding& wanted) {
  return absl::c_any_of(findings, [&](const Finding& each) {
    return (KeyOf(each) == KeyOf(wanted) || HaveOneSubject(each, wanted)) &&
           (each.level == Level::kFailure || wanted.level != Level::kFailure);
  });
}

// In the order to try them. A revert is only ever brought forward, and a user
// who creates an object again often does so at once.
std::vector<SingleFault> FaultsFor(const Simulator& simulator,
                                   VariantKind kind) {
  std::vector<SingleFault> faults = simulator.single_faults();
  if (kind != VariantKind::kRevert && kind != VariantKind::kRecreate)
    return faults;
  const auto others =
      absl::c_stable_partition(faults, [&](const SingleFault& each) {
        return each.choices[0].kind == ChoiceKind::kEarlyStep &&
               each.choices[0].amount == simulator.scenario().steps.size();
      });
  if (kind == VariantKind::kRevert) faults.erase(others, faults.end());
  return faults;
}

}  // namespace

absl::StatusOr<std::shared_ptr<Simulator>> VariantRuns::SimulatorOf(
    size_t number, Effort effort) {
  const auto cached = absl::c_find_if(cache_, [&](const Cached& each) {
    return each.number == number && each.effort == effort;
  });
  if (cached != cache_.end()) {
    cache_.splice(cache_.begin(), cache_, cached);
    return cache_.front().simulator;
  }
  Scenario scenario = base_.scenario();
  scenario.steps = variants_.all.at(number - 1).steps;
  // They were written for what the user does in the scenario itself.
  scenario.invariants.clear();
  scenario.expectations.clear();
  RECKON_ASSIGN_OR_RETURN(std::shared_ptr<Simulator> simulator,
                          base_.With(std::move(scenario), effort));
  cache_.push_front({number, effort, simulator});
  if (cache_.size() > kMostCached) cache_.pop_back();
  return simulator;
}

Run VariantRuns::Adopt(Run run, size_t number,
                       std::shared_ptr<Simulator> simulator) const {
  const std::vector<StepRecord>& steps = run.trace().steps;
  const size_t first = FirstDerived(simulator->scenario().steps);
  const uint64_t start =
      first < steps.size() ? steps[first].sequence : UINT64_MAX;
  const bool has_faults = !run.choices().empty();
  std::erase_if(run.findings, [&](const Finding& each) {
    return each.judged_at <= start || Has(base_.plain().findings, each) ||
           (has_faults && Has(simulator->plain().findings, each));
  });
  run.variant = number;
  run.simulator = std::move(simulator);
  return run;
}

std::optional<std::pair<size_t, uint64_t>> VariantRuns::Draw(
    uint64_t round) const {
  std::map<VariantKind, std::vector<size_t>> numbers;
  for (size_t index = 0; index < variants_.all.size(); ++index) {
    const Variant& variant = variants_.all[index];
    std::vector<size_t>& of_kind = numbers[variant.kind];
    // What an orphaning delete leaves rightly depends on the order.
    if (!variant.steps[FirstDerived(variant.steps)].orphans() &&
        (variant.kind != VariantKind::kEdit ||
         of_kind.size() < kMostEditsWithFaults + round / kMostEditsWithFaults))
      of_kind.push_back(index + 1);
  }
  std::vector<VariantKind> turns;
  for (const VariantKind kind : kTakeFaults) {
    if (!numbers[kind].empty()) turns.push_back(kind);
  }
  if (turns.empty()) return std::nullopt;
  const auto turn = turns.begin() + round % turns.size();
  const uint64_t of_kind = round / turns.size() * absl::c_count(turns, *turn) +
                           std::count(turns.begin(), turn, *turn);
  const std::vector<size_t>& drawn = numbers[*turn];
  return std::pair(drawn[of_kind % drawn.size()], of_kind / drawn.size());
}

std::pair<size_t, uint64_t> VariantRuns::FirstDraw(SeedUse use) const {
  const std::pair<size_t, uint64_t> in_turn = {
      use.index % variants_.all.size() + 1, 0};
  return use.kind == SeedUse::Kind::kVariant
             ? in_turn
             : Draw(use.index).value_or(in_turn);
}

bool VariantRuns::IsWorthFaults(const Simulator& simulator,
                                VariantKind kind) const {
  const Run& plain = simulator.plain();
  const size_t first = FirstDerived(simulator.scenario().steps);
  if (!simulator.can_search() || simulator.single_faults().empty() ||
      first >= plain.trace().steps.size() || !plain.trace().loops.empty() ||
      absl::c_any_of(plain.findings, [&](const Finding& each) {
        return !Has(base_.plain().findings, each) &&
               (each.level == Level::kFailure ||
                each.check == Check::kNoEffect);
      }))
    return false;
  // How far a controller gets with a bad spec depends on the order.
  const bool may_be_bad = kind == VariantKind::kEdit ||
                          kind == VariantKind::kRevert ||
                          kind == VariantKind::kSecondParent;
  return !may_be_bad ||
         absl::c_none_of(
             plain.trace().reconciles, [&](const ReconcileRecord& each) {
               return each.sequence > plain.trace().steps[first].sequence &&
                      each.outcome && !each.outcome->error.empty() &&
                      !each.met_failure;
             });
}

absl::StatusOr<Run> VariantRuns::RunSeed(uint64_t seed, SeedUse use,
                                         RunOptions options) {
  std::pair<size_t, uint64_t> drawn = FirstDraw(use);
  std::shared_ptr<Simulator> simulator;
  VariantKind kind = VariantKind::kDrift;
  bool takes_fault = false;
  for (uint64_t draws = 0; draws < kMostDraws && !takes_fault; ++draws) {
    if (draws > 0)
      drawn = Draw(StableHash(seed, draws) % (use.index + 100)).value_or(drawn);
    kind = variants_.all[drawn.first - 1].kind;
    RECKON_ASSIGN_OR_RETURN(simulator,
                            SimulatorOf(drawn.first, Effort::kQuick));
    const bool is_new = use.kind == SeedUse::Kind::kVariant;
    takes_fault = kind != VariantKind::kDrift &&
                  (!is_new || kind == VariantKind::kRevert) &&
                  IsWorthFaults(*simulator, kind);
    if (is_new) break;
  }
  if (!takes_fault) return Adopt(simulator->plain(), drawn.first, simulator);
  const std::vector<SingleFault> faults = FaultsFor(*simulator, kind);
  // A new revert has had the first, and every fourth turn is a combination.
  const uint64_t turn =
      drawn.second + (kind == VariantKind::kRevert &&
                      use.kind == SeedUse::Kind::kVariantWithFault);
  const uint64_t place = kind == VariantKind::kEdit
                             ? StableHash(seed, 0) % (8 + 4 * turn)
                             : turn - turn / 4;
  Plan plan = simulator->plain().plan();
  plan.seed = seed;
  absl::StatusOr<Run> run;
  if (turn % 4 != 3 && place < faults.size()) {
    plan.choices = faults[place].choices;
    run = simulator->RunPlan(plan, std::move(options));
  } else {
    run = simulator->RunChosen(
        plan, *NewSteeredChooser(seed, simulator->shape()), std::move(options));
  }
  RECKON_RETURN_IF_ERROR(run.status());
  return Adopt(*std::move(run), drawn.first, simulator);
}

absl::StatusOr<Run> VariantRuns::RunPlan(const Plan& plan, RunOptions options) {
  RECKON_ASSIGN_OR_RETURN(const std::shared_ptr<Simulator> simulator,
                          SimulatorOf(plan.variant, Effort::kCareful));
  // It has been made safely, and only its log has no seed.
  if (plan.choices.empty() && plan.seed == 0)
    return Adopt(simulator->plain(), plan.variant, simulator);
  Plan own = simulator->plain().plan();
  own.seed = plan.seed;
  own.choices = plan.choices;
  RECKON_ASSIGN_OR_RETURN(Run run, simulator->RunPlan(own, std::move(options)));
  return Adopt(std::move(run), plan.variant, simulator);
}

}  // namespace reckon::sim
