#include "ui/alignment.h"

#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/random.h"
#include "ui/object_digest.h"

namespace reckon::ui {
namespace {

// What an event is, in hashes that say more and more.
struct Traits {
  uint64_t kind = 0;     // Its actor, verb, resource and sort of outcome.
  uint64_t subject = 0;  // And the object's name, which may be generated.
  uint64_t edits = 0;    // And the fields that it wrote.
  uint64_t result = 0;   // And what it left, or was answered.
  uint64_t step = 0;     // The scenario's, at the time.
  // The write that a watch event tells of, or the start of its reconcile.
  uint64_t parent = 0;
};

Traits TraitsOf(const proto::Event& event, const Change* change) {
  const auto mixed = [](uint64_t hash, const auto&... parts) {
    ((hash = StableHash(hash, parts)), ...);
    return hash;
  };
  Traits traits;
  traits.kind = mixed(
      event.outcome_case(), event.actor(), event.key().resource(),
      event.ask().verb(), event.ask().subresource(), event.step().kind(),
      event.step().number(), event.lifecycle().kind(), event.delivery().type(),
      event.fault().kind(), event.choice().kind(),
      event.outside_call().service(), event.finding().name());
  traits.subject =
      mixed(traits.kind, event.key().namespace_name(), event.key().name(),
            event.ask().label_selector(), event.outside_call().call());
  traits.edits = traits.subject;
  for (const proto::Edit& edit : event.write().edits()) {
    if (!absl::StartsWith(edit.pointer(), "/metadata/managedFields"))
      traits.edits = StableHash(traits.edits, edit.pointer());
  }
  traits.result = mixed(
      traits.subject, change != nullptr ? ObjectDigest(change->object) : 0,
      event.read().count(), event.refusal().code(),
      event.reconcile_end().error().empty(), event.outside_call().result());
  return traits;
}

struct Side {
  absl::Status Read() {
    const Range events = index.events;
    traits.resize(events.last + 1);
    alignment.twins.resize(events.last + 1);
    RECKON_ASSIGN_OR_RETURN(Checkpoint place, index.Before(events.first));
    uint64_t step = 0;
    return index.Advance(
        place, events.last,
        [&](const proto::Event& event, const Change* change) {
          Traits& each = traits[event.sequence()] = TraitsOf(event, change);
          if (event.has_step()) step = each.kind;
          each.step = step;
          const uint64_t parent =
              event.has_delivery() ? event.delivery().write()
                                   : index.spans.BeginningOf(event.reconcile());
          if (parent >= events.first && parent < event.sequence())
            each.parent = parent;
        });
  }

  // From `at` on, the first that is about the cluster; 0 at the end.
  uint64_t NextCompared(uint64_t at) const {
    for (; at <= index.events.last; ++at) {
      const Mark mark = index.entry(at).mark;
      if (mark != Mark::kFinding && mark != Mark::kOutput) return at;
    }
    return 0;
  }

  const RunIndex& index;
  std::vector<Traits> traits;  // By sequence number.
  Alignment alignment;
};

// An event that has no twin yet. Twins are named by the one in the first run.
struct Unpaired {
  const Traits& traits;
  Mark mark;
  uint64_t parents;   // The twins of which its parent is one, or 0.
  uint64_t previous;  // The same for its actor's last event that has a twin.
  uint64_t previous_start;  // And for the last such start of a reconcile.
};

// It pairs the surest events first, and lets those place the others. Actors
// interleave differently in each run, so twins need not be in one order.
class Aligner {
 public:
  Aligner(Side& first, Side& second) : sides_{&first, &second} {}

  void PairAll() {
    PairWrites(&Traits::result, true);
    PairWrites(&Traits::result, false);
    PairWrites(&Traits::edits, true);
    PairWrites(&Traits::subject, true);
    PairWrites(&Traits::kind, true);
    PairReconcilesOfTwins();
    for (const auto trait : {&Traits::subject, &Traits::kind}) {
      PairBy([&](const Unpaired& event) -> Key {
        if (event.mark != Mark::kBegin) return std::nullopt;
        return StableHash(StableHash(event.traits.*trait, event.traits.step),
                          event.previous_start);
      });
    }
    PairBy([](const Unpaired& event) -> Key {
      if (event.mark != Mark::kBegin) return std::nullopt;
      return StableHash(event.traits.subject, event.traits.step);
    });
    for (const auto trait : {&Traits::subject, &Traits::kind}) {
      PairBy([&](const Unpaired& event) -> Key {
        if (event.parents == 0) return std::nullopt;
        return StableHash(event.traits.*trait, event.parents);
      });
    }
    for (const bool in_place : {true, false}) {
      PairBy([&](const Unpaired& event) -> Key {
        if (event.traits.parent != 0 || event.mark == Mark::kBegin)
          return std::nullopt;
        return StableHash(StableHash(event.traits.subject, event.traits.step),
                          in_place ? event.previous : 0);
      });
    }
  }

