// Which write last set each field of an object.

#ifndef RECKON_INSPECT_BLAME_H_
#define RECKON_INSPECT_BLAME_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/state.h"
#include "log/event_log.h"
#include "model/diff/field_path.h"
#include "model/schema.h"
#include "model/value.h"

namespace reckon {

// A write.
struct Authorship {
  static Authorship Of(const proto::Event& event, const Change& change);

  uint64_t sequence = 0;
  uint64_t resource_version = 0;
  int64_t time_micros = 0;
  std::string actor;
  uint64_t reconcile = 0;
  // The mutating webhook that put the field into this write, if one did.
  std::string webhook;
};

// A scalar, or an empty object or list.
struct BlamedField {
  KeyedPath path;
  Value value;
  Authorship origin;
};

// Follows one object. An item that only moves in its list keeps its origin.
class Blame {
 public:
  // `schema` is Kind::schema, for the keys of lists. Without it they are
  // guessed.
  explicit Blame(const Schema* schema = nullptr) : schema_(schema) {}

  // Give it the object's writes in order, from its creation. After a deletion
  // it still tells of the last state, until the name is used again.
  void Add(const proto::Event& event, const Change& change);

  // Without resourceVersion and managedFields; null before the first write.
  const Value& object() const { return object_; }
  // In the order of the object.
  std::vector<BlamedField> Fields() const;

  // Mirrors the object, down to where one write set all of a subtree.
  struct Node {
    std::shared_ptr<const Authorship> origin;
    std::vector<Node> children;  // One for each member or item, or none.
  };

 private:
  const Schema* schema_;
  Value object_;
  Node root_;
};

// {"path", "pointer", "value", "event", "resourceVersion", "time", "actor"},
// with "reconcile" and "webhook" if it has them.
Value BlamedFieldAsJson(const BlamedField& field);

}  // namespace reckon

#endif  // RECKON_INSPECT_BLAME_H_
