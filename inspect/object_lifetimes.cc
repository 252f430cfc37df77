#include "inspect/object_lifetimes.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "engine/actor_parts.h"
#include "inspect/survey.h"
#include "model/event.pb.h"
#include "model/event_key.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr int64_t kPauseMicros = 1'500'000;

template <typename Map, typename Key>
typename Map::mapped_type ValueOrEmpty(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : typename Map::mapped_type();
}

bool IsReading(const proto::Ask& ask) {
  return ask.verb() == proto::Ask::GET || ask.verb() == proto::Ask::LIST ||
         ask.verb() == proto::Ask::WATCH;
}

void NoteChangedFields(const Change& change, Lifetime& life) {
  const Value& before = change.previous;
  const Value& after = change.object;
  if (GenerationOf(before) != GenerationOf(after) && !IsDeleting(after)) {
    life.spec_changed = change.sequence;
  }
  if (!before.is_null() && before["status"] != after["status"]) {
    life.status_changed = change.sequence;
    life.status_dropped = 0;
  }
  for (const Value& finalizer : FinalizersOf(after).items()) {
    if (FinalizersOf(before).Contains(finalizer)) continue;
    life.finalizers[finalizer.copy_string()] = change.sequence;
  }
  for (const Value& now : after["status"]["conditions"].items()) {
    const Value& was = ConditionOf(before, now["type"].as_string());
    if (was["status"] == now["status"] && was["reason"] == now["reason"]) {
      continue;
    }
    life.conditions[now["type"].copy_string()] = change.sequence;
  }
}

}  // namespace

void ObjectLifetimes::Add(const proto::Event& event, const Change* change) {
  const ObjectKey key = ToObjectKey(event.key());
  const uint64_t sequence = event.sequence();
  if (event.has_ask())
    actors_[std::string(WithoutPart(event.actor()))].last_request = sequence;
  if (change != nullptr) AddWrite(event, *change);
  if (event.has_refusal()) AddRefusal(event, key);
  if (event.has_fault() || event.has_choice())
    disturbances_.push_back(sequence);
  if (event.has_finding()) attempts_[key].findings.push_back(sequence);
  if (event.has_reconcile_start()) attempts_[key].reconciled = sequence;
  if (event.has_reconcile_end()) {
    Streak& failed = attempts_[key].failed_reconciles;
    failed.Add(sequence);
    if (event.reconcile_end().error().empty()) failed = {};
  }
  if (event.has_lifecycle() &&
      event.lifecycle().kind() != proto::Lifecycle::PRINTED) {
    actors_[std::string(WithoutPart(event.actor()))].stopped =
        event.lifecycle().kind() == proto::Lifecycle::STARTED ? 0 : sequence;
  }
  if (event.ask().verb() != proto::Ask::CREATE &&
      absl::c_linear_search(event.ask().dropped_fields(), "status") &&
      by_key_.contains(key)) {
    by_key_[key].back()->status_dropped = sequence;
  }
}

void ObjectLifetimes::AddWrite(const proto::Event& event,
                               const Change& change) {
  const ObjectKey& key = change.key;
  const uint64_t sequence = change.sequence;
  if (change.type == Change::Type::kAdded) {
    lifetimes_.push_back({.key = key, .created = sequence});
    by_key_[key].push_back(&lifetimes_.back());
    for (const Value& owner : OwnerReferencesOf(change.object).items()) {
      if (Lifetime* life = Mutable(owner["uid"].as_string())) {
        life->refused_dependents = {};
      }
    }
  }
  Lifetime& life = *by_key_.at(key).back();
  life.object = change.object;
  // An imported object may be known by its name before its UID.
  if (UidOf(change.previous).empty())
    by_uid_[std::string(UidOf(change.object))] = &life;
  NoteChangedFields(change, life);
  if (event.time_micros() - life.written_micros > kPauseMicros)
    life.rapid_writes = {};
  life.rapid_writes.Add(sequence);
  life.written_micros = event.time_micros();
  if (change.type == Change::Type::kDeleted) life.removed = sequence;
  if (life.deleted == 0 && (life.removed != 0 || IsDeleting(life.object))) {
    life.deleted = sequence;
    for (const Value& reference : OwnerReferencesOf(life.object).items()) {
      const Lifetime* owner = FindUid(reference["uid"].as_string());
      if (owner == nullptr || owner->spec_changed < life.created) continue;
      life.owner_changed = std::max(life.owner_changed, owner->spec_changed);
    }
  }
  if (const auto tried = attempts_.find(key); tried != attempts_.end()) {
    tried->second.refused_writes = {};
  }
  if (key.resource == "events" && life.object["type"] == "Warning" &&
      life.deleted == 0) {
    const Value& about = life.object["involvedObject"];
    if (Lifetime* other = Mutable(about["uid"].as_string())) {
      other->warning = sequence;
    }
  }
}

void ObjectLifetimes::AddRefusal(const proto::Event& event,
                                 const ObjectKey& key) {
  const int code = event.refusal().code();
  if (code != 404 && code != 409) {
    actors_[std::string(WithoutPart(event.actor()))].last_refusal =
        event.sequence();
  }
  if (IsReading(event.ask())) return;
  attempts_[key].refused_writes.Add(event.sequence());
  if (code == 409 || Find(key) != nullptr ||
      !absl::StrContains(event.ask().body(), "ownerReferences")) {
    return;
  }
  const Value sent = ParseJson(event.ask().body()).value_or(nullptr);
  for (const Value& owner : OwnerReferencesOf(sent).items()) {
    if (Lifetime* life = Mutable(owner["uid"].as_string())) {
      life->refused_dependents.Add(event.sequence());
    }
  }
}

Lifetime* ObjectLifetimes::Mutable(absl::string_view uid) const {
  return uid.empty() ? nullptr : ValueOrEmpty(by_uid_, uid);
}

const Lifetime* ObjectLifetimes::Find(const ObjectKey& key, size_t back) const {
  const auto found = by_key_.find(key);
  if (found == by_key_.end() || back >= found->second.size()) return nullptr;
  return found->second[found->second.size() - 1 - back];
}

const Lifetime* ObjectLifetimes::FindUid(absl::string_view uid) const {
  return Mutable(uid);
}

Attempts ObjectLifetimes::AttemptsOn(const ObjectKey& key) const {
  return ValueOrEmpty(attempts_, key);
}

ActorTrace ObjectLifetimes::TraceOf(const std::string& actor) const {
  return ValueOrEmpty(actors_, std::string(WithoutPart(actor)));
}

uint64_t ObjectLifetimes::LastDisturbance(uint64_t after,
                                          uint64_t before) const {
  auto found = absl::c_lower_bound(disturbances_, before);
  return found != disturbances_.begin() && *--found > after ? *found : 0;
}

}  // namespace reckon
