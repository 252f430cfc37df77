#include "engine/actors/role_aggregation.h"

#include <set>
#include <string>
#include <utility>

#include "model/json.h"
#include "model/meta/selector.h"
#include "model/object.h"

namespace reckon {
namespace {

std::vector<LabelSelector> SelectorsOf(const Value& role) {
  std::vector<LabelSelector> selectors;
  for (const Value& selector :
       role["aggregationRule"]["clusterRoleSelectors"].items()) {
    if (auto parsed = LabelSelector::FromValue(selector); parsed.ok())
      selectors.push_back(*std::move(parsed));
  }
  return selectors;
}

// Rules in the order met, each once.
class RuleGatherer {
 public:
  explicit RuleGatherer(const State& state) : state_(state) {}

  // An aggregated role counts for what it selects, filled in or not.
  void Add(const Value& role) {
    if (!visited_.insert(NameOf(role)).second) return;
    for (const LabelSelector& selector : SelectorsOf(role)) {
      state_.ForEach(kClusterRoles, "", [&](const Value& other) {
        if (selector.Matches(LabelsOf(other))) Add(other);
      });
    }
    if (role.Has("aggregationRule")) return;
    for (const Value& rule : role["rules"].items()) {
      if (seen_.insert(ToJson(rule)).second) rules_.push_back(rule);
    }
  }

  // Null for none, as a role is stored.
  Value rules() && {
    return rules_.empty() ? Value() : Value::Array(std::move(rules_));
  }

 private:
  const State& state_;
  std::set<absl::string_view> visited_;
  std::set<std::string> seen_;
  std::vector<Value> rules_;
};

}  // namespace

std::vector<ObjectKey> RolesToAggregate(const Change& change,
                                        const State& state) {
  std::vector<ObjectKey> keys;
  // Else every new cluster would begin with more writes than saved runs have.
  if (change.type == Change::Type::kAdded &&
      LabelsOf(change.object).Has("kubernetes.io/bootstrapping")) {
    return keys;
  }
  if (change.object.Has("aggregationRule")) keys.push_back(change.key);
  state.ForEach(kClusterRoles, "", [&](const Value& role) {
    for (const LabelSelector& selector : SelectorsOf(role)) {
      if (selector.Matches(LabelsOf(change.object)) ||
          (!change.previous.is_null() &&
           selector.Matches(LabelsOf(change.previous)))) {
        return keys.push_back({kClusterRoles, "", std::string(NameOf(role))});
      }
    }
  });
  return keys;
}

Step NextRoleAggregation(const ObjectKey& key, const ClusterView& cluster) {
  const Value& role = cluster.state.Get(key);
  if (!role.Has("aggregationRule")) return std::nullopt;
  RuleGatherer gatherer(cluster.state);
  gatherer.Add(role);
  const Value rules = std::move(gatherer).rules();
  if (rules == role["rules"]) return std::nullopt;
  Step step = UpdateStep(cluster, kClusterRoles, role, "");
  step->verb = Verb::kPatch;
  step->patch_type = PatchType::kApply;
  step->options.force = true;
  step->options.field_manager = "clusterrole-aggregation-controller";
  step->body =
      Value::Object({{"apiVersion", role["apiVersion"]},
                     {"kind", role["kind"]},
                     {"metadata", Value::Object({{"name", key.name}})},
                     {"rules", rules.is_null() ? Value::Array() : rules}});
  return step;
}

}  // namespace reckon
