// ConfigMaps, Secrets and ServiceAccounts.

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/defaults.h"
#include "engine/kinds/rules.h"
#include "model/json.h"

namespace reckon {
namespace {

constexpr size_t kMaxBytes = 1 << 20;

size_t DecodedSize(absl::string_view base64) {
  return (base64.find_last_not_of('=') + 1) * 3 / 4;
}

// Checks the keys of a map, and gives the bytes that its values hold.
size_t ValidateData(Field data, bool base64) {
  size_t bytes = 0;
  for (const Field entry : data.entries()) {
    for (const std::string& complaint : CheckConfigKey(entry.key())) {
      entry.Invalid(entry.key(), complaint);
    }
    bytes += base64 ? DecodedSize(entry.text()) : entry.size();
  }
  return bytes;
}

void ValidateFrozen(Field object, Choices maps) {
  if (!object["immutable"].old().as_bool()) return;
  constexpr char kWhy[] = "field is immutable when `immutable` is set";
  if (!object["immutable"].flag()) object["immutable"].Forbidden(kWhy);
  for (absl::string_view map : maps) {
    if (object[map].changed()) object[map].Forbidden(kWhy);
  }
}

void ValidateConfigMap(Field object) {
  ValidateFrozen(object, {"data", "binaryData"});
  size_t bytes = ValidateData(object["data"], false);
  for (const Member& entry : object["binaryData"].value().members()) {
    if (!object["data"].value().Has(entry.key())) continue;
    object["data"]
        .Key(entry.key())
        .Invalid(entry.name, "duplicate of key present in binaryData");
  }
  bytes += ValidateData(object["binaryData"], true);
  if (bytes > kMaxBytes) {
    object.errors().push_back(FieldError::TooLong("[]", kMaxBytes));
  }
}

Value DefaultSecret(const Value& secret, const Value& canonical) {
  if (!secret.Has("stringData")) return secret;
  const auto stored = secret["data"].members();
  std::vector<Member> data(stored.begin(), stored.end());
  for (const Member& entry : secret["stringData"].members()) {
    data.push_back({entry.name, absl::Base64Escape(entry.value.as_string())});
  }
  return WithUnlessEmpty(secret.Without("stringData"), "data",
                         Value::Object(std::move(data)));
}

// Why Go cannot read the text as a JSON object; empty if it can.
std::string JsonObjectComplaint(absl::string_view text) {
  JsonNotes notes;
  const absl::StatusOr<Value> parsed = ParseJson(text, &notes);
  if (parsed.ok()) {
    if (parsed->is_object() || parsed->is_null()) return "";
    return absl::StrCat("json: cannot unmarshal ",
                        parsed->is_number() ? "number"
                        : parsed->is_bool() ? "bool"
                                            : parsed->type_name(),
                        " into Go value of type map[string]interface {}");
  }
  for (absl::string_view literal : {"null", "true", "false"}) {
    if (text.empty() || text[0] != literal[0]) continue;
    for (size_t i = 1; i < std::min(text.size(), literal.size()); ++i) {
      if (text[i] == literal[i]) continue;
      return absl::StrCat("invalid character '", text.substr(i, 1),
                          "' in literal ", literal, " (expecting '",
                          literal.substr(i, 1), "')");
    }
  }
  if (notes.error_offset >= text.size()) return "unexpected end of JSON input";
  return absl::StrCat("invalid character '", text.substr(notes.error_offset, 1),
                      "' looking for beginning of value");
}

void ValidateRegistryLogin(Field entry) {
  if (!entry) return entry.Required();
  std::string text;
  absl::Base64Unescape(entry.text(), &text);
  if (const std::string why = JsonObjectComplaint(text); !why.empty()) {
    entry.Invalid("<secret contents redacted>", why);
  }
}

void WarnOfKeyPair(Field data) {
  constexpr absl::string_view kParts[][2] = {{"tls.crt", "certificate"},
                                             {"tls.key", "key"}};
  for (const auto& [key, noun] : kParts) {
    std::string pem;
    absl::Base64Unescape(data[key].text(), &pem);
    if (absl::StrContains(pem, "-----BEGIN ")) continue;
    return data.WarnPlainly(
        absl::StrCat("tls: failed to find any PEM data in ", noun, " input"));
  }
}

void ValidateSecret(Field object) {
  const Field type = object["type"];
  const Field data = object["data"];
  type.Immutable();
  ValidateFrozen(object, {"data"});
  if (ValidateData(data, true) > kMaxBytes) {
    object.errors().push_back(FieldError::TooLong("data", kMaxBytes));
  }
  if (type == "kubernetes.io/service-account-token") {
    object["metadata"]["annotations"]
        .Key("kubernetes.io/service-account.name")
        .Require();
  } else if (type == "kubernetes.io/dockercfg") {
    ValidateRegistryLogin(data.Key(".dockercfg"));
  } else if (type == "kubernetes.io/dockerconfigjson") {
    ValidateRegistryLogin(data.Key(".dockerconfigjson"));
  } else if (type == "kubernetes.io/basic-auth") {
    if (data["username"] || data["password"]) return;
    data.Key("username").Required();
    data.Key("password").Required();
  } else if (type == "kubernetes.io/ssh-auth") {
    data.Key("ssh-privatekey").Require();
  } else if (type == "kubernetes.io/tls") {
    for (const Field part : {data.Key("tls.crt"), data.Key("tls.key")}) {
      if (!part) part.Required();
    }
    WarnOfKeyPair(data);
  }
}

ApiStatus PrepareAccount(Mutation& mutation) {
  mutation.object =
      WithEachItem(mutation.object, "secrets", [](const Value& secret) {
        return WithUnlessEmpty(Value::Object(), "name", secret["name"]);
      });
  return {};
}

void WarnOfAccount(Field object) {
  const Field old_style = object["metadata"]["annotations"].Key(
      "kubernetes.io/enforce-mountable-secrets");
  if (old_style && old_style.old().is_null()) {
    old_style.Warn(
        "deprecated in v1.32+; prefer separate namespaces to isolate access to "
        "mounted secrets");
  }
}

}  // namespace

void AddConfiguration(RuleBook& book) {
  book.push_back({.kind = "ConfigMap", .validate = ValidateConfigMap});
  book.push_back({.kind = "Secret",
                  .selectable = "type",
                  .defaults = DefaultSecret,
                  .validate = ValidateSecret});
  book.push_back({.kind = "ServiceAccount",
                  .traits = {.delete_returns_object = true},
                  .prepare = PrepareAccount,
                  .validate = WarnOfAccount});
}

}  // namespace reckon
