#include "sim/checks/log/stuck_deletions.h"

#include <map>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "engine/history/unknown.h"
#include "model/base/timestamp.h"
#include "model/object.h"
#include "sim/checks/stuck.h"

namespace reckon::sim {
namespace {

// A deletion that ends after this long is still worth a warning.
constexpr absl::Duration kLongHold = absl::Minutes(10);

class StuckCheck final : public LogCheck {
 public:
  using LogCheck::LogCheck;

  void Add(const LoggedEvent& logged) override {
    const proto::Event& event = logged.event;
    last_gap_ = event.audit().last_gap();
    if (event.has_read() && logged.role != Role::kUser &&
        logged.role != Role::kBuiltIn)
      read_.insert(logged.key.resource);
    const Change* change = logged.change;
    if (change == nullptr) return;
    const bool is_gone = change->type == Change::Type::kDeleted;
    if (!objects_.contains(logged.key) && FinalizersOf(change->object).empty())
      return;
    Held& held = objects_[logged.key];
    for (const Value& finalizer : FinalizersOf(change->previous).items()) {
      if (is_gone || !FinalizersOf(change->object).Contains(finalizer))
        NoteRelease(logged, finalizer.as_string());
    }
    if (is_gone) {
      objects_.erase(logged.key);
      return;
    }
    held.last_write = change->sequence;
    for (const Value& finalizer : FinalizersOf(change->object).items()) {
      if (logged.is_known_change() &&
          !FinalizersOf(change->previous).Contains(finalizer))
        held.adders[finalizer.copy_string()] = absl::StrCat(
            ", which ", event.actor(), " added at @", event.sequence());
    }
  }

  void Finish(const State& state) override {
    for (const auto& [key, held] : objects_) {
      const Value& object = state.Get(key);
      if (!IsDeleting(object)) continue;
      if (!IsContentKnown(object)) {
        results().skipped.insert({Check::kStuck, facts().NameOf(key),
                                  std::string(UnknownOf(object))});
        continue;
      }
      for (const Value& finalizer : FinalizersOf(object).items()) {
        if (!IsBuiltInFinalizer(finalizer.as_string()))
          Report(key, held, finalizer.copy_string(),
                 facts().end - DueTime(object));
      }
    }
  }

 private:
  struct Held {
    std::map<std::string, std::string> adders;  // In words, by finalizer.
    uint64_t last_write = 0;
  };

  // It is the end of any grace period.
  absl::Time DueTime(const Value& object) const {
    return ParseTimestamp(object["metadata"]["deletionTimestamp"].as_string())
        .value_or(facts().end);
  }

  void NoteRelease(const LoggedEvent& logged, absl::string_view finalizer) {
    const Value& object = logged.change->previous;
    if (!IsDeleting(object) || !logged.is_known_change() ||
        IsBuiltInFinalizer(finalizer))
      return;
    const absl::Duration wait = logged.time() - DueTime(object);
    if (wait < kLongHold) return;
    Finding& finding = results().Add(Finding::Of(
        Check::kStuck, {logged.key.resource},
        absl::StrCat(facts().NameOf(logged.key), " was held by its finalizer ",
                     finalizer, " for ", DescribeDuration(wait)),
        logged.key, logged.event.sequence()));
    finding.field = std::string(finalizer);
    finding.Soften(
        absl::StrCat(logged.event.actor(), " removed it in the end"));
  }

  void Report(const ObjectKey& key, const Held& held,
              const std::string& finalizer, absl::Duration wait) {
    const auto adder = held.adders.find(finalizer);
    wait = std::max(absl::Trunc(wait, absl::Seconds(1)), absl::ZeroDuration());
    Finding& finding = results().Add(Finding::Of(
        Check::kStuck, {key.resource},
        absl::StrCat(facts().NameOf(key), " has been marked for deletion for ",
                     DescribeDuration(wait),
                     ", but nothing removes its finalizer ", finalizer,
                     adder != held.adders.end() ? adder->second : ""),
        key, held.last_write));
    finding.field = finalizer;
    // reckon's own logs have every read, so they show if nobody is even
    // looking.
    const bool may_be_noticed =
        facts().is_imported || read_.contains(key.resource);
    // The timestamp has whole seconds.
    if (wait - absl::Seconds(1) < facts().patience && may_be_noticed)
      finding.Soften("the log may end too soon to tell");
    if (last_gap_ > held.last_write)
      finding.Soften("it may have gone during a gap in the audit log");
  }

  std::map<ObjectKey, Held> objects_;  // Those that have had finalizers.
  std::set<std::string> read_;         // The resources that controllers read.
  uint64_t last_gap_ = 0;
};

}  // namespace

std::unique_ptr<LogCheck> NewStuckCheck(const LogFacts& facts,
                                        CheckResults& results) {
  return std::make_unique<StuckCheck>(facts, results);
}

}  // namespace reckon::sim
