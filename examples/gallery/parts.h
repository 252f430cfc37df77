// What the gallery's controllers share. A parent is the custom resource, a
// workload its StatefulSet, members are Pods and claims are volumes.

#ifndef RECKON_EXAMPLES_GALLERY_PARTS_H_
#define RECKON_EXAMPLES_GALLERY_PARTS_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "examples/gallery/pairs.h"
#include "model/json.h"
#include "sim/client/helpers.h"
#include "sim/client/outside.h"

namespace reckon::sim::gallery {

inline const Type kParent = {"example.com/v1", "Parent"};
inline constexpr char kFinalizer[] = "example.com/cleanup";

// If the object has the annotation kMarksNotes, makes one sound write to each
// ConfigMap that has the label note=unmarked. Every controller does this first.
ApiStatus MarkNotes(const Client& client, const Value& object);

// Reconciles a parent that exists.
using ParentReconciler = std::function<Result(const Client&, Value parent)>;
Reconciler WithCachedParent(ParentReconciler reconcile);
// Reads the parent from the server, where its cache is not the point.
Reconciler WithLiveParent(ParentReconciler reconcile);

// One controller for parents, woken too by the objects that bear their label.
Controllers ForParents(std::vector<Type> children, Reconciler reconciler);
Handler ByParentLabel();

// Named after the parent, with its label and no owner.
Value Labelled(const Type& type, const Value& parent, absl::string_view name);
// Each is labelled; members and workloads are owned too.
Value NewMember(const Value& parent, int64_t ordinal);
Value NewClaim(const Value& parent, int64_t ordinal);
Value NewWorkload(const Value& parent);
Value NewConfig(const Value& parent, absl::string_view suffix);
// A ConfigMap that holds the whole spec.
Value NewSettings(const Value& parent);

ApiStatusOr<std::vector<Value>> ListChildren(const Client& client,
                                             const Type& type,
                                             const Value& parent);
// The stored object that has the name of `object`.
ApiStatusOr<Value> Fetch(const Client& client, const Value& object);
// The stored object, which is created if there is none.
ApiStatusOr<Value> FetchOrCreate(const Client& client, Value object);
// Not a later object of the same name; it may be gone already.
ApiStatus Remove(const Client& client, const Value& object);
// Writes what differs, unless the object has changed since it was read.
ApiStatus Save(const Client& client, Value& object, const Value& wanted);
ApiStatus SaveStatus(const Client& client, Value& parent, const Value& status);
// Server-side apply, forcing conflicts.
ApiStatus Write(const Client& client, Value object);
ApiStatus WriteSettings(const Client& client, const Value& parent);
// Creates the workload, or copies the parent's replicas to it.
ApiStatus ScaleWorkload(const Client& client, const Value& parent);

int64_t ReplicasOf(const Value& object);
// The number at the end of a name.
int64_t OrdinalOf(const Value& object);

}  // namespace reckon::sim::gallery

#endif  // RECKON_EXAMPLES_GALLERY_PARTS_H_
