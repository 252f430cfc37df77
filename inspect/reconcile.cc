#include "inspect/reconcile.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/event_fields.h"
#include "engine/history/history.h"
#include "inspect/reconcile_events.h"
#include "inspect/staleness.h"
#include "model/base/check.h"
#include "model/event_key.h"

namespace reckon {
namespace {

using proto::Ask;
using proto::Event;
using Entry = Reconcile::Entry;

constexpr size_t kGuessedWakes = 3;

FoldedEvent Folded(const Event& event, const Change* change) {
  return {event, change != nullptr ? std::optional(*change) : std::nullopt};
}

bool AsksToWrite(const Event& event) {
  return event.has_ask() && !event.has_fault() && !IsRead(VerbOf(event.ask()));
}

bool EndsProcess(const Event& event) {
  return event.fault().kind() == "crash" ||
         event.fault().kind() == "stale-restart" ||
         event.lifecycle().kind() == proto::Lifecycle::EXITED ||
         event.lifecycle().kind() == proto::Lifecycle::PANICKED;
}

// The resourceVersion that a request saw, or that it rests on.
std::optional<uint64_t> BasisOf(const Event& event) {
  // An audit log does not tell how old an answer was.
  if (event.has_read() && event.has_audit()) return std::nullopt;
  if (event.has_read()) return event.read().as_of();
  uint64_t demanded = 0;
  if (AsksToWrite(event) && !event.key().name().empty() &&
      absl::SimpleAtoi(event.ask().resource_version(), &demanded) &&
      demanded != 0) {
    return demanded;
  }
  return std::nullopt;
}

// The change that would account for the answer, if it is the object's last
// creation or removal.
std::optional<Change::Type> CauseSought(const Event& event) {
  if (event.key().name().empty()) return std::nullopt;
  const std::string& reason = event.refusal().reason();
  if (reason == "AlreadyExists") return Change::Type::kAdded;
  if (reason == "NotFound") return Change::Type::kDeleted;
  return std::nullopt;
}

// Fills in a reconcile from the events around its own.
class Surroundings {
 public:
  Surroundings(const EventLog& log, Reconcile& reconcile, const Burst& own)
      : log_(log), reconcile_(reconcile), previous_(own.previous) {
    reconcile.first = own.events.front();
    reconcile.last = own.events.back();
    for (const auto& wake : reconcile.first.reconcile_start().wakes()) {
      reconcile.wakes.push_back({wake});
      if (wake.write() != 0) earliest_ = std::min(earliest_, wake.write());
    }
    for (const Event& watch : own.watches) {
      if (watch.sequence() < first()) watches_.emplace_back(watch);
    }
    for (const Event& event : own.events) Expect(event);
    earliest_ =
        std::min(earliest_,
                 watches_.empty() ? first() : std::max<uint64_t>(previous_, 1));
  }

  absl::Status Gather() {
    RECKON_RETURN_IF_ERROR(log_.Scan(first(), [&](const Event& event) {
      NoteSequel(event);
      return true;
    }));
    RECKON_ASSIGN_OR_RETURN(Moment moment, Start());
    return Replay(log_, moment, [&](const Event& event, const Change* change) {
      if (const auto own = own_.find(event.sequence()); own != own_.end()) {
        Place(own->second, change, moment.state);
      }
      if (change != nullptr) NoteChange(event, *change);
      return event.sequence() < last();
    });
  }

 private:
  struct Own {
    Entry entry;
    ReadScope scope;
    // The writes that reached the actor after this request.
    std::set<uint64_t> heard_later;
  };

  uint64_t first() const { return reconcile_.first.sequence(); }
  uint64_t last() const { return reconcile_.last.sequence(); }

