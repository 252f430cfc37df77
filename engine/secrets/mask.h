// The one place that takes the values of Secrets out of what reckon shows.
// docs/debugging.md says what is hidden. Most code needs only masked_log.h.

#ifndef RECKON_ENGINE_SECRETS_MASK_H_
#define RECKON_ENGINE_SECRETS_MASK_H_

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "engine/secrets/finder.h"
#include "engine/secrets/locations.h"
#include "engine/secrets/stand_ins.h"
#include "log/event_log.h"
#include "model/value.h"

namespace reckon {

// The key that marks a logged scenario whose Secrets hold stand-ins.
inline constexpr char kStandInsKey[] = "standIns";

// First learns values, and then hides them wherever they are. A value may be
// copied before any Secret holds it, so learn all before hiding any. Not
// thread-safe.
class SecretMask {
 public:
  enum class Style {
    kMarkers,   // To read: see marker.h.
    kStandIns,  // To run again: see stand_ins.h.
  };

  explicit SecretMask(Style style = Style::kMarkers) : style_(style) {}

  // Also from Secrets that were refused, changed or deleted.
  absl::Status Learn(const EventLog& log);
  void Learn(const proto::Event& event);
  // From an object, or from all that a list or a scenario holds.
  void Learn(const Value& value);
  // Of an object, which is then left alone. Learn does this for what it sees.
  void LearnName(absl::string_view resource, absl::string_view ns,
                 absl::string_view name);

  // Where it found values: "secrets default/db", "the scenario". If nowhere,
  // hiding changes nothing.
  const std::set<std::string>& sources() const { return sources_; }

  // Hidden writes still fold, to the hidden objects.
  proto::Event Hide(proto::Event event) const;
  Value Hide(const Value& object) const;

  // These give kHiddenValue in either style.
  std::string HideIn(absl::string_view text,
                     TextRole role = TextRole::kMessage) const;
  // For what the server says of `sent`. If that is a Secret, the answer may
  // quote any value of it, however short, or the whole document.
  std::string HideInAnswer(absl::string_view answer, const Value& sent) const;

 private:
  // Whether there was any value.
  bool LearnFrom(const Value& value, const Location& location);
  void LearnValue(const Value& scalar, const Location& location);
  void LearnVocabulary(const Value& value);

  void HideJson(std::string& json, const Location& location) const;
  Value HideAt(const Value& value, const Location& location) const;
  Value HideSecretValue(const Value& scalar, const Location& location) const;
  Value HideCopies(const Value& scalar, TextRole role) const;
  std::string HidePointer(const std::string& pointer) const;
  std::string Replaced(absl::string_view text, TextRole role) const;
  std::string MarkerFor(absl::string_view text) const;

  Style style_;
  SecretFinder finder_;
  std::set<std::string> sources_;
  // Both are made as they are needed.
  mutable StandIns stand_ins_;
  mutable std::map<std::string, size_t, std::less<>> marker_numbers_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_SECRETS_MASK_H_
