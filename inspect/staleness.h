// Which changes a logged read would have shown, had it not been behind.

#ifndef RECKON_INSPECT_STALENESS_H_
#define RECKON_INSPECT_STALENESS_H_

#include <vector>

#include "engine/state.h"
#include "log/event_log.h"
#include "model/meta/selector.h"
#include "model/object_key.h"

namespace reckon {

// The objects that a get, list or watch asks for.
class ReadScope {
 public:
  explicit ReadScope(const proto::Event& read);
  // All objects under the key.
  explicit ReadScope(ObjectKey key);

  // Whether the object was among them before the change, or is after it.
  bool Covers(const Change& change) const;

 private:
  bool Selects(const Value& object) const;

  ObjectKey key_;
  LabelSelector labels_;
  std::vector<FieldRequirement> fields_;
};

}  // namespace reckon

#endif  // RECKON_INSPECT_STALENESS_H_
