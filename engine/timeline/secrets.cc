#include "engine/timeline/secrets.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/timeline/field_path.h"
#include "model/delta.h"
#include "model/event.pb.h"
#include "model/json.h"

namespace reckon {
namespace {

// Is given each secret scalar with its pointer, and gives what replaces it.
using Replacer = absl::FunctionRef<Value(absl::string_view, const Value&)>;

Value Hidden(absl::string_view, const Value&) { return kHiddenValue; }

// Replaces each member or item by what `map` makes of it and its pointer step.
Value MapChildren(const Value& value, Replacer map) {
  if (value.is_array()) {
    std::vector<Value> items;
    for (const Value& item : value.items()) {
      items.push_back(map(absl::StrCat("/", items.size()), item));
    }
    return Value::Array(std::move(items));
  }
  if (!value.is_object()) return value;
  std::vector<Member> members;
  for (const Member& member : value.members()) {
    members.push_back(
        {member.name, map(PointerStep(member.key()), member.value)});
  }
  return Value::Object(std::move(members));
}

Value InPart(absl::string_view pointer, const Value& part, Replacer replace) {
  if (part.is_null() || IsHarmlessInSecret(pointer)) return part;
  if (!part.is_object() && !part.is_array()) return replace(pointer, part);
  return MapChildren(part, [&](absl::string_view step, const Value& child) {
    return InPart(absl::StrCat(pointer, step), child, replace);
  });
}

// A Secret, a patch that looks like one, or a JSON patch.
Value InBody(const Value& body, Replacer replace) {
  if (!body.is_array()) return InPart("", body, replace);
  return MapChildren(body, [&](absl::string_view, const Value& operation) {
    if (!operation["path"].is_string()) return InPart("", operation, replace);
    if (!operation.Has("value")) return operation;
    return operation.With("value", InPart(operation["path"].as_string(),
                                          operation["value"], replace));
  });
}

Value InAnySecrets(const Value& value, Replacer replace) {
  if (IsSecret(value) && value.Has("metadata")) {
    return InPart("", value, replace);
  }
  return MapChildren(value, [&](absl::string_view, const Value& child) {
    return InAnySecrets(child, replace);
  });
}

void RewriteJson(std::string& json,
                 absl::FunctionRef<Value(const Value&)> rewrite) {
  if (json.empty()) return;
  const auto value =
      ParseJson(json, nullptr, {.max_nesting = kMaxStoredNesting});
  json = ToJson(rewrite(value.value_or(json)));
}

bool ConcernsSecret(const proto::Event& event) {
  return event.key().resource() == kSecretsResource ||
         // One that was sent to the wrong address.
         (event.has_refusal() &&
          absl::StrContains(event.ask().body(), R"("kind":"Secret")") &&
          IsSecret(ParseJson(event.ask().body()).value_or(nullptr)));
}

bool MayHoldValues(const proto::Event& event) {
  return event.has_run_start() || ConcernsSecret(event);
}

// Every place where an event holds a Secret's values as JSON.
void InEvent(proto::Event& event, Replacer replace) {
  if (event.has_run_start()) {
    RewriteJson(*event.mutable_run_start()->mutable_scenario(),
                [&](const Value& all) { return InAnySecrets(all, replace); });
  }
  if (!ConcernsSecret(event)) return;
  if (event.has_write()) {
    for (proto::Edit& edit : *event.mutable_write()->mutable_edits()) {
      RewriteJson(*edit.mutable_json(), [&](const Value& part) {
        return InPart(edit.pointer(), part, replace);
      });
    }
  }
  if (!event.has_ask()) return;
  proto::Ask& ask = *event.mutable_ask();
  const auto in_body = [&](const Value& body) { return InBody(body, replace); };
  if (ask.verb() != proto::Ask::DELETE &&
      ask.verb() != proto::Ask::DELETE_COLLECTION) {
    RewriteJson(*ask.mutable_body(), in_body);
  }
  for (proto::WebhookEffect& webhook : *ask.mutable_webhooks()) {
    RewriteJson(*webhook.mutable_patch(), in_body);
  }
}

// The free text of an event.
std::vector<std::string*> MessagesOf(proto::Event& event) {
  std::vector<std::string*> messages;
  if (event.has_refusal()) {
    messages.push_back(event.mutable_refusal()->mutable_message());
  } else if (event.has_lifecycle()) {
    messages.push_back(event.mutable_lifecycle()->mutable_message());
  } else if (event.has_reconcile_end()) {
    messages.push_back(event.mutable_reconcile_end()->mutable_error());
  } else if (event.has_finding()) {
    messages.push_back(event.mutable_finding()->mutable_message());
  } else if (event.has_step()) {
    messages.push_back(event.mutable_step()->mutable_description());
  }
  for (int i = 0; i < event.ask().webhooks_size(); ++i) {
    messages.push_back(
        event.mutable_ask()->mutable_webhooks(i)->mutable_message());
  }
  return messages;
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

// The ways in which a message may spell a value.
std::vector<std::string> SpellingsOf(const Value& value) {
  const std::string text =
      value.is_string() ? value.copy_string() : ToJson(value);
  std::vector<std::string> spellings = {text, absl::Base64Escape(text)};
  std::string plain;
  if (!absl::Base64Unescape(text, &plain)) plain = text;
  for (const std::string& form : {text, plain}) {
    const std::string quoted = ToJson(form);
    spellings.push_back(quoted.substr(1, quoted.size() - 2));
    spellings.emplace_back(absl::StripAsciiWhitespace(form));
  }
  return spellings;
}

void HideWord(absl::string_view word, std::string& text) {
  const auto is_letter = [&](size_t at) {
    return at < text.size() && absl::ascii_isalnum(text[at]);
  };
  for (size_t at = text.find(word.data(), 0, word.size());
       at != std::string::npos; at = text.find(word.data(), at, word.size())) {
    if (is_letter(at - 1) || is_letter(at + word.size())) {
      ++at;
      continue;
    }
    text.replace(at, word.size(), kHiddenValue);
    at += sizeof kHiddenValue - 1;
  }
}

}  // namespace

// What is not known to be harmless is secret: a mistyped "stringdata" holds
// values, and tools keep copies of the object in annotations of many names.
bool IsHarmlessInSecret(absl::string_view pointer) {
  if (IsWithin(pointer, "/metadata/annotations")) {
    return absl::StartsWith(
        pointer, "/metadata/annotations/kubernetes.io~1service-account.");
  }
  return absl::StartsWith(pointer, "/metadata/") || pointer == "/apiVersion" ||
         pointer == "/kind" || pointer == "/type" || pointer == "/immutable" ||
         absl::EndsWith(pointer, "/$patch");
}

bool IsSecret(const Value& object) {
  return object["kind"] == "Secret" && object["apiVersion"] == "v1";
}

Value HideSecrets(const Value& object) {
  return IsSecret(object) ? HideSecretPart("", object) : object;
}

Value HideSecretPart(absl::string_view pointer, const Value& part) {
  return InPart(pointer, part, Hidden);
}

bool HoldsSecrets(const Value& object) { return HideSecrets(object) != object; }

bool HoldsSecrets(const proto::Event& event) {
  if (!MayHoldValues(event)) return false;
  std::string message = event.refusal().message();
  HideDocuments(message);
  bool holds = message != event.refusal().message();
  proto::Event copy = event;
  InEvent(copy, [&](absl::string_view, const Value& value) {
    holds = true;
    return value;
  });
  return holds;
}

void SecretHider::Learn(const proto::Event& event) {
  if (event.write().edits_size() == 1 &&
      event.write().edits(0).pointer().empty()) {
    names_.insert(event.key().name());
    names_.insert(event.key().namespace_name());
  }
  if (!MayHoldValues(event)) return;
  proto::Event copy = event;
  InEvent(copy, [&](absl::string_view pointer, const Value& value) {
    if (!IsWithin(pointer, "/metadata")) LearnValues(value);
    return value;
  });
}

void SecretHider::LearnValues(const Value& part) {
  for (std::string& spelling : SpellingsOf(part)) {
    if (spelling.size() < kShortest) continue;
    Texts& alike = values_[spelling.substr(0, kShortest)];
    alike.insert(std::move(spelling));
  }
}

size_t SecretHider::LongestValueAt(absl::string_view text) const {
  const auto alike = values_.find(text.substr(0, kShortest));
  if (alike == values_.end()) return 0;
  size_t longest = 0;
  for (const std::string& value : alike->second) {
    if (absl::StartsWith(text, value) && !names_.contains(value)) {
      longest = std::max(longest, value.size());
    }
  }
  return longest;
}

std::string SecretHider::HideIn(absl::string_view text) const {
  if (values_.empty()) return std::string(text);
  std::string hidden;
  while (!text.empty()) {
    const size_t length = LongestValueAt(text);
    absl::StrAppend(&hidden, length > 0 ? kHiddenValue : text.substr(0, 1));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return hidden;
}

proto::Event SecretHider::Hide(proto::Event event) const {
  const bool concerns_secret = ConcernsSecret(event);
  // However short, a value may be what its own request was refused for.
  std::vector<std::string> short_values;
  InEvent(event, [&](absl::string_view pointer, const Value& value) {
    if (!IsWithin(pointer, "/metadata")) {
      for (std::string& spelling : SpellingsOf(value)) {
        if (!spelling.empty() && spelling.size() < kShortest &&
            spelling != event.key().name()) {
          short_values.push_back(std::move(spelling));
        }
      }
    }
    return Value(kHiddenValue);
  });
  for (std::string* message : MessagesOf(event)) {
    *message = HideIn(*message);
    // A controller's error often wraps a refusal.
    if (concerns_secret ||
        absl::StrContains(*message, R"(\"kind\":\"Secret\")"))
      HideDocuments(*message);
    for (const std::string& value : short_values) HideWord(value, *message);
  }
  return event;
}

proto::Event HideSecrets(const proto::Event& event) {
  SecretHider hider;
  hider.Learn(event);
  return hider.Hide(event);
}

}  // namespace reckon