  void Expect(const Event& event) {
    Own own = {.entry = {.what = {event}},
               .scope = event.has_read() ? ReadScope(event)
                                         : ReadScope(ToObjectKey(event.key()))};
    if (const std::optional<uint64_t> basis = BasisOf(event)) {
      own.entry.view = {.as_of = *basis};
      oldest_basis_ = std::min(oldest_basis_, *basis);
    }
    if (CauseSought(event)) earliest_ = 1;
    if (event.has_reconcile_end() || EndsProcess(event)) {
      reconcile_.ending = {event};
    }
    own_.emplace(event.sequence(), std::move(own));
  }

  // Before every change that could bear on the reconcile.
  absl::StatusOr<Moment> Start() const {
    RECKON_ASSIGN_OR_RETURN(Moment moment, MomentAtEvent(log_, earliest_ - 1));
    if (moment.state.resource_version() <= oldest_basis_) return moment;
    return MomentAtVersion(log_, oldest_basis_);
  }

  // Given each event from the reconcile's first to the end of the log.
  void NoteSequel(const Event& event) {
    const auto& wakes = event.reconcile_start().wakes();
    if (std::any_of(wakes.begin(), wakes.end(), [&](const auto& wake) {
          return own_.contains(wake.write());
        })) {
      reconcile_.woke.Add(event, nullptr);
    }
    if (own_.contains(event.finding().event())) {
      reconcile_.findings.Add(event, nullptr);
    }
    if (reconcile_.number != 0) {
      if (!reconcile_.ending && event.sequence() > last() &&
          EndsProcess(event)) {
        reconcile_.ending = {event};
      }
    } else if (event.actor() == reconcile_.first.actor()) {
      moved_on_ |= event.sequence() > last() && event.has_ask();
      if (EndsProcess(event) && !restarted_) {
        restarted_ = true;
        if (!moved_on_) reconcile_.ending = {event};
      }
      if (event.delivery().write() != 0 && !restarted_) NoteDelivery(event);
    }
  }

  void NoteDelivery(const Event& delivery) {
    const uint64_t write = delivery.delivery().write();
    for (auto own = own_.upper_bound(write);
         own != own_.end() && own->first < delivery.sequence(); ++own) {
      const Event& request = own->second.entry.what.event;
      if (AsksToWrite(request) &&
          request.key().resource() == delivery.key().resource()) {
        own->second.heard_later.insert(write);
        earliest_ = std::min(earliest_, write);
      }
    }
  }

  void Place(Own& own, const Change* change, const State& state) {
    Entry& entry = own.entry;
    const Event& event = entry.what.event;
    if (event.has_reconcile_start() || event.has_reconcile_end() ||
        EndsProcess(event)) {
      return;
    }
    if (change != nullptr) entry.what.change = *change;
    if (entry.view) {
      Reconcile::View& view = *entry.view;
      view.head = state.resource_version() - (change != nullptr);
      if (view.missed.count > 0) {
        view.age =
            absl::FromUnixMicros(event.time_micros()) -
            absl::FromUnixMicros(view.missed.first[0].event.time_micros());
      }
    }
    reconcile_.entries.push_back(entry);
  }

  void NoteChange(const Event& event, const Change& change) {
    for (Reconcile::Wake& wake : reconcile_.wakes) {
      if (wake.wake.write() == event.sequence()) {
        wake.write = Folded(event, &change);
      }
    }
    if (event.sequence() >= previous_ && event.sequence() < first()) {
      GuessWake(event, change);
    }
    bool overtakes = false;
    for (auto& [sequence, own] : own_) {
      Entry& entry = own.entry;
      if (own.heard_later.contains(event.sequence())) {
        entry.unheard.Add(event, &change);
      }
      if (!own.scope.Covers(change)) continue;
      if (sequence <= event.sequence()) {
        overtakes = true;
        continue;
      }
      if (entry.view && change.resource_version > entry.view->as_of) {
        entry.view->missed.Add(event, &change);
      }
      if (change.type == CauseSought(entry.what.event)) {
        entry.cause = Folded(event, &change);
      } else if (change.type != Change::Type::kModified) {
        entry.cause.reset();
      }
    }
    if (overtakes && !own_.contains(event.sequence())) {
      reconcile_.entries.push_back(
          {.what = Folded(event, &change), .meanwhile = true});
    }
  }

