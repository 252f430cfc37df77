// The identity of one thing that the simulator can schedule. A choice names
// actions by it, so that it keeps its meaning when the controller changes.

#ifndef RECKON_MODEL_ACTION_ID_H_
#define RECKON_MODEL_ACTION_ID_H_

#include <compare>
#include <cstdint>
#include <string>

#include "model/object_key.h"

namespace reckon {

namespace proto {
class ActionId;
}

struct ActionId {
  enum class Verb {
    kNone,
    // An actor's requests.
    kGet,
    kList,
    kWatch,
    kCreate,
    kUpdate,
    kPatch,
    kDelete,
    kDeleteCollection,
    // An actor calls an outside service, or begins a reconcile.
    kCall,
    kReconcile,
    // A process gets a watch event, or starts.
    kSeeAdded,
    kSeeModified,
    kSeeDeleted,
    kSeeBookmark,
    kSeeError,
    kStart,
    // A built-in actor looks at an object.
    kHandle,
    kTimePasses,
    // The user's step; `occurrence` is its number.
    kStep,
  };

  friend auto operator<=>(const ActionId&, const ActionId&) = default;

  static ActionId FromProto(const proto::ActionId& message);
  void ToProto(proto::ActionId& message) const;

  bool empty() const { return verb == Verb::kNone; }
  // The same for every occurrence of the action.
  ActionId WithoutOccurrence() const;
  // For people only: "widget create pods default/a", and " #2" after that.
  std::string Describe() const;
  std::string ToString() const;

  Verb verb = Verb::kNone;
  // At most one of these two is set.
  std::string process;
  std::string actor;
  // For a create with generateName, the name is the prefix. For an outside
  // call, the resource is the service.
  ObjectKey key;
  std::string subresource;
  std::string call;  // "POST /buckets".
  // From 1, among the run's actions that are otherwise the same.
  uint64_t occurrence = 0;
};

}  // namespace reckon

#endif  // RECKON_MODEL_ACTION_ID_H_
