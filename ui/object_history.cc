#include "ui/object_history.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/str_cat.h"
#include "engine/history/fold.h"
#include "inspect/readiness.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "model/event.pb.h"

namespace reckon::ui {
namespace {

constexpr size_t kWritesPerKept = 256;

void Advance(Version& version, const proto::Event& event,
             const Change& change) {
  version.change = change;
  version.origin = Authorship::Of(event, change);
  version.line_blame.Add(event, change, version.blame);
}

}  // namespace

std::string IdOf(const ObjectKey& key) {
  return Printable(
      absl::StrCat(key.resource, "/", State::PlaceOf(key.ns, key.name)));
}

void ObjectHistory::Add(const proto::Event& event, const Change& change,
                        const std::shared_ptr<const Catalog>& catalog) {
  const bool is_new = change.type == Change::Type::kAdded;
  if (is_new) {
    const Kind* kind = KindToRead(*catalog, change.key, change.object);
    const Schema* schema = kind != nullptr ? kind->schema : nullptr;
    latest_ = {.blame = Blame(schema), .schema = schema, .catalog = catalog};
  }
  Advance(latest_, event, change);
  if (is_new || writes_.size() % kWritesPerKept == 0) kept_.push_back(latest_);
  writes_.push_back(change.sequence);
  resource_versions_.push_back(change.resource_version);
}

absl::StatusOr<Version> ObjectHistory::After(
    absl::FunctionRef<absl::StatusOr<proto::Event>(uint64_t)> event_at,
    uint64_t write, const Version* near) const {
  Version version = *std::prev(std::partition_point(
      kept_.begin(), kept_.end(),
      [&](const Version& each) { return each.change.sequence <= write; }));
  if (near != nullptr && near->change.key == version.change.key &&
      near->change.sequence > version.change.sequence &&
      near->change.sequence <= write) {
    version = *near;
  }
  // Every creation is kept, so the object exists until `write`.
  State state;
  StateEditor editor(state);
  editor.Set(version.change.key, version.change.object);
  size_t next = std::upper_bound(writes_.begin(), writes_.end(),
                                 version.change.sequence) -
                writes_.begin();
  for (; next < writes_.size() && writes_[next] <= write; ++next) {
    RECKON_ASSIGN_OR_RETURN(const proto::Event event, event_at(writes_[next]));
    editor.SetResourceVersion(resource_versions_[next] - 1);
    RECKON_ASSIGN_OR_RETURN(const Change change, Fold(event, state));
    Advance(version, event, change);
  }
  return version;
}

}  // namespace reckon::ui
