#include "sim/checks/log/fights.h"

#include <map>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "sim/run/field_changes.h"

namespace reckon::sim {
namespace {

// Three rounds.
constexpr int kFewestUndoings = 6;
// A tool that syncs from git puts a field back every few minutes.
constexpr absl::Duration kLongestTruce = absl::Minutes(15);

class FightCheck final : public LogCheck {
 public:
  using LogCheck::LogCheck;

  void Add(const LoggedEvent& logged) override {
    const Change* change = logged.change;
    if (change == nullptr || IsBookkeeping(logged.key.resource)) return;
    if (change->type == Change::Type::kDeleted) Close(logged.key);
    if (change->type != Change::Type::kModified || !logged.is_known_change())
      return;
    const Kind* kind = facts().catalog->FindStorage(logged.key.resource);
    std::map<std::string, Field>& fields = objects_[logged.key];
    for (const FieldChange& each :
         ChangedFields(change->previous, change->object,
                       kind != nullptr ? kind->schema : nullptr)) {
      const std::string path = each.path.ToString();
      Field& field = fields[path];
      const bool undoes = field.last != 0 &&
                          field.actor != logged.event.actor() &&
                          each.after == field.before &&
                          logged.time() - field.time <= kLongestTruce;
      if (!undoes) {
        Report(logged.key, path, field);
        field = {.first = change->sequence};
      }
      field.undoings += undoes;
      field.all_built_in &= logged.role == Role::kBuiltIn;
      field.rival = std::exchange(field.actor, logged.event.actor());
      field.before = each.before;
      field.after = each.after;
      field.time = logged.time();
      field.last = change->sequence;
    }
    // Keys come and go in a long-lived object.
    std::erase_if(fields, [&](const auto& each) {
      return each.second.undoings < kFewestUndoings &&
             logged.time() - each.second.time > kLongestTruce;
    });
  }

  void Finish(const State&) override {
    while (!objects_.empty()) Close(ObjectKey(objects_.begin()->first));
  }

 private:
  // Its last change, and the changes that led to it.
  struct Field {
    std::string actor;
    std::string rival;
    Value before;
    Value after;
    absl::Time time;
    uint64_t first = 0;
    uint64_t last = 0;
    int undoings = 0;
    bool all_built_in = true;
  };

  void Close(const ObjectKey& key) {
    for (const auto& [path, field] : objects_[key]) Report(key, path, field);
    objects_.erase(key);
  }

  void Report(const ObjectKey& key, const std::string& path,
              const Field& field) {
    if (field.undoings < kFewestUndoings) return;
    Finding& finding = results().Add(Finding::Of(
        Check::kSettle, {key.resource, "fight"},
        absl::StrCat(field.rival, " and ", field.actor, " fight over ", path,
                     " of ", facts().NameOf(key), ": one sets ",
                     Brief(field.before), " and the other ", Brief(field.after),
                     ", ", field.undoings + 1, " times since @", field.first),
        key, field.last));
    finding.actor = field.actor;
    finding.field = path;
    if (field.all_built_in)
      finding.Soften(
          "both are Kubernetes' own, and may report something that flaps");
  }

  std::map<ObjectKey, std::map<std::string, Field>> objects_;
};

}  // namespace

std::unique_ptr<LogCheck> NewFightCheck(const LogFacts& facts,
                                        CheckResults& results) {
  return std::make_unique<FightCheck>(facts, results);
}

}  // namespace reckon::sim
