#include "inspect/survey.h"

#include <utility>

#include "engine/history/cluster_setup.h"
#include "engine/history/fold.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/event_key.h"

namespace reckon {

absl::Status Survey::CatchUp(const EventLog& log) {
  if (sequence_ == 0) cache_ = CatalogCache(ReleaseToRead(log));
  RECKON_RETURN_IF_ERROR(
      log.Scan(sequence_ + 1, [&](const proto::Event& event) {
        sequence_ = event.sequence();
        if (!event.actor().empty()) actors_.insert(event.actor());
        if (event.key().name().empty()) return true;
        const ObjectKey key = ToObjectKey(event.key());
        objects_.insert(key);
        if (!event.has_write()) return true;
        written_.insert(key);
        undefined_.Add(event);
        if (key.resource == kDefinitions) FollowDefinition(event);
        return true;
      }));
  const Catalog& current = *cache_.For(definitions_);
  std::vector kinds(current.kinds().begin(), current.kinds().end());
  for (const std::shared_ptr<const Kind>& kind : retired_) {
    if (current.FindStorage(kind->storage) == nullptr) kinds.push_back(kind);
  }
  catalog_ = undefined_.AddedTo(Catalog(std::move(kinds), current.release()));
  return absl::OkStatus();
}

void Survey::FollowDefinition(const proto::Event& write) {
  const State before = definitions_;
  // Replay reports a write that does not fit.
  const absl::StatusOr<Change> change = Fold(write, definitions_);
  if (!change.ok() || change->type != Change::Type::kDeleted) return;
  const auto is_its = [&](const std::shared_ptr<const Kind>& kind) {
    return kind->storage == change->key.name;
  };
  std::erase_if(retired_, is_its);
  for (const std::shared_ptr<const Kind>& kind : cache_.For(before)->kinds()) {
    if (is_its(kind)) retired_.push_back(kind);
  }
}

const Schema* Survey::SchemaOf(const ObjectKey& key,
                               const Value& stored) const {
  const Kind* kind = catalog_->FindKind(stored["apiVersion"].as_string(),
                                        stored["kind"].as_string());
  if (kind == nullptr) kind = catalog_->FindStorage(key.resource);
  return kind != nullptr ? kind->schema : nullptr;
}

}  // namespace reckon
