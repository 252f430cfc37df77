#include "sim/controller/informer.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_split.h"
#include "model/json.h"
#include "model/meta/selector.h"
#include "model/random.h"

namespace reckon::sim {
namespace {

constexpr absl::Duration kRelistDelay = absl::Seconds(1);

bool Satisfies(const Value& object, const FieldRequirement& requirement) {
  const std::vector<absl::string_view> path =
      absl::StrSplit(requirement.field, '.');
  const Value& value = object.At(path);
  const std::string text = value.is_string() || value.is_null()
                               ? value.copy_string()
                               : ToJson(value);
  return (text == requirement.value) == requirement.equal;
}

}  // namespace

Informer::Informer(const Kind& kind, std::string actor, Wire& wire,
                   Notify notify)
    : kind_(kind),
      actor_(std::move(actor)),
      wire_(wire),
      notify_(std::move(notify)) {
  Send(Verb::kList);
}

void Informer::Send(Verb verb) {
  Request request = RequestFor(kind_, verb, {});
  request.caller.actor = actor_;
  // A relist asks for the latest state, so a running cache never goes back.
  if (verb == Verb::kWatch || !synced_) {
    request.options.resource_version = resource_version_;
  }
  verb_ = verb;
  call_ = wire_.Send(std::move(request));
}

void Informer::Answer(const Response& response) {
  if (!response.ok()) {
    relist_at_ = wire_.Now() + kRelistDelay;
  } else if (verb_ == Verb::kList) {
    Replace(response.body);
    Send(Verb::kWatch);
  }
}

void Informer::FireTimers() {
  if (!relist_at_ || *relist_at_ > wire_.Now()) return;
  relist_at_.reset();
  Send(Verb::kList);
}

void Informer::Replace(const Value& list) {
  std::set<NamespacedName> listed;
  for (const Value& object : list["items"].items()) {
    listed.insert(NamespacedName::Of(object));
    Store(object, Wake::Reason::kList, 0);
  }
  for (auto entry = objects_.begin(); entry != objects_.end();) {
    if (listed.contains(entry->first)) {
      ++entry;
      continue;
    }
    Tell({ObjectEvent::Type::kDelete, entry->second, nullptr, true},
         Wake::Reason::kList, 0);
    entry = objects_.erase(entry);
  }
  resource_version_ = list["metadata"]["resourceVersion"].copy_string();
  synced_ = true;
}

void Informer::Deliver(const WatchEvent& event) {
  if (event.type == WatchEvent::Type::kError) return Send(Verb::kList);
  resource_version_ = event.object["metadata"]["resourceVersion"].copy_string();
  if (event.type == WatchEvent::Type::kDeleted) {
    objects_.erase(NamespacedName::Of(event.object));
    Tell({ObjectEvent::Type::kDelete, event.object}, Wake::Reason::kWatch,
         event.sequence);
  } else if (event.type != WatchEvent::Type::kBookmark) {
    Store(event.object, Wake::Reason::kWatch, event.sequence);
  }
}

void Informer::Store(const Value& object, Wake::Reason reason, uint64_t write) {
  const Value old = std::exchange(objects_[NamespacedName::Of(object)], object);
  Tell({old.is_null() ? ObjectEvent::Type::kCreate : ObjectEvent::Type::kUpdate,
        object, old},
       reason, write);
}

void Informer::Tell(ObjectEvent event, Wake::Reason reason, uint64_t write) {
  ObjectKey key = kind_.KeyOf(NamespaceOf(event.object), NameOf(event.object));
  notify_(std::move(event), {reason, std::move(key), write});
}

Response Informer::Read(const Request& request) const {
  if (request.verb == Verb::kList) return List(request);
  const auto found = objects_.find({request.ns, request.name});
  if (found != objects_.end()) return {.body = found->second};
  return Response::Refusal(ApiStatus::NotFound(kind_.AsResource(request.name)));
}

Response Informer::List(const Request& request) const {
  const auto labels = LabelSelector::Parse(request.options.label_selector);
  const auto fields = ParseFieldSelector(request.options.field_selector);
  if (!labels.ok() || !fields.ok()) {
    return Response::Refusal(ApiStatus::BadRequest(
        (labels.ok() ? fields.status() : labels.status()).message()));
  }
  std::vector<Value> items;
  for (const auto& entry : objects_) {
    const Value& object = entry.second;
    if ((request.ns.empty() || entry.first.ns == request.ns) &&
        labels->Matches(LabelsOf(object)) &&
        std::all_of(fields->begin(), fields->end(),
                    [&](const FieldRequirement& requirement) {
                      return Satisfies(object, requirement);
                    })) {
      items.push_back(object);
    }
  }
  if (items.size() > 1) {
    if (const std::optional<uint64_t> seed = wire_.ShuffleSeed()) {
      Random random(*seed);
      for (size_t left = items.size(); left > 1; --left) {
        std::swap(items[left - 1], items[random.Below(left)]);
      }
    }
  }
  return {.body = Value::Object({{"items", Value::Array(std::move(items))}})};
}

}  // namespace reckon::sim
