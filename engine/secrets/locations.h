// Where events and objects hold values, and which of those are a Secret's.

#ifndef RECKON_ENGINE_SECRETS_LOCATIONS_H_
#define RECKON_ENGINE_SECRETS_LOCATIONS_H_

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "engine/secrets/finder.h"
#include "model/value.h"

namespace reckon {

namespace proto {
class Event;
}

// Whether it is meant as a Secret, however malformed it is.
bool IsSecret(const Value& object);
// Whether it is about a Secret, or one that was sent to the wrong address.
bool ConcernsSecret(const proto::Event& event);

// Of a scalar or a subtree.
struct Location {
  enum class Root { kObject, kSecret, kScenario };

  static Location Of(const Value& object) {
    return {IsSecret(object) ? Root::kSecret : Root::kObject};
  }

  // These are about a scalar.
  // All of a Secret is secret but what is known to be harmless: a mistyped
  // "stringdata" holds values, and so does one that is indented under metadata.
  bool IsSecretValue() const;
  bool IsAnnotation() const;
  bool IsInData() const;
  // None for what identifies the object, which must stay as it is.
  std::optional<TextRole> Role() const;

  Root root = Root::kObject;
  std::string pointer;  // RFC 6901.
};

// Rebuilds a value from what these make of each scalar and each member's name.
// An object inside it, as in a scenario, is a root of its own.
Value MapScalars(
    const Value& value, const Location& location,
    absl::FunctionRef<Value(const Value&, const Location&)> map_scalar,
    absl::FunctionRef<Value(const Member&, const Location&)> map_name);

// Visits each piece of JSON in an event: edits, bodies, patches and scenarios.
void ForEachJson(proto::Event& event,
                 absl::FunctionRef<void(std::string&, const Location&)> visit);
// Visits its other text, but for its actor and keys. That includes any field
// that is added to event.proto.
void ForEachText(proto::Event& event,
                 absl::FunctionRef<void(std::string&, TextRole)> visit);

}  // namespace reckon

#endif  // RECKON_ENGINE_SECRETS_LOCATIONS_H_
