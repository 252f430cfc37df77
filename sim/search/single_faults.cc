#include "sim/search/single_faults.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "model/base/enum_table.h"
#include "model/random.h"

namespace reckon::sim {
namespace {

constexpr auto kCosts =
    MakeEnumTable<ChoiceKind, int>({{ChoiceKind::kLag, 1},
                                    {ChoiceKind::kSlowCollector, 3},
                                    {ChoiceKind::kReorder, 4},
                                    {ChoiceKind::kConflict, 2},
                                    {ChoiceKind::kThrottle, 5},
                                    {ChoiceKind::kServerError, 1},
                                    {ChoiceKind::kTimeout, 3},
                                    {ChoiceKind::kLostAnswer, 1},
                                    {ChoiceKind::kCommittedError, 3},
                                    {ChoiceKind::kRefusedConnection, 3},
                                    {ChoiceKind::kResetConnection, 4},
                                    {ChoiceKind::kOutage, 4},
                                    {ChoiceKind::kLateWrite, 4},
                                    {ChoiceKind::kWebhookDown, 4},
                                    {ChoiceKind::kFailedDiscovery, 2},
                                    {ChoiceKind::kLateCrd, 4},
                                    {ChoiceKind::kEarlyStep, 2},
                                    {ChoiceKind::kCrash, 1},
                                    {ChoiceKind::kStaleRestart, 1},
                                    {ChoiceKind::kDropWatch, 10},
                                    {ChoiceKind::kExpireWatch, 3},
                                    {ChoiceKind::kShuffle, 1},
                                    {ChoiceKind::kDepose, 2},
                                    {ChoiceKind::kSigterm, 5},
                                    {ChoiceKind::kOverlap, 8},
                                    {ChoiceKind::kEvict, 2},
                                    {ChoiceKind::kLoseNode, 4}});

struct Candidate {
  SingleFault fault;
  const SurveyedAction* at = nullptr;
  int cost = 0;
};

bool Writes(const SurveyedAction& at) {
  // A fake of an outside service need not show what a call has changed.
  return at.outcome.changed ||
         (at.action.id.verb == ActionId::Verb::kCall &&
          absl::c_any_of(at.choices, [](const Choice& each) {
            return each.kind == ChoiceKind::kLostAnswer;
          }));
}

// The resources whose old versions a controller may act on to its harm.
struct Interests {
  std::set<std::string> edited;
  std::set<std::string> used;
};

// Nothing if the fault cannot matter there.
std::optional<int> CostAt(const Choice& choice, const SurveyedAction& at,
                          const Interests& interests, bool before_write) {
  const int cost = CostOf(choice.kind);
  const Action::Type type = at.action.type;
  const bool writes = type == Action::Type::kRequest && Writes(at);
  const bool fills_cache = type == Action::Type::kRequest &&
                           (at.action.id.verb == ActionId::Verb::kWatch ||
                            at.action.hold == ChoiceKind::kLag);
  const auto only_if = [](bool holds, int value) {
    return holds ? std::make_optional(value) : std::nullopt;
  };
  switch (choice.kind) {
    case ChoiceKind::kCrash:
    case ChoiceKind::kSigterm:
    case ChoiceKind::kDepose:
    case ChoiceKind::kOverlap:
      // Between two writes, a process can be stopped anywhere to the same
      // effect.
      // But SIGTERM also cancels the write that is on its way.
      if (writes || type == Action::Type::kStep ||
          (before_write && choice.kind == ChoiceKind::kSigterm))
        return cost;
      return only_if(at.settles || (type == Action::Type::kTurn &&
                                    choice.kind != ChoiceKind::kCrash),
                     2 * cost);
    case ChoiceKind::kStaleRestart:
      return only_if(at.settles, interests.edited.contains(choice.resource)
                                     ? cost
                                     : 3 * cost);
    case ChoiceKind::kEvict:
    case ChoiceKind::kLoseNode:
      return only_if(at.settles, cost);
    case ChoiceKind::kDropWatch:
    case ChoiceKind::kExpireWatch:
      return only_if(at.outcome.changed, cost);
    case ChoiceKind::kWebhookDown:
      return only_if(at.outcome.called_webhook,
                     type == Action::Type::kStep ? 1 : cost);
    case ChoiceKind::kLateCrd:
      return only_if(interests.used.contains(choice.resource), cost);
    case ChoiceKind::kEarlyStep:
      return at.outcome.changed ? cost : 2 * cost;
    case ChoiceKind::kLag:
      return fills_cache ? 2 * cost : cost;
    case ChoiceKind::kShuffle:
    case ChoiceKind::kFailedDiscovery:
    case ChoiceKind::kSlowCollector:
      return cost;
    default:
      return writes ? cost : fills_cache ? 5 * cost : 2 * cost;
  }
}

// With the same again where it may last longer.
void AddCandidates(const Scenario& scenario, const Choice& choice,
                   Candidate candidate, std::vector<Candidate>& candidates) {
  candidate.fault.choices.push_back(choice);
  candidates.push_back(std::move(candidate));
  const std::vector<Choice>& others = candidates.back().at->choices;
  const auto crash = absl::c_find_if(others, [](const Choice& each) {
    return each.kind == ChoiceKind::kCrash;
  });
  Choice second;
  if (choice.kind == ChoiceKind::kCrash &&
      scenario.Allows(ChoiceKind::kReorder)) {
    // The process stays down while the cluster moves on.
    second = {ChoiceKind::kReorder,
              {.verb = ActionId::Verb::kStart,
               .process = choice.process,
               .occurrence = 2}};
  } else if (choice.kind == ChoiceKind::kLateWrite && crash != others.end()) {
    // The write lands after its process has crashed.
    second = *crash;
  } else {
    return;
  }
  Candidate longer = candidates.back();
  longer.fault.choices.push_back(std::move(second));
  longer.cost *= 2;
  candidates.push_back(std::move(longer));
}

// The first, the last, and then the middle of each gap that is left.
std::vector<size_t> SpreadOrder(size_t count) {
  std::vector<size_t> order = {0};
  if (count == 1) return order;
  order.push_back(count - 1);
  for (std::deque<std::pair<size_t, size_t>> gaps = {{0, count - 1}};
       !gaps.empty(); gaps.pop_front()) {
    const auto [low, high] = gaps.front();
    if (high - low < 2) continue;
    order.push_back((low + high) / 2);
    gaps.emplace_back(low, order.back());
    gaps.emplace_back(order.back(), high);
  }
  return order;
}

// Names that differ only in their digits are likely to come from one loop, so
// each such group takes its turn.
std::vector<const Candidate*> OrderClass(
    std::vector<const Candidate*> members) {
  // The oldest view at the end of a step passes through every later one.
  if (members.front()->fault.choices[0].kind == ChoiceKind::kStaleRestart)
    return {members.rbegin(), members.rend()};
  std::map<std::string, size_t> places;
  std::vector<std::vector<const Candidate*>> groups;
  for (const Candidate* member : members) {
    std::string name =
        member->at->action.id.key.name + member->at->action.id.call;
    std::erase_if(name, absl::ascii_isdigit);
    const size_t place = places.try_emplace(name, groups.size()).first->second;
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(member);
  }
  std::vector<std::tuple<size_t, size_t, const Candidate*>> turns;
  const std::vector<size_t> group_order = SpreadOrder(groups.size());
  for (size_t turn = 0; turn < groups.size(); ++turn) {
    const std::vector<const Candidate*>& group = groups[group_order[turn]];
    size_t round = 0;
    for (const size_t index : SpreadOrder(group.size()))
      turns.emplace_back(round++, turn, group[index]);
  }
  absl::c_sort(turns, [](const auto& a, const auto& b) {
    return std::tie(std::get<0>(a), std::get<1>(a)) <
           std::tie(std::get<0>(b), std::get<1>(b));
  });
  members.clear();
  for (const auto& turn : turns) members.push_back(std::get<2>(turn));
  return members;
}

}  // namespace

int CostOf(ChoiceKind kind) { return kCosts[kind]; }

std::vector<SingleFault> RankSingleFaults(
    const Scenario& scenario, const Trace& trace,
    const std::vector<SurveyedAction>& actions) {
  Interests interests = {.used = trace.resources_read};
  for (const StepRecord& step : trace.steps) {
    for (const ObjectKey& key : step.keys)
      interests.edited.insert(key.resource);
  }
  for (const Exchange& exchange : trace.exchanges) {
    if (exchange.author.is_controller())
      interests.used.insert(exchange.key.resource);
  }
  std::vector<Candidate> candidates;
  for (size_t position = 0; position < actions.size(); ++position) {
    const SurveyedAction& at = actions[position];
    const bool before_write =
        position + 1 < actions.size() &&
        actions[position + 1].action.type == Action::Type::kRequest &&
        Writes(actions[position + 1]);
    for (const Choice& choice : at.choices) {
      if (const std::optional<int> cost =
              CostAt(choice, at, interests, before_write)) {
        AddCandidates(scenario, choice, {{{}, at.steps, position}, &at, *cost},
                      candidates);
      }
    }
  }

  std::map<
      std::tuple<size_t, ChoiceKind, int, ActionId, std::string, std::string>,
      std::vector<const Candidate*>>
      classes;
  for (const Candidate& each : candidates) {
    const Choice& choice = each.fault.choices[0];
    ActionId site = {choice.at.verb,
                     choice.at.process,
                     choice.at.actor,
                     {choice.at.key.resource},
                     choice.at.subresource};
    // These come at rest, whatever action came last.
    if (choice.kind == ChoiceKind::kStaleRestart ||
        choice.kind == ChoiceKind::kEvict ||
        choice.kind == ChoiceKind::kLoseNode)
      site = {};
    classes[{each.fault.steps, choice.kind, each.cost, site, choice.process,
             choice.resource}]
        .push_back(&each);
  }
  std::vector<std::tuple<uint64_t, uint64_t, size_t>> ranked;
  for (const auto& [key, members] : classes) {
    uint64_t rank = 0;
    for (const Candidate* each : OrderClass(members)) {
      // The likeliest kinds cover a large class before the others go deep into
      // it.
      const uint64_t score =
          each->cost * (rank + 1) * (each->cost > 1 ? 4 + rank : 4);
      const auto index = static_cast<size_t>(each - candidates.data());
      ranked.emplace_back(score, StableHash(0, uint64_t{index}), index);
      ++rank;
    }
  }
  absl::c_sort(ranked);
  std::vector<SingleFault> faults;
  faults.reserve(ranked.size());
  for (const auto& [score, lot, index] : ranked)
    faults.push_back(std::move(candidates[index].fault));
  return faults;
}

}  // namespace reckon::sim