  // Up to it, each event is the twin of the one at its place.
  void FindFirstDifference() {
    auto& [first, second] = sides_;
    uint64_t own = first->NextCompared(first->index.events.first);
    uint64_t other = second->NextCompared(second->index.events.first);
    while (own != 0 && other != 0 &&
           first->traits[own].result == second->traits[other].result) {
      Pair(own, other);
      own = first->NextCompared(own + 1);
      other = second->NextCompared(other + 1);
    }
    first->alignment.first_difference = own;
    second->alignment.first_difference = other;
  }

 private:
  using Key = std::optional<uint64_t>;

  void Pair(uint64_t own, uint64_t other) {
    sides_[0]->alignment.twins[own] = other;
    sides_[1]->alignment.twins[other] = own;
  }

  // The scenario's steps are as sure as writes.
  void PairWrites(uint64_t Traits::* trait, bool in_one_step) {
    PairBy([&](const Unpaired& event) -> Key {
      if (!IsWrite(event.mark) && event.mark != Mark::kStep)
        return std::nullopt;
      return StableHash(event.traits.*trait,
                        in_one_step ? event.traits.step : 0);
    });
  }

  void PairReconcilesOfTwins() {
    auto& [first, second] = sides_;
    for (uint64_t at = 1; at < first->traits.size(); ++at) {
      const uint64_t own = first->traits[at].parent;
      const uint64_t other = second->traits[first->alignment.twins[at]].parent;
      if (own != 0 && other != 0 && first->alignment.twins[own] == 0 &&
          second->alignment.twins[other] == 0 &&
          first->traits[own].kind == second->traits[other].kind) {
        Pair(own, other);
      }
    }
  }

  // Each unpaired event that has a key, with that key, in order.
  std::vector<std::pair<uint64_t, uint64_t>> Keyed(
      size_t which, absl::FunctionRef<Key(const Unpaired&)> key_of) const {
    const Side& side = *sides_[which];
    const auto twins_of = [&](uint64_t at) {
      const uint64_t twin = side.alignment.twins[at];
      return twin != 0 && which == 0 ? at : twin;
    };
    std::vector<uint64_t> previous(side.index.actors.size());
    std::vector<uint64_t> previous_start(previous.size());
    std::vector<std::pair<uint64_t, uint64_t>> keyed;
    for (uint64_t at = side.index.events.first; at < side.traits.size(); ++at) {
      const RunIndex::Entry& entry = side.index.entry(at);
      const Traits& traits = side.traits[at];
      if (const uint64_t twins = twins_of(at)) {
        previous[entry.lane] = twins;
        if (entry.mark == Mark::kBegin) previous_start[entry.lane] = twins;
      } else if (const Key key = key_of(
                     {traits, entry.mark, twins_of(traits.parent),
                      previous[entry.lane], previous_start[entry.lane]})) {
        keyed.emplace_back(at, *key);
      }
    }
    return keyed;
  }

  // Pairs the Nth unpaired event of a key with the Nth of it in the other run.
  void PairBy(absl::FunctionRef<Key(const Unpaired&)> key_of) {
    const auto others = Keyed(1, key_of);
    absl::flat_hash_map<uint64_t, std::vector<uint64_t>>
        waiting;  // Last first.
    for (size_t i = others.size(); i-- > 0;)
      waiting[others[i].second].push_back(others[i].first);
    for (const auto& [at, key] : Keyed(0, key_of)) {
      std::vector<uint64_t>& left = waiting[key];
      if (left.empty()) continue;
      Pair(at, left.back());
      left.pop_back();
    }
  }

  std::array<Side*, 2> sides_;
};

Alignment WithLikes(const Side& side, const Side& other) {
  Alignment alignment = side.alignment;
  uint64_t like = other.index.events.first;
  for (const uint64_t twin : alignment.twins) {
    if (twin != 0) like = twin;
    alignment.likes.push_back(like);
  }
  // What happened in its place says more than what came before.
  const uint64_t own = alignment.first_difference;
  if (own != 0 && alignment.twins[own] == 0 &&
      other.alignment.first_difference != 0)
    alignment.likes[own] = other.alignment.first_difference;
  return alignment;
}

}  // namespace

absl::StatusOr<std::array<Alignment, 2>> Align(const RunIndex& first,
                                               const RunIndex& second) {
  Side own = {first};
  Side other = {second};
  RECKON_RETURN_IF_ERROR(own.Read());
  RECKON_RETURN_IF_ERROR(other.Read());
  Aligner aligner(own, other);
  aligner.FindFirstDifference();
  aligner.PairAll();
  return std::array{WithLikes(own, other), WithLikes(other, own)};
}

}  // namespace reckon::ui
