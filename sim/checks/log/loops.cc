#include "sim/checks/log/loops.h"

#include <map>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/event_fields.h"
#include "engine/owners.h"
#include "model/object.h"
#include "sim/run/field_changes.h"

namespace reckon::sim {
namespace {

// A heartbeat is slower, and a loop under client-go's rate limit faster.
constexpr absl::Duration kPause = absl::Milliseconds(1500);
// The longest back-off of a work queue is 1000 s.
constexpr absl::Duration kLongestRetry = absl::Minutes(20);
constexpr int kWritesToWarn = 20;
constexpr int kWritesToFail = 50;
constexpr int kRefusalsToFail = 10;
constexpr size_t kMostFields = 64;
constexpr uint64_t kEventsPerSweep = 4096;

class LoopCheck final : public LogCheck {
 public:
  using LogCheck::LogCheck;

  void Add(const LoggedEvent& logged) override {
    const proto::Event& event = logged.event;
    if (event.sequence() % kEventsPerSweep == 0) CloseBefore(logged.time());
    if (event.has_test_start()) CloseBefore(absl::InfiniteFuture());
    if (!event.has_ask() || IsRead(VerbOf(event.ask())) ||
        event.ask().verb() == proto::Ask::SEED ||
        IsBookkeeping(logged.key.resource))
      return;
    if (logged.change != nullptr) NoteProgress(logged);
    if (logged.role == Role::kBuiltIn || event.has_fault() || event.has_gap())
      return;
    if (event.has_refusal()) return AddRefusal(logged);
    if (const auto refused = refusals_.find({event.actor(), logged.key});
        refused != refusals_.end())
      CloseRefusals(refused, true);
    if (!logged.key.name.empty())
      refusals_.erase(
          {event.actor(), {logged.key.resource, logged.key.ns, ""}});
    // An action, such as a request for a token, is no write.
    const bool is_action =
        event.has_unchanged() && event.ask().verb() == proto::Ask::CREATE;
    if (!logged.key.name.empty() && !is_action && !event.ask().dry_run())
      AddWrite(logged);
  }

  void Finish(const State&) override { CloseBefore(absl::InfiniteFuture()); }

 private:
  struct Streak {
    void Add(const LoggedEvent& logged) {
      if (count++ == 0) {
        first = logged.event.sequence();
        began = logged.time();
      }
      last = logged.event.sequence();
      ended = std::max(ended, logged.time());
      actor = logged.event.actor();
    }
    std::string ToString() const {
      return absl::StrCat(count, " times in ", DescribeDuration(ended - began),
                          ", since @", first);
    }

    int count = 0;
    uint64_t first = 0;
    uint64_t last = 0;
    absl::Time began;
    absl::Time ended;
    std::string actor;
  };
  struct Writes : Streak {
    std::map<std::string, int> actors;
    // How often each changed.
    std::map<std::string, int> fields;
    int unchanged = 0;
    int unknown = 0;
    int removals = 0;
  };
  struct Refusals : Streak {
    std::string answer;
  };
  using WritesByKey = std::map<ObjectKey, Writes>;
  using RefusalsByWork = std::map<std::pair<std::string, ObjectKey>, Refusals>;

  // An owner's status rightly follows each change that others make to its
  // dependents.
  void NoteProgress(const LoggedEvent& logged) {
    for (const Value& reference :
         OwnerReferencesOf(logged.change->object).items()) {
      const std::optional<ObjectKey> owner =
          OwnerKey(reference, logged.key, *facts().catalog);
      const auto found = owner ? writes_.find(*owner) : writes_.end();
      if (found != writes_.end() &&
          !found->second.actors.contains(logged.event.actor()))
        CloseWrites(found);
    }
  }

  void AddWrite(const LoggedEvent& logged) {
    if (const auto old = writes_.find(logged.key);
        old != writes_.end() && logged.time() - old->second.ended > kPause)
      CloseWrites(old);
    Writes& writes = writes_[logged.key];
    writes.Add(logged);
    ++writes.actors[logged.event.actor()];
    const Change* change = logged.change;
    if (change == nullptr) {
      ++writes.unchanged;
    } else if (change->type == Change::Type::kDeleted) {
      ++writes.removals;
    } else if (!logged.is_known_change()) {
      ++writes.unknown;
    } else if (change->type == Change::Type::kModified && writes.count > 2) {
      for (const FieldChange& each :
           ChangedFields(change->previous, change->object)) {
        if (writes.fields.size() < kMostFields ||
            writes.fields.contains(each.field))
          ++writes.fields[each.field];
      }
    }
  }

