#include "engine/manifests/manifest.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "model/builtin/table.h"
#include "model/json.h"
#include "model/object.h"
#include "model/yaml/yaml.h"

namespace reckon {
namespace {

void Add(Manifest manifest, absl::Span<const int> item_lines,
         std::vector<Manifest>& manifests) {
  const Value list = manifest.object;
  absl::string_view item_kind = list["kind"].as_string();
  const bool is_list = absl::ConsumeSuffix(&item_kind, "List") &&
                       list.Has("items") &&
                       (list["items"].is_array() || list["items"].is_null());
  if (!is_list) {
    if (manifest.error.empty()) manifest.error = FaultOfObject(manifest.object);
    if (!manifest.error.empty()) manifest.object = nullptr;
    manifests.push_back(std::move(manifest));
    return;
  }
  for (size_t i = 0; i < list["items"].size(); ++i) {
    Value item = list["items"].item(i);
    // The API leaves these out of the items of a PodList.
    if (item.is_object() && !item.Has("kind") && !item.Has("apiVersion")) {
      item =
          item.With("kind", item_kind).With("apiVersion", list["apiVersion"]);
    }
    Add({.file = manifest.file,
         .line = i < item_lines.size() ? item_lines[i] : manifest.line,
         .object = std::move(item),
         .repeated_keys = std::exchange(manifest.repeated_keys, {})},
        {}, manifests);
  }
}

bool LooksLikeObject(const Value& document) {
  if (std::any_of(document.items().begin(), document.items().end(),
                  LooksLikeObject)) {
    return true;
  }
  const int type = document.Has("apiVersion") + document.Has("kind");
  const bool has_body =
      document.Has("spec") || document.Has("data") || document.Has("items");
  if (document.Has("metadata")) return type > 0 || has_body;
  // A kubeconfig and many tools' settings have a type too.
  return (type > 0 && has_body) ||
         FindBuiltinSchema(document["apiVersion"].as_string(),
                           document["kind"].as_string()) != nullptr;
}

bool IsOfGroup(const Value& object, absl::string_view group) {
  return GroupVersion::Parse(object["apiVersion"].as_string()).group == group;
}

}  // namespace

bool IsFromDump(const Value& object) {
  constexpr absl::string_view kFields[] = {"uid", "resourceVersion",
                                           "generation", "creationTimestamp",
                                           "deletionTimestamp"};
  return std::any_of(std::begin(kFields), std::end(kFields),
                     [&](absl::string_view field) {
                       const Value& value = object["metadata"][field];
                       return !value.empty() || value.as_int() > 0;
                     });
}

bool IsDefinition(const Value& object) {
  return object["kind"] == "CustomResourceDefinition" &&
         IsOfGroup(object, "apiextensions.k8s.io");
}

bool IsWebhookConfiguration(const Value& object) {
  return absl::EndsWith(object["kind"].as_string(), "WebhookConfiguration") &&
         IsOfGroup(object, "admissionregistration.k8s.io");
}

Value WithClientConfigs(const Value& object,
                        absl::FunctionRef<Value(const Value&)> edit) {
  constexpr absl::string_view kConversion[] = {"spec", "conversion", "webhook",
                                               "clientConfig"};
  if (IsDefinition(object) && object.At(kConversion).is_object()) {
    return object.WithPath(kConversion, edit(object.At(kConversion)));
  }
  if (!IsWebhookConfiguration(object)) return object;
  Value webhooks = object["webhooks"];
  for (size_t i = 0; i < webhooks.items().size(); ++i) {
    const Value webhook = webhooks.item(i);
    if (!webhook["clientConfig"].is_object()) continue;
    webhooks = webhooks.WithItem(
        i, webhook.With("clientConfig", edit(webhook["clientConfig"])));
  }
  return webhooks.empty() ? object : object.With("webhooks", webhooks);
}

bool HoldsObjects(absl::string_view text) {
  for (const YamlDocument& document : ParseEachYaml(text)) {
    if (LooksLikeObject(document.value)) return true;
    // A file past one of reckon's own limits may be sound, so it is not passed
    // over as something else.
    if (absl::StartsWith(document.error, "nested more than") ||
        absl::EndsWith(document.error, "excessive aliasing")) {
      return true;
    }
    // UTF-16 has a zero byte between these letters.
    if (!document.error.empty() &&
        absl::StrContains(
            absl::StrReplaceAll(text, {{absl::string_view("\0", 1), ""}}),
            "apiVersion")) {
      return true;
    }
  }
  return false;
}

std::string FaultOfObject(const Value& object) {
  if (!object.is_object()) {
    return absl::StrCat("found ", object.is_array() ? "a list" : "a bare value",
                        " where an object with apiVersion and kind should be");
  }
  for (const char* field : {"apiVersion", "kind"}) {
    if (object[field].as_string().empty()) {
      return absl::StrCat(field, " not set");
    }
  }
  // These choose where the request goes, so the server never sees them wrong.
  for (const char* field : {"name", "namespace"}) {
    const Value& value = object["metadata"][field];
    if (!value.is_null() && !value.is_string()) {
      // What is indented under it by mistake may be a Secret's data.
      if (value.is_object() || value.is_array()) {
        return absl::StrCat("metadata.", field, " reads as an ",
                            value.type_name(),
                            "; check its indentation, or put it in quotes");
      }
      return absl::StrCat("metadata.", field, " reads as the ",
                          value.type_name(), " ", ToJson(value).substr(0, 60),
                          "; put it in quotes");
    }
  }
  return "";
}

std::string Manifest::Place() const {
  return line == 0 ? file : absl::StrCat(file, ":", line);
}

std::vector<Manifest> ParseManifests(absl::string_view text,
                                     absl::string_view file) {
  // kubectl ends the last line, which a closing block of text then keeps. A
  // zero byte means UTF-16, where one more byte would be half a character.
  std::string ended;
  if (!absl::EndsWith(text, "\n") && !absl::StrContains(text, '\0')) {
    text = ended = absl::StrCat(text, "\n");
  }
  std::vector<Manifest> manifests;
  for (YamlDocument& document : ParseEachYaml(text)) {
    for (std::string& repeated : document.duplicate_keys)
      repeated = absl::StrCat(file, ":", absl::StripPrefix(repeated, "line "));
    Add({.file = std::string(file),
         .line = document.line,
         .object = std::move(document.value),
         .error = std::move(document.error),
         .repeated_keys = std::move(document.duplicate_keys)},
        document.item_lines, manifests);
  }
  return manifests;
}

}  // namespace reckon
