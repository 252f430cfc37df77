// The client that reconcilers and tests use, in controller-runtime's terms.

#ifndef RECKON_SIM_CLIENT_CLIENT_H_
#define RECKON_SIM_CLIENT_CLIENT_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "engine/request.h"
#include "model/api_status.h"
#include "model/value.h"
#include "sim/client/names.h"

namespace reckon {
class Catalog;
struct Kind;
}  // namespace reckon

namespace reckon::sim {

// What carries a client's calls: a fake cluster, or a simulated process.
class Connection {
 public:
  virtual ~Connection() = default;

  virtual std::shared_ptr<const Catalog> Discover() = 0;
  virtual Response Send(Request request) = 0;
  // Answers a get or a list from the caller's cache, if it has one.
  virtual Response ReadCached(const Kind& kind, Request request) {
    return Send(std::move(request));
  }
  virtual absl::Time Now() = 0;
  virtual void Sleep(absl::Duration duration) = 0;
};

// A request about one object or, without a name, about a collection.
Request RequestFor(const Kind& kind, Verb verb, const NamespacedName& name);

struct ListOptions {
  std::string ns;  // Empty for all namespaces.
  std::string labels;
  std::string fields;
};

struct Patch {
  static Patch Merge(Value body) { return {PatchType::kMerge, body}; }
  static Patch Json(Value operations) { return {PatchType::kJson, operations}; }
  static Patch Strategic(Value body) { return {PatchType::kStrategic, body}; }
  // The merge patch from one object to the other.
  static Patch MergeFrom(const Value& before, const Value& after);
  // The same, but a Conflict unless `before` is still the latest version.
  static Patch LockedMergeFrom(const Value& before, const Value& after);

  PatchType type = PatchType::kMerge;
  Value body;
};

struct ApplyOptions {
  std::string field_manager;  // By default, the controller's name.
  bool force = false;
};

struct DeleteOptions {
  std::string propagation;  // "Background", "Foreground" or "Orphan".
  // Preconditions: that the object passed is still the one of that name, and
  // that it is still the latest version.
  bool same_uid = false;
  bool same_version = false;
};

// Every call blocks until it is answered. A write that succeeds replaces the
// caller's object with the server's answer; one that fails leaves it exactly as
// it was. Cheap to copy; the connection must outlive it.
class Client {
 public:
  explicit Client(Connection& connection) : connection_(&connection) {}

  // In a simulation these read the process's cache, which may lag.
  ApiStatusOr<Value> Get(const Type& type, const NamespacedName& name) const;
  ApiStatusOr<std::vector<Value>> List(const Type& type,
                                       const ListOptions& options = {}) const;
  // A client whose reads go to the server, like the manager's APIReader.
  Client Live() const;

  ApiStatus Create(Value& object) const;
  ApiStatus Update(Value& object) const;
  ApiStatus UpdateStatus(Value& object) const;
  ApiStatus Patch(Value& object, const sim::Patch& patch) const;
  ApiStatus PatchStatus(Value& object, const sim::Patch& patch) const;
  // Merge-patches status and the rest alike. Where discovery says that status
  // is a subresource, each part that is not empty goes in a request of its own.
  // If the second fails, the first stays committed.
  ApiStatus PatchWithStatus(Value& object, const Value& merge_patch) const;
  // Server-side apply.
  ApiStatus Apply(Value& object, const ApplyOptions& options = {}) const;
  ApiStatus ApplyStatus(Value& object, const ApplyOptions& options = {}) const;
  ApiStatus Delete(const Value& object,
                   const DeleteOptions& options = {}) const;
  ApiStatus DeleteAllOf(const Type& type, const ListOptions& options) const;

  ApiStatusOr<bool> HasStatusSubresource(const Type& type) const;

  // Virtual time.
  absl::Time Now() const { return connection_->Now(); }
  void Sleep(absl::Duration duration) const { connection_->Sleep(duration); }

 private:
  // Fills in the path of `request`, sends it and gives the answer's body.
  ApiStatusOr<Value> Call(const Type& type, const NamespacedName& name,
                          Request request) const;
  ApiStatus Write(Value& object, Request request) const;

  Connection* connection_;
  bool live_ = false;
};

// Success in place of NotFound.
inline ApiStatus IgnoreNotFound(ApiStatus status) {
  return status.IsNotFound() ? ApiStatus() : status;
}
inline ApiStatus IgnoreAlreadyExists(ApiStatus status) {
  return status.IsAlreadyExists() ? ApiStatus() : status;
}

// The refusal for a type that discovery does not list. It is not a NotFound,
// which a reconciler would take for a missing object.
ApiStatus NoKindMatch(const Type& type);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CLIENT_CLIENT_H_