  void AddRefusal(const LoggedEvent& logged) {
    const proto::Refusal& refusal = logged.event.refusal();
    const proto::Ask::Verb verb = logged.event.ask().verb();
    // These are how a client makes sure that an object exists, or does not.
    // FORBIDDEN has the last.
    if ((refusal.code() == 409 && verb == proto::Ask::CREATE) ||
        (refusal.code() == 404 && verb == proto::Ask::DELETE) ||
        logged.event.ask().subresource() == "eviction" ||
        absl::StrContains(refusal.message(), "\" cannot "))
      return;
    const RefusalsByWork::key_type work = {logged.event.actor(), logged.key};
    if (const auto old = refusals_.find(work);
        old != refusals_.end() &&
        logged.time() - old->second.ended > kLongestRetry)
      CloseRefusals(old, false);
    Refusals& refusals = refusals_[work];
    refusals.Add(logged);
    refusals.answer =
        absl::StrCat(refusal.code(), refusal.message().empty() ? "" : ": ",
                     refusal.message());
  }

  void CloseBefore(absl::Time now) {
    for (auto each = writes_.begin(); each != writes_.end();) {
      const auto old = each++;
      if (now - old->second.ended > kPause) CloseWrites(old);
    }
    for (auto each = refusals_.begin(); each != refusals_.end();) {
      const auto old = each++;
      if (now - old->second.ended > kLongestRetry) CloseRefusals(old, false);
    }
  }

  void CloseWrites(WritesByKey::iterator entry) {
    const auto node = writes_.extract(entry);
    const Writes& writes = node.mapped();
    if (writes.count < kWritesToWarn) return;
    std::pair<int, std::string> most = std::max(
        {std::pair<int, std::string>(writes.unchanged, "that changes nothing"),
         {writes.unknown, "what that changes was not recorded"},
         {2 * writes.removals, "it is deleted and made again"}});
    std::string busiest;
    for (const auto& [field, count] : writes.fields) {
      if (count <= most.first) continue;
      most = {count, absl::StrCat(field, " keeps changing")};
      busiest = field;
    }
    // Writes to ever new fields are progress.
    if (2 * most.first < writes.count) return;
    std::vector<std::string> actors;
    for (const auto& [actor, count] : writes.actors) {
      if (10 * count >= writes.count || actor == writes.actor)
        actors.push_back(actor);
    }
    Finding& finding = results().Add(
        Finding::Of(Check::kSettle, {node.key().resource, "writes"},
                    absl::StrCat("a hot loop: ", absl::StrJoin(actors, " and "),
                                 " wrote ", facts().NameOf(node.key()), " ",
                                 writes.ToString(), "; ", most.second),
                    node.key(), writes.last));
    finding.actor = writes.actor;
    finding.field = busiest;
    if (writes.count < kWritesToFail)
      finding.Soften("so few may be work in progress");
    if (2 * writes.unchanged > writes.count)
      finding.Soften("that only costs requests");
  }

  void CloseRefusals(RefusalsByWork::iterator entry, bool succeeded) {
    const auto node = refusals_.extract(entry);
    const Refusals& refusals = node.mapped();
    if (refusals.count < kRefusalsToFail) return;
    const auto& [actor, key] = node.key();
    Finding& finding = results().Add(Finding::Of(
        Check::kSettle, {actor, "errors"},
        absl::StrCat(actor, " failed to write ", facts().NameOf(key), " ",
                     refusals.ToString(), ": ", refusals.answer),
        key, refusals.last));
    finding.actor = actor;
    if (succeeded) finding.Soften("it succeeded in the end");
  }

  WritesByKey writes_;
  RefusalsByWork refusals_;
};

}  // namespace

std::unique_ptr<LogCheck> NewLoopCheck(const LogFacts& facts,
                                       CheckResults& results) {
  return std::make_unique<LoopCheck>(facts, results);
}

}  // namespace reckon::sim
