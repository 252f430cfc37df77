#include "ui/arrows.h"

#include <algorithm>

#include "engine/actor_names.h"
#include "engine/event_fields.h"
#include "inspect/staleness.h"
#include "model/event.pb.h"
#include "model/event_key.h"
#include "model/object.h"
#include "ui/mark.h"

namespace reckon::ui {
namespace {

constexpr size_t kRecentChanges = 256;
constexpr int kMostMissesOfRead = 4;

// A model or a built-in actor, which sees every change with no watch. The named
// ones are in reckon's process too, but act for a person.
bool IsBuiltIn(const proto::Event& event) {
  const std::string& actor = event.actor();
  return event.ask().user().empty() && event.ask().verb() != proto::Ask::SEED &&
         actor != kUserActor && actor != kBystanderActor &&
         actor != kApplyActor;
}

}  // namespace

void ArrowFinder::Add(const proto::Event& event, const Change* change,
                      const State& state) {
  const proto::Ask::Verb verb = event.ask().verb();
  for (const auto& wake : event.reconcile_start().wakes()) {
    if (wake.write() == 0 || wake.write() >= event.sequence()) continue;
    arrows_.push_back({Arrow::Kind::kWoke, wake.write(), event.sequence()});
  }
  if (change != nullptr) {
    std::deque<Change>& recent = recent_[change->key.resource];
    recent.push_back(*change);
    if (recent.size() > kRecentChanges) recent.pop_front();
    AddRequest(event, change->object);
  } else if (event.has_refusal() || event.has_unchanged()) {
    if (!IsRead(VerbOf(event.ask())))
      AddRequest(event, state.Get(ToObjectKey(event.key())));
  } else if (event.has_read() && verb == proto::Ask::WATCH) {
    watched_[event.actor()].insert(event.key().resource());
  } else if (event.has_read()) {
    AddMisses(event);
  }
}

void ArrowFinder::AddMisses(const proto::Event& read) {
  const std::deque<Change>& recent = recent_[read.key().resource()];
  auto change = std::partition_point(
      recent.begin(), recent.end(), [&](const Change& each) {
        return each.resource_version <= read.read().as_of();
      });
  if (change == recent.end()) return;
  const ReadScope scope(read);
  for (int left = kMostMissesOfRead; left > 0 && change != recent.end();
       ++change) {
    if (!scope.Covers(*change)) continue;
    arrows_.push_back(
        {Arrow::Kind::kMissed, change->sequence, read.sequence()});
    --left;
  }
}

void ArrowFinder::AddRequest(const proto::Event& event, const Value& object) {
  if (object.is_null()) return;
  const Write write = {event.sequence(),
                       event.reconcile() == 0 ? InferCause(event, object) : 0,
                       event.actor(), event.key().resource()};
  if (write.cause != 0) {
    arrows_.push_back({Arrow::Kind::kInferred, write.cause, write.sequence});
  }
  activity_[UidOf(object)].requests[write.actor] = write.sequence;
  if (!event.has_write()) return;
  activity_[UidOf(object)].own = write;
  if (event.ask().subresource() != "status")
    activity_[UidOf(object)].intent = write;
  for (const Value& owner : OwnerReferencesOf(object).items()) {
    activity_[owner["uid"].as_string()].dependent = write;
  }
}

// The latest write that the actor can have heard of, to the object, an owner or
// a dependent, unless the actor has dealt with the object since.
uint64_t ArrowFinder::InferCause(const proto::Event& event,
                                 const Value& object) {
  uint64_t cause = 0;
  const auto consider = [&](const Write& write) {
    if (write.sequence == 0 || !Hears(event, write.resource)) return;
    // The requests of one pass share their cause.
    const bool shares = write.actor == event.actor() && write.cause != 0;
    cause = std::max(cause, shares ? write.cause : write.sequence);
  };
  for (const Value& owner : OwnerReferencesOf(object).items()) {
    consider(activity_[owner["uid"].as_string()].intent);
  }
  Activity& activity = activity_[UidOf(object)];
  consider(activity.own);
  consider(activity.dependent);
  return cause >= activity.requests[event.actor()] ? cause : 0;
}

bool ArrowFinder::Hears(const proto::Event& event,
                        const std::string& resource) const {
  const auto watched = watched_.find(event.actor());
  return watched != watched_.end() ? watched->second.contains(resource)
                                   : IsBuiltIn(event);
}

}  // namespace reckon::ui
