// One object through a log, with the write that set each of its fields.

#ifndef RECKON_UI_OBJECT_HISTORY_H_
#define RECKON_UI_OBJECT_HISTORY_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/catalog.h"
#include "engine/state.h"
#include "inspect/blame.h"
#include "model/event.pb.h"
#include "ui/line_blame.h"

namespace reckon::ui {

// The page's name for an object: "deployments.apps/default/web", "nodes/n1".
std::string IdOf(const ObjectKey& key);

// An object just after one of its writes.
struct Version {
  Change change;
  Authorship origin;
  Blame blame;
  LineBlame line_blame;
  const Schema* schema = nullptr;
  std::shared_ptr<const Catalog> catalog;  // Keeps the schema alive.
};

// It keeps only some versions, and folds the object's own writes for the rest.
class ObjectHistory {
 public:
  // Give it the writes to one name, in order.
  void Add(const proto::Event& event, const Change& change,
           const std::shared_ptr<const Catalog>& catalog);

  // Their sequence numbers.
  const std::vector<uint64_t>& writes() const { return writes_; }

  // `write` must be one of them. `near` may be any version, or null; it saves
  // time if it is this object's and comes shortly before.
  absl::StatusOr<Version> After(
      absl::FunctionRef<absl::StatusOr<proto::Event>(uint64_t)> event_at,
      uint64_t write, const Version* near) const;

 private:
  std::vector<uint64_t> writes_;
  std::vector<uint64_t> resource_versions_;
  std::vector<Version> kept_;
  Version latest_;
};

}  // namespace reckon::ui

#endif  // RECKON_UI_OBJECT_HISTORY_H_
