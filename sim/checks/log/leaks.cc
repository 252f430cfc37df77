#include "sim/checks/log/leaks.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/actor_parts.h"
#include "engine/history/unknown.h"
#include "model/object.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

// By which an object may name its parent, the surest first.
std::vector<absl::string_view> CluesIn(const Value& object) {
  std::vector<absl::string_view> clues;
  for (const Value* map : {&LabelsOf(object), &AnnotationsOf(object)}) {
    for (const Member& each : map->members()) {
      const absl::string_view text = each.value.as_string();
      clues.push_back(text.substr(text.rfind('/') + 1));
    }
  }
  const absl::string_view name = NameOf(object);
  clues.push_back(name);
  for (size_t dash = name.size(); dash-- > 0;) {
    if (name[dash] == '-')
      clues.insert(clues.end(), {name.substr(0, dash), name.substr(dash + 1)});
  }
  return clues;
}

class LeakCheck final : public LogCheck {
 public:
  using LogCheck::LogCheck;

  void Add(const LoggedEvent& logged) override {
    const proto::Event& event = logged.event;
    last_gap_ = event.audit().last_gap();
    collector_seen_ |= absl::StrContains(event.actor(), "garbage-collector");
    const std::string program(WithoutPart(event.actor()));
    if (logged.role == Role::kController && event.has_ask() &&
        event.ask().verb() != proto::Ask::CREATE)
      followed_.emplace(program, logged.key.resource);
    const Change* change = logged.change;
    if (change == nullptr || IsBookkeeping(logged.key.resource)) return;
    const bool is_gone = change->type == Change::Type::kDeleted;
    if (is_gone) NoteRemoval(logged);
    if (is_gone || OwnerReferencesOf(change->previous) !=
                       OwnerReferencesOf(change->object)) {
      CountOwners(change->previous, -1);
      if (!is_gone) CountOwners(change->object, 1);
    }
    if (change->type != Change::Type::kAdded) return;
    if (logged.role == Role::kController && logged.is_known_change() &&
        OwnerReferencesOf(change->object).empty()) {
      if (const std::optional<ObjectKey> parent =
              GuessParent(logged, program)) {
        children_[logged.key] = {*parent, event.actor(), event.sequence()};
        ++parents_[*parent].dependents;
      }
    }
    if (IsCustom(logged.key))
      custom_by_name_.emplace(logged.key.name, logged.key);
  }

  void Finish(const State& state) override {
    state.ForAll([&](const ObjectKey& key, const Value& object) {
      if (IsDeleting(object) || !IsContentKnown(object) ||
          IsBookkeeping(key.resource))
        return;
      if (!OwnerReferencesOf(object).empty()) return JudgeOwned(key, object);
      const auto child = children_.find(key);
      if (child == children_.end() ||
          !state.Get(child->second.parent).is_null())
        return;
      const auto& [parent, actor, created] = child->second;
      Finding* finding =
          Report(key, parents_[parent],
                 absl::StrCat(facts().NameOf(parent), ", for which ", actor,
                              " seems to have made it at @", created));
      if (finding == nullptr) return;
      finding->actor = actor;
      if (HoldsData(key.resource))
        finding->Soften("it may be kept for its data");
      finding->Soften(
          "it has no owner reference, so only its name or its labels link "
          "them");
    });
  }

 private:
  // Kept for as long as anything depends on it.
  struct Parent {
    int dependents = 0;
    uint64_t removed = 0;
    absl::Time time;
  };
  struct Child {
    ObjectKey parent;
    std::string actor;
    uint64_t created = 0;
  };

  bool IsCustom(const ObjectKey& key) const {
    const Kind* kind = facts().catalog->FindStorage(key.resource);
    return kind != nullptr && kind->is_custom();
  }

  void CountOwners(const Value& object, int step) {
    for (const Value& reference : OwnerReferencesOf(object).items()) {
      const std::string uid = reference["uid"].copy_string();
      if ((owners_[uid].dependents += step) <= 0) owners_.erase(uid);
    }
  }

  void NoteRemoval(const LoggedEvent& logged) {
    const auto note = [&](auto& parents, const auto& name) {
      const auto found = parents.find(name);
      if (found != parents.end())
        found->second = {found->second.dependents, logged.event.sequence(),
                         logged.time()};
    };
    if (!logged.event.write().observed().body_unknown()) {
      note(owners_, std::string(UidOf(logged.change->object)));
      note(parents_, logged.key);
    }
    custom_by_name_.erase({logged.key.name, logged.key});
    if (const auto child = children_.extract(logged.key);
        child && --parents_[child.mapped().parent].dependents == 0)
      parents_.erase(child.mapped().parent);
  }

  // A custom object that it names, of a kind that its maker follows.
  std::optional<ObjectKey> GuessParent(const LoggedEvent& logged,
                                       const std::string& program) const {
    for (const absl::string_view clue : CluesIn(logged.change->object)) {
      std::optional<ObjectKey> elsewhere;
      for (auto each = custom_by_name_.lower_bound({std::string(clue), {}});
           each != custom_by_name_.end() && each->first == clue; ++each) {
        const ObjectKey& parent = each->second;
        if (parent.resource == logged.key.resource ||
            !followed_.contains({program, parent.resource}))
          continue;
        if (parent.ns == logged.key.ns) return parent;
        elsewhere = parent;
      }
      if (elsewhere) return elsewhere;
    }
    return std::nullopt;
  }

  void JudgeOwned(const ObjectKey& key, const Value& object) {
    Parent last;
    for (const Value& reference : OwnerReferencesOf(object).items()) {
      const Parent& owner = owners_[reference["uid"].copy_string()];
      if (owner.removed == 0) return;
      if (owner.removed > last.removed) last = owner;
    }
    if (!facts().collects) {
      results().skipped.insert({Check::kLeak, "",
                                "the cluster has no garbage collector, so "
                                "objects with owners are not judged"});
      return;
    }
    const Value& owner = OwnerReferencesOf(object).item(0);
    Finding* finding =
        Report(key, last,
               absl::StrCat("its owner ", owner["kind"].as_string(), " ",
                            owner["name"].as_string()));
    if (finding != nullptr && facts().is_imported && !collector_seen_)
      finding->Soften("the audit log may leave out the garbage collector");
  }

  // Null if the parent is not known to have gone.
  Finding* Report(const ObjectKey& key, const Parent& parent,
                  absl::string_view called) {
    if (parent.removed == 0) return nullptr;
    const absl::Duration since = facts().end - parent.time;
    Finding& finding = results().Add(Finding::Of(
        Check::kLeak, {key.resource},
        absl::StrCat(facts().NameOf(key), " outlives ", called, "; that went ",
                     DescribeDuration(since), " before the log ends"),
        key, parent.removed));
    if (since < facts().patience)
      finding.Soften("the log may end too soon to tell");
    if (last_gap_ > parent.removed)
      finding.Soften("it may have gone during a gap in the audit log");
    return &finding;
  }

  std::map<std::string, Parent> owners_;  // By UID.
  std::map<ObjectKey, Parent> parents_;
  std::map<ObjectKey, Child> children_;
  std::set<std::pair<std::string, ObjectKey>> custom_by_name_;
  // Programs, and the resources that they read or change.
  std::set<std::pair<std::string, std::string>> followed_;
  uint64_t last_gap_ = 0;
  bool collector_seen_ = false;
};

}  // namespace

std::unique_ptr<LogCheck> NewLeakCheck(const LogFacts& facts,
                                       CheckResults& results) {
  return std::make_unique<LeakCheck>(facts, results);
}

}  // namespace reckon::sim
