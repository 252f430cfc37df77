#include "sim/run/watches.h"

#include <algorithm>
#include <limits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "model/base/enum_table.h"
#include "model/event.pb.h"
#include "model/object.h"

namespace reckon::sim {
namespace {

constexpr auto kSeeing = MakeEnumTable<WatchEvent::Type, ActionId::Verb>(
    {{WatchEvent::Type::kAdded, ActionId::Verb::kSeeAdded},
     {WatchEvent::Type::kModified, ActionId::Verb::kSeeModified},
     {WatchEvent::Type::kDeleted, ActionId::Verb::kSeeDeleted},
     {WatchEvent::Type::kBookmark, ActionId::Verb::kSeeBookmark},
     {WatchEvent::Type::kError, ActionId::Verb::kSeeError}});

ObjectKey KeyOf(const Watches::Stream& stream, const WatchEvent& event) {
  return {stream.resource, std::string(NamespaceOf(event.object)),
          std::string(NameOf(event.object))};
}

// Changes that the watch leaves out count as told, up to its next event.
uint64_t PositionOfStream(const Watches::Stream& stream) {
  if (stream.pending.empty()) return stream.watch.resource_version;
  const uint64_t next = ResourceVersionOf(stream.pending.front().event.object);
  return next > stream.heard ? next - 1 : stream.heard;
}

// A reconciler's own watch fills no cache.
bool FillsCacheOf(const Watches::Stream& stream, const ObjectKey& key) {
  const Request& request = stream.watch.request;
  return stream.resource == key.resource && request.caller.reconcile == 0 &&
         (request.ns.empty() || key.ns.empty() || request.ns == key.ns);
}

}  // namespace

Response Watches::ServeList(const Request& request) {
  // A reconciler's own list fills no cache.
  if (request.caller.reconcile != 0) return world_.Handle(request);
  const std::string resource = world_.KeyOf(request).resource;
  const bool accepts_old = request.options.resource_version == "0";
  View& view = views_[resource];
  view.as_of = world_.head();
  view.accepts_old |= accepts_old;
  const auto old = old_views_.find(resource);
  if (old == old_views_.end() || !accepts_old) {
    return world_.Handle(request);
  }
  view.as_of = old->second.resource_version;
  view.stale_until = world_.head();
  if (--old->second.lists == 0) old_views_.erase(old);
  const absl::StatusOr<State> state = world_.engine().StateAt(view.as_of);
  world_.Note(state.status());
  return world_.Handle(request, state.ok() ? &*state : nullptr);
}

Response Watches::Open(CallId id, const Request& request,
                       absl::Duration timeout) {
  Stream stream = {.resource = world_.KeyOf(request).resource,
                   .deadline = world_.now() + timeout};
  const RequestOptions& options = request.options;
  const bool lists = options.send_initial_events.value_or(false);
  const bool first_list = lists && options.resource_version.empty() &&
                          request.caller.reconcile == 0;
  if (const auto old = old_views_.find(stream.resource);
      first_list && old != old_views_.end() && old->second.refusals > 0) {
    --old->second.refusals;
    return Response::Refusal(
        {422, "Invalid", "this server does not support sendInitialEvents"});
  }
  const absl::StatusOr<Response> response =
      world_.engine().OpenWatch(request, stream.watch);
  world_.Note(response.status());
  if (!response.ok() || !response->ok()) return response.value_or(Response());
  if (!absl::SimpleAtoi(options.resource_version, &stream.heard)) {
    stream.heard = 0;
  }
  if (lists) FetchList(stream);
  if (first_list) views_[stream.resource].accepts_old = true;
  streams_.emplace(id, std::move(stream));
  return *response;
}

void Watches::FetchList(Stream& stream) {
  stream.heard = stream.watch.resource_version;
  stream.list = EventsOf(stream);
  Request list = stream.watch.request;
  list.verb = Verb::kList;
  world_.RecordRead(list, stream.heard,
                    std::count_if(stream.list.begin(), stream.list.end(),
                                  [](const WatchEvent& event) {
                                    return event.type ==
                                           WatchEvent::Type::kAdded;
                                  }),
                    /*cached=*/false);
  if (list.caller.reconcile == 0) views_[stream.resource].as_of = stream.heard;
}

std::vector<WatchEvent> Watches::EventsOf(Stream& stream) {
  absl::StatusOr<std::vector<WatchEvent>> events = world_.engine().Poll(
      stream.watch, std::numeric_limits<int>::max(), world_.webhooks());
  world_.Note(events.status());
  return std::move(events).value_or(std::vector<WatchEvent>());
}

void Watches::Poll() {
  for (auto& [id, stream] : streams_) {
    if (stream.watch.ended ||
        (!stream.watch.initial_events_due &&
         stream.watch.resource_version == world_.head())) {
      continue;
    }
    for (WatchEvent& event : EventsOf(stream)) {
      stream.pending.push_back(
          {world_.NewAction(Action::Type::kDelivery,
                            absl::StrCat(program_.name, " ", stream.resource),
                            {.verb = kSeeing[event.type],
                             .process = program_.name,
                             .key = KeyOf(stream, event)},
                            program_.trusted
                                ? std::nullopt
                                : std::make_optional(ChoiceKind::kLag)),
           std::move(event)});
    }
  }
}

WatchEvent Watches::TakeEvent(CallId id) {
  Stream& stream = streams_.at(id);
  WatchEvent event = std::move(stream.pending.front().event);
  stream.pending.pop_front();
  const ObjectKey key = KeyOf(stream, event);
  const uint64_t version = ResourceVersionOf(event.object);
  proto::Event record;
  proto::Delivery& delivery = *record.mutable_delivery();
  delivery.set_type(std::string(event.type_name()));
  delivery.set_resource_version(version);
  delivery.set_write(event.sequence);
  world_.Record(record, {.actor = program_.name}, key);
  stream.heard = std::max(stream.heard, version);
  uint64_t& as_of = views_[key.resource].as_of;
  as_of = std::max(as_of, version);
  if (event.type == WatchEvent::Type::kError) streams_.erase(id);
  return event;
}

void Watches::Close(CallId id) {
  const Stream& stream = streams_.at(id);
  if (const auto view = views_.find(stream.resource); view != views_.end()) {
    view->second.as_of = PositionOfStream(stream);
  }
  streams_.erase(id);
}

absl::Time Watches::NextDeadline() const {
  absl::Time next = absl::InfiniteFuture();
  for (const auto& [id, stream] : streams_) {
    if (stream.pending.empty()) next = std::min(next, stream.deadline);
  }
  return next;
}

std::vector<CallId> Watches::TimedOut() const {
  std::vector<CallId> ids;
  for (const auto& [id, stream] : streams_) {
    if (stream.pending.empty() && stream.deadline <= world_.now()) {
      ids.push_back(id);
    }
  }
  return ids;
}

uint64_t Watches::PositionOf(const ObjectKey& key,
                             std::optional<uint64_t> heard) const {
  const auto view = views_.find(key.resource);
  if (heard ? *heard == 0 : view == views_.end()) return 0;
  // Two watches that have heard the same differ only in what they leave out.
  std::optional<uint64_t> least;
  for (const auto& [id, stream] : streams_) {
    if (!FillsCacheOf(stream, key) || (heard && stream.heard != *heard))
      continue;
    const uint64_t position = PositionOfStream(stream);
    least = std::min(least.value_or(position), position);
  }
  return least.value_or(heard ? *heard : view->second.as_of);
}

bool Watches::AcceptsOldView(const std::string& resource) const {
  const auto view = views_.find(resource);
  return view != views_.end() && view->second.accepts_old;
}

bool Watches::IsOld(const std::string& resource, uint64_t position) const {
  const auto view = views_.find(resource);
  return view != views_.end() && position < view->second.stale_until;
}

bool Watches::IsAnyOld() const {
  return std::any_of(views_.begin(), views_.end(), [&](const auto& entry) {
    return entry.second.stale_until != 0 &&
           IsOld(entry.first, PositionOf({entry.first}));
  });
}

bool Watches::MetOldView() const {
  return std::any_of(views_.begin(), views_.end(), [](const auto& entry) {
    return entry.second.stale_until != 0;
  });
}

bool Watches::IsCatchingUp(const Stream& stream) const {
  const auto view = views_.find(stream.resource);
  return view != views_.end() && view->second.stale_until != 0 &&
         ResourceVersionOf(stream.pending.front().event.object) <=
             view->second.stale_until;
}

}  // namespace reckon::sim
