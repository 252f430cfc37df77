// Keeping the values of Secrets out of what is shown. docs/debugging.md says
// what is hidden.

#ifndef RECKON_ENGINE_TIMELINE_SECRETS_H_
#define RECKON_ENGINE_TIMELINE_SECRETS_H_

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "absl/strings/string_view.h"
#include "log/event_log.h"
#include "model/value.h"

namespace reckon {

enum class Secrets { kHidden, kShown };

// What stands in a value's place. It is not base64, so it cannot be applied.
inline constexpr char kHiddenValue[] = "(hidden)";

// ObjectKey::resource of Secrets.
inline constexpr char kSecretsResource[] = "secrets";

bool IsSecret(const Value& object);
// Whether all that a Secret has at this JSON pointer may be shown.
bool IsHarmlessInSecret(absl::string_view pointer);

// A Secret with its keys but not its values; any other object as it is.
Value HideSecrets(const Value& object);
// The same for the part of a Secret that lies at this JSON pointer.
Value HideSecretPart(absl::string_view pointer, const Value& part);

// Whether hiding would change it.
bool HoldsSecrets(const Value& object);
bool HoldsSecrets(const proto::Event& event);

// Hides values in an event's delta, request body, webhook patches and scenario,
// and wherever its messages quote a value that this has learnt.
class SecretHider {
 public:
  // Give it every event, either beforehand or each before it is hidden.
  void Learn(const proto::Event& event);

  // The result is for showing: it does not replay.
  proto::Event Hide(proto::Event event) const;
  // For other text that could quote a value, such as an error.
  std::string HideIn(absl::string_view text) const;

 private:
  // Shorter values turn up in any text by chance.
  static constexpr size_t kShortest = 6;
  using Texts = std::set<std::string, std::less<>>;

  void LearnValues(const Value& part);
  size_t LongestValueAt(absl::string_view text) const;

  // By their first kShortest bytes.
  std::map<std::string, Texts, std::less<>> values_;
  // Of objects and namespaces. They show anyway, so hiding one would only tell
  // that a Secret holds it.
  Texts names_;
};

// With only what the event itself tells of values.
proto::Event HideSecrets(const proto::Event& event);

}  // namespace reckon

#endif  // RECKON_ENGINE_TIMELINE_SECRETS_H_
