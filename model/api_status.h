// A refusal by the Kubernetes API, as a value. absl::Status is for failures of
// reckon itself.

#ifndef RECKON_MODEL_API_STATUS_H_
#define RECKON_MODEL_API_STATUS_H_

#include <concepts>
#include <iosfwd>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "model/base/check.h"
#include "model/meta/field_error.h"
#include "model/value.h"

namespace reckon {

// Names what a refusal is about. `kind` is the plural resource, except for
// Invalid, which names the kind.
struct Subject {
  // "deployments.apps", or "pods".
  std::string Qualified() const;
  // The `details` of a Status about it.
  Value Details() const;

  absl::string_view group;
  absl::string_view kind;
  absl::string_view name;
};

// Success, or the API's Status object for a failure. Cheap to copy.
class [[nodiscard]] ApiStatus {
 public:
  ApiStatus() = default;
  // An empty reason and null details are left out.
  ApiStatus(int code, absl::string_view reason, absl::string_view message,
            Value details = nullptr);
  // From a failure's Status object.
  static ApiStatus FromValue(Value status);

  static ApiStatus BadRequest(absl::string_view message);
  static ApiStatus Forbidden(const Subject& subject, absl::string_view why);
  static ApiStatus NotFound(const Subject& subject);
  // For a path that names no resource.
  static ApiStatus NoSuchResource();
  static ApiStatus MethodNotAllowed(const Subject& subject,
                                    absl::string_view action);
  static ApiStatus AlreadyExists(const Subject& subject);
  static ApiStatus Conflict(const Subject& subject, absl::string_view why);
  static ApiStatus Expired(absl::string_view message);
  static ApiStatus TooLarge(absl::string_view why);
  static ApiStatus Invalid(const Subject& subject, const FieldErrors& errors);
  // "Internal error occurred: ...", with reason InternalError.
  static ApiStatus Internal(absl::string_view cause);
  // An error that the real server passes on unclassified: 500 with no reason.
  static ApiStatus Unclassified(absl::string_view message);

  bool ok() const { return status_.is_null(); }
  int code() const { return static_cast<int>(status_["code"].as_int(200)); }
  absl::string_view reason() const { return status_["reason"].as_string(); }
  absl::string_view message() const { return status_["message"].as_string(); }
  const Value& details() const { return status_["details"]; }
  // The Status object; null on success.
  const Value& value() const { return status_; }

  bool IsNotFound() const { return reason() == "NotFound"; }
  bool IsAlreadyExists() const { return reason() == "AlreadyExists"; }
  bool IsConflict() const { return reason() == "Conflict"; }
  bool IsInvalid() const { return reason() == "Invalid"; }

 private:
  Value status_;
};

std::ostream& operator<<(std::ostream& out, const ApiStatus& status);

// A T, or the refusal that came in its place.
template <typename T>
class [[nodiscard]] ApiStatusOr {
 public:
  ApiStatusOr(ApiStatus refusal) : status_(std::move(refusal)) {
    RECKON_CHECK(!status_.ok());
  }
  ApiStatusOr(T value) : value_(std::move(value)) {}

  bool ok() const { return status_.ok(); }
  const ApiStatus& status() const { return status_; }

  // These abort on a refusal.
  const T& operator*() const& { return *operator->(); }
  T& operator*() & { return *operator->(); }
  T&& operator*() && { return std::move(*operator->()); }
  const T* operator->() const {
    RECKON_CHECK(ok());
    return &*value_;
  }
  T* operator->() {
    RECKON_CHECK(ok());
    return &*value_;
  }

 private:
  ApiStatus status_;
  std::optional<T> value_;
};

}  // namespace reckon

#endif  // RECKON_MODEL_API_STATUS_H_
