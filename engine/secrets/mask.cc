#include "engine/secrets/mask.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "engine/catalog.h"
#include "engine/secrets/event_index.h"
#include "engine/secrets/marker.h"
#include "engine/secrets/value_parts.h"
#include "model/base/timestamp.h"
#include "model/base/utf8.h"
#include "model/diff/delta.h"
#include "model/diff/field_path.h"
#include "model/event.pb.h"
#include "model/event_key.h"
#include "model/json.h"

namespace reckon {
namespace {

using Root = Location::Root;

// A shorter number is more likely a port or a count than a copy.
constexpr size_t kShortestCopiedNumber = 6;

// A body that is not JSON counts as one string.
Value Parsed(const std::string& json) {
  return ParseJson(json, nullptr, {.max_nesting = kMaxStoredNesting})
      .value_or(json);
}

std::string TextOf(const Value& scalar) {
  return scalar.is_string() ? scalar.copy_string() : ToJson(scalar);
}

std::string KeyAt(const Location& location) {
  return location.pointer.substr(location.pointer.rfind('/') + 1);
}

std::optional<std::string> FromBase64(absl::string_view text) {
  std::string bytes;
  if (!absl::Base64Unescape(text, &bytes)) return std::nullopt;
  return bytes;
}

bool IsText(absl::string_view bytes) {
  return IsUtf8(bytes) && absl::c_none_of(bytes, [](char byte) {
           return absl::ascii_iscntrl(byte) && !absl::ascii_isspace(byte);
         });
}

// kubectl and other tools keep a copy of the object in an annotation.
Value CopyIn(const Value& annotation) {
  const Value copy = ParseJson(annotation.as_string()).value_or(nullptr);
  return copy.Has("data") || copy.Has("stringData") ? copy : Value();
}

// "true", "30d", "team-a,team-b": what tells a controller how to treat a
// Secret.
bool IsSetting(absl::string_view annotation, const SecretFinder& finder) {
  const std::vector<absl::string_view> parts =
      absl::StrSplit(annotation, absl::ByAnyChar(",/ "));
  return absl::c_all_of(parts, [&](absl::string_view part) {
    absl::Duration duration;
    return part.size() < 4 || part == "true" || part == "false" ||
           finder.IsName(part) || ParseTimestamp(part) ||
           absl::ParseDuration(part, &duration);
  });
}

// YAML reads {password:hunter2}, with no space, as a key without a value; and
// likewise an unquoted password in braces.
bool IsValueReadAsKey(const Member& member, const Location& at) {
  if (!member.value.is_null() || !at.IsSecretValue() || at.IsAnnotation()) {
    return false;
  }
  return member.key().find_first_of(":=") != absl::string_view::npos ||
         (absl::c_count(at.pointer, '/') > 2 &&
          !IsWithin(at.pointer, "/metadata"));
}

Value KeepName(const Member& member, const Location&) { return member.name; }

// Each value of a Secret, as the answer to its request may spell it.
void AddSpellings(const Value& sent, const Location& location,
                  std::vector<std::string>& spellings) {
  const auto add = [&](const Value& scalar, const Location& at) {
    if (!at.IsSecretValue()) return scalar;
    const std::string text = TextOf(scalar);
    spellings.insert(spellings.end(), {text, absl::Base64Escape(text),
                                       FromBase64(text).value_or("")});
    return scalar;
  };
  MapScalars(sent, location, add, KeepName);
}

void HideWord(const std::string& word, std::string& text) {
  const auto is_letter = [&](size_t at) {
    return at < text.size() && absl::ascii_isalnum(text[at]);
  };
  std::string hidden;
  size_t done = 0;
  for (size_t at = text.find(word); at != std::string::npos;
       at = text.find(word, std::max(at + 1, done))) {
    if (is_letter(at - 1) || is_letter(at + word.size())) continue;
    hidden.append(text, done, at - done).append(kHiddenValue);
    done = at + word.size();
  }
  text = hidden.append(text, done);
}

// Errors quote whole documents, as JSON or as Go prints them.
void HideDocuments(std::string& message) {
  const size_t begin = std::min(message.find('{'), message.find("map["));
  if (begin == std::string::npos) return;
  const size_t last = message.find_last_of("}]");
  const bool closed = last != std::string::npos && last > begin;
  message.replace(begin, closed ? last + 1 - begin : std::string::npos,
                  kHiddenValue);
}

void HideQuotations(const std::vector<std::string>& spellings,
                    absl::string_view name, std::string& answer) {
  HideDocuments(answer);
  for (const std::string& spelling : spellings) {
    if (!spelling.empty() && spelling != name) HideWord(spelling, answer);
  }
}

template <typename Replace>
std::string ReplaceFound(absl::string_view text,
                         const std::vector<FoundValue>& all, Replace replace) {
  std::string replaced;
  size_t done = 0;
  for (const FoundValue& found : all) {
    absl::StrAppend(&replaced, text.substr(done, found.begin - done),
                    replace(text.substr(found.begin, found.end - found.begin)));
    done = found.end;
  }
  absl::StrAppend(&replaced, text.substr(done));
  return replaced;
}

}  // namespace

absl::Status SecretMask::Learn(const EventLog& log) {
  return log.Scan(1, [&](const proto::Event& event) {
    Learn(event);
    return true;
  });
}

void SecretMask::Learn(const proto::Event& event) {
  const proto::Key& key = event.key();
  const absl::string_view resource = key.resource();
  finder_.AddName(event.actor());
  LearnName(resource, key.namespace_name(), key.name());
  if (resource == kDefinitions) {
    for (const proto::Edit& edit : event.write().edits()) {
      LearnVocabulary(Parsed(edit.json()));
    }
  }
  if (!MayHoldSecret(event)) return;
  proto::Event copy = event;
  bool found = false;
  ForEachJson(copy, [&](const std::string& json, const Location& location) {
    found |= LearnFrom(Parsed(json), location);
  });
  // Its message may quote what the request did not leave in the log.
  found |= resource == kSecretsResource &&
           absl::StrContains(event.refusal().message(), '{');
  if (!found) return;
  sources_.insert(event.has_run_start() ? "the scenario"
                                        : ToObjectKey(key).ToString());
}

void SecretMask::LearnName(absl::string_view resource, absl::string_view ns,
                           absl::string_view name) {
  finder_.AddName(resource.substr(0, resource.find('.')));
  finder_.AddName(resource.substr(resource.find('.') + 1));
  finder_.AddName(ns);
  finder_.AddName(name);
}

void SecretMask::Learn(const Value& value) {
  if (LearnFrom(value, Location::Of(value))) sources_.insert("the input");
}

bool SecretMask::LearnFrom(const Value& value, const Location& location) {
  bool found = false;
  const auto learn_scalar = [&](const Value& scalar, const Location& at) {
    if (at.IsSecretValue()) {
      found = true;
      LearnValue(scalar, at);
    } else if (!at.Role()) {
      finder_.AddName(scalar.as_string());
    }
    return scalar;
  };
  const auto learn_name = [&](const Member& member, const Location& at) {
    if (IsValueReadAsKey(member, at)) {
      found = true;
      finder_.AddValue("", member.key());
    }
    return member.name;
  };
  MapScalars(value, location, learn_scalar, learn_name);
  return found;
}

void SecretMask::LearnValue(const Value& scalar, const Location& location) {
  if (location.IsAnnotation()) {
    LearnFrom(CopyIn(scalar), {Root::kSecret});
    return;
  }
  const std::string key = KeyAt(location);
  const std::string text = TextOf(scalar);
  // What is misplaced or malformed may be in base64 or not, wherever it is.
  const std::optional<std::string> decoded = FromBase64(text);
  const bool encodes_text = decoded && IsText(*decoded);
  if (decoded && (encodes_text || location.IsInData())) {
    finder_.AddValue(key, *decoded);
  }
  if (!encodes_text || !location.IsInData()) finder_.AddValue(key, text);
  finder_.AddName(key);
}

// A CRD's kind, group, fields and enums.
void SecretMask::LearnVocabulary(const Value& value) {
  if (!absl::StrContains(value.as_string(), ' ')) {
    finder_.AddName(value.as_string());
  }
  for (const Value& item : value.items()) LearnVocabulary(item);
  for (const Member& member : value.members()) {
    const absl::string_view key = member.key();
    // These may be anything, such as a copy of a Secret's certificate.
    if (key == "metadata" || key == "conversion" || key == "default") continue;
    finder_.AddName(key);
    LearnVocabulary(member.value);
  }
}

proto::Event SecretMask::Hide(proto::Event event) const {
  if (sources_.empty()) return event;
  const bool is_answered = ConcernsSecret(event) && event.has_ask() &&
                           (event.has_refusal() || event.ask().webhooks_size());
  std::vector<std::string> spellings;
  ForEachJson(event, [&](std::string& json, const Location& location) {
    if (is_answered) AddSpellings(Parsed(json), location, spellings);
    HideJson(json, location);
  });
  if (event.has_write()) {
    for (proto::Edit& edit : *event.mutable_write()->mutable_edits()) {
      edit.set_pointer(HidePointer(edit.pointer()));
    }
  }
  ForEachText(event, [&](std::string& text, TextRole role) {
    if (role == TextRole::kName) {
      text = Replaced(text, role);
      return;
    }
    text = HideIn(text, role);
    if (is_answered) HideQuotations(spellings, event.key().name(), text);
  });
  return event;
}

Value SecretMask::Hide(const Value& object) const {
  return sources_.empty() ? object : HideAt(object, Location::Of(object));
}

std::string SecretMask::HideIn(absl::string_view text, TextRole role) const {
  std::string hidden =
      ReplaceFound(text, finder_.Find(text, role),
                   [](absl::string_view) { return kHiddenValue; });
  // A controller's error often wraps a refusal.
  if (absl::StrContains(hidden, R"(\"kind\":\"Secret\")")) {
    HideDocuments(hidden);
  }
  return hidden;
}

std::string SecretMask::HideInAnswer(absl::string_view answer,
                                     const Value& sent) const {
  std::string hidden = HideIn(answer);
  if (!IsSecret(sent)) return hidden;
  std::vector<std::string> spellings;
  AddSpellings(sent, {Root::kSecret}, spellings);
  HideQuotations(spellings, sent["metadata"]["name"].as_string(), hidden);
  return hidden;
}

void SecretMask::HideJson(std::string& json, const Location& location) const {
  if (location.root == Root::kObject &&
      !absl::StrContains(json, R"("kind":"Secret")") &&
      finder_.Find(json, TextRole::kField).empty()) {
    return;
  }
  Value hidden = HideAt(Parsed(json), location);
  if (location.root == Root::kScenario && style_ == Style::kStandIns) {
    hidden = hidden.With(kStandInsKey, true);
  }
  json = ToJson(hidden);
}

Value SecretMask::HideAt(const Value& value, const Location& location) const {
  const auto hide_scalar = [&](const Value& scalar, const Location& at) {
    if (at.IsSecretValue()) return HideSecretValue(scalar, at);
    const std::optional<TextRole> role = at.Role();
    return role ? HideCopies(scalar, *role) : scalar;
  };
  const auto hide_name = [&](const Member& member, const Location& at) {
    return HideCopies(member.name, IsValueReadAsKey(member, at)
                                       ? TextRole::kMessage
                                       : TextRole::kName);
  };
  return MapScalars(value, location, hide_scalar, hide_name);
}

Value SecretMask::HideSecretValue(const Value& scalar,
                                  const Location& location) const {
  if (style_ == Style::kMarkers) return MarkerFor(TextOf(scalar));
  if (location.IsAnnotation()) {
    if (const Value copy = CopyIn(scalar); !copy.is_null()) {
      return ToJson(HideAt(copy, {Root::kSecret}));
    }
    if (IsSetting(TextOf(scalar), finder_)) {
      return HideCopies(scalar, TextRole::kField);
    }
  }
  const std::optional<std::string> decoded =
      location.IsInData() && scalar.is_string() ? FromBase64(scalar.as_string())
                                                : std::nullopt;
  const std::string text = decoded.value_or(TextOf(scalar));
  // A controller may look the object up, and the log shows its name anyway.
  if (finder_.IsName(text) && IsDescriptiveKey(KeyAt(location))) return scalar;
  return decoded ? absl::Base64Escape(stand_ins_.For(text, finder_))
                 : stand_ins_.ForScalar(scalar, finder_);
}

Value SecretMask::HideCopies(const Value& scalar, TextRole role) const {
  const std::string text = TextOf(scalar);
  if (!scalar.is_string() && text.size() < kShortestCopiedNumber) return scalar;
  const std::string hidden = Replaced(text, role);
  if (hidden == text) return scalar;
  return scalar.is_string() ? hidden : ParseJson(hidden).value_or(hidden);
}

// As the names of members are, so that it still leads to them.
std::string SecretMask::HidePointer(const std::string& pointer) const {
  if (!absl::StartsWith(pointer, "/")) return pointer;
  std::string hidden;
  for (const absl::string_view step :
       absl::StrSplit(absl::string_view(pointer).substr(1), '/')) {
    const std::string key =
        absl::StrReplaceAll(step, {{"~1", "/"}, {"~0", "~"}});
    hidden += PointerStep(Replaced(key, TextRole::kName));
  }
  return hidden;
}

std::string SecretMask::Replaced(absl::string_view text, TextRole role) const {
  if (style_ == Style::kStandIns) return stand_ins_.Within(text, role, finder_);
  return ReplaceFound(text, finder_.Find(text, role),
                      [&](absl::string_view part) { return MarkerFor(part); });
}

std::string SecretMask::MarkerFor(absl::string_view text) const {
  return NumberedMarker(
      marker_numbers_.try_emplace(std::string(text), marker_numbers_.size() + 1)
          .first->second);
}

}  // namespace reckon
