// A request to the API and its answer, apart from any wire format.

#ifndef RECKON_ENGINE_REQUEST_H_
#define RECKON_ENGINE_REQUEST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/api_status.h"
#include "model/value.h"

namespace reckon {

enum class Verb {
  kGet,
  kList,
  kWatch,
  kCreate,
  kUpdate,
  kPatch,
  kDelete,
  kDeleteCollection
};
enum class PatchType { kMerge, kJson, kStrategic, kApply };

// As discovery and RBAC spell it: "get", "deletecollection".
absl::string_view VerbName(Verb verb);

inline bool IsRead(Verb verb) {
  return verb == Verb::kGet || verb == Verb::kList || verb == Verb::kWatch;
}
// Whether the request's body is an object, or a patch to one.
inline bool SendsObject(Verb verb) {
  return verb == Verb::kCreate || verb == Verb::kUpdate || verb == Verb::kPatch;
}

struct User {
  std::string name;
  std::string uid;
  std::vector<std::string> groups;
  Value extra;  // Lists of strings by key, or null.
};

// What part a caller plays. The checks hold only a controller to account; a
// trusted caller models its surroundings.
enum class Role { kUnknown, kController, kTrusted, kUser, kBuiltIn };

// What a simulation knows of a caller. It is logged, and decides nothing.
struct Origin {
  Role role = Role::kUnknown;
  std::string process;
  // Numbers the run's starts of processes, from 1.
  uint64_t instance = 0;
  // Another replica holds its lease.
  bool deposed = false;
  // It restarted onto an older view, and has not caught up.
  bool stale_view = false;
};

struct Caller {
  bool is_controller() const { return origin.role == Role::kController; }

  // Recorded in the log, and the field manager unless the request names one.
  std::string actor;
  uint64_t reconcile = 0;
  // Absent for a caller in this process, which may do anything.
  std::optional<User> user;
  Origin origin;
};

// Query parameters as they were sent: the engine validates them.
struct RequestOptions {
  // Writes.
  std::vector<std::string> dry_run;
  std::string field_manager;
  std::string field_validation;
  std::optional<bool> force;

  // Reads, and deleting a collection.
  std::string label_selector;
  std::string field_selector;
  std::string resource_version;
  std::string resource_version_match;
  int64_t limit = 0;
  std::string continue_token;
  bool allow_watch_bookmarks = false;
  std::optional<bool> send_initial_events;
};

struct Request {
  Verb verb = Verb::kGet;
  std::string group;
  std::string version;
  std::string resource;  // The plural.
  std::string subresource;
  std::string ns;  // Empty at cluster scope, or for all namespaces.
  std::string name;
  // The object, the patch, or DeleteOptions (null, from a body or a query).
  Value body;
  PatchType patch_type = PatchType::kMerge;
  // What strict decoding holds against the body's text, worded as the API does:
  // `duplicate field "spec.a"`.
  std::vector<std::string> syntax_complaints;
  RequestOptions options;
  Caller caller;
};

struct Response {
  static Response Refusal(const ApiStatus& status) {
    return {.code = status.code(), .body = status.value()};
  }

  bool ok() const { return code < 300; }
  // The refusal, or success.
  ApiStatus status() const {
    return ok() ? ApiStatus() : ApiStatus::FromValue(body);
  }

  int code = 200;
  // An object, a list or a Status. Items of a list keep apiVersion and kind.
  Value body;
  std::vector<std::string> warnings;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_REQUEST_H_