  void GuessWake(const Event& event, const Change& change) {
    if (std::none_of(
            watches_.begin(), watches_.end(),
            [&](const ReadScope& watch) { return watch.Covers(change); })) {
      return;
    }
    std::vector<Reconcile::Wake>& wakes = reconcile_.wakes;
    if (wakes.size() == kGuessedWakes) wakes.erase(wakes.begin());
    Reconcile::Wake& guess = wakes.emplace_back();
    *guess.wake.mutable_key() = event.key();
    guess.wake.set_write(event.sequence());
    guess.write = Folded(event, &change);
  }

  const EventLog& log_;
  Reconcile& reconcile_;
  const uint64_t previous_;
  std::vector<ReadScope> watches_;
  std::map<uint64_t, Own> own_;  // By sequence.
  // The first event, and the oldest resourceVersion, that the replay must pass.
  uint64_t earliest_ = UINT64_MAX;
  uint64_t oldest_basis_ = UINT64_MAX;
  // Whether the actor of a burst has since sent a request, or died.
  bool moved_on_ = false;
  bool restarted_ = false;
};

absl::StatusOr<Reconcile> Study(const EventLog& log, uint64_t number,
                                const Burst& own) {
  Reconcile reconcile = {.number = number,
                         .cut_before = own.cut_before,
                         .cut_after = own.cut_after};
  RECKON_RETURN_IF_ERROR(Surroundings(log, reconcile, own).Gather());
  return reconcile;
}

absl::StatusOr<Event> EventAt(const EventLog& log, uint64_t sequence) {
  if (sequence == 0 || sequence > log.head()) {
    return absl::OutOfRangeError(absl::StrCat(
        "there is no event @", sequence, ": the log has @1 to @", log.head()));
  }
  Event found;
  RECKON_RETURN_IF_ERROR(log.Scan(sequence, [&](const Event& event) {
    found = event;
    return false;
  }));
  return found;
}

absl::Status NoReconcileAt(const EventLog& log, uint64_t sequence) {
  std::vector<uint64_t> nearest;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const Event& event) {
    if (event.reconcile() == 0 && !event.has_ask()) return true;
    if (event.sequence() < sequence) nearest.clear();
    nearest.push_back(event.sequence());
    return event.sequence() < sequence;
  }));
  return absl::NotFoundError(absl::StrCat(
      "@", sequence, " is not part of a reconcile or a request",
      nearest.empty() ? "" : "; try @", absl::StrJoin(nearest, " and @")));
}

}  // namespace

void SomeEvents::Add(const Event& event, const Change* change) {
  if (count++ < kKept) first.push_back(Folded(event, change));
}

absl::StatusOr<Reconcile> ReconcileNumbered(const EventLog& log,
                                            uint64_t number) {
  Burst own;
  RECKON_ASSIGN_OR_RETURN(own.events, EventsOfReconcile(log, number));
  return Study(log, number, own);
}

absl::StatusOr<Reconcile> ReconcileAtEvent(const EventLog& log,
                                           uint64_t sequence) {
  RECKON_ASSIGN_OR_RETURN(Event event, EventAt(log, sequence));
  if (event.finding().event() != 0) {
    RECKON_ASSIGN_OR_RETURN(event, EventAt(log, event.finding().event()));
  }
  if (event.reconcile() != 0) return ReconcileNumbered(log, event.reconcile());
  if (!event.has_ask() && !ContinuesRequest(event)) {
    return NoReconcileAt(log, event.sequence());
  }
  RECKON_ASSIGN_OR_RETURN(const Burst burst, BurstAround(log, event));
  return Study(log, 0, burst);
}

}  // namespace reckon
