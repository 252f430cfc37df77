#include "engine/secrets/locations.h"

#include <re2/re2.h>

#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/secrets/event_index.h"
#include "model/diff/field_path.h"
#include "model/event.pb.h"
#include "model/json.h"

namespace reckon {
namespace {

using google::protobuf::Message;
using Field = google::protobuf::FieldDescriptor;
using Root = Location::Root;

// Patterns of pointers.
const LazyRE2 kIdentity = {
    "/apiVersion|/kind|/metadata/(name|namespace|uid|resourceVersion|"
    "generation|creationTimestamp|deletionTimestamp|deletionGracePeriodSeconds|"
    "ownerReferences/[^/]*/(apiVersion|kind|name|uid))",
    RE2::Latin1};
const LazyRE2 kHarmlessInSecret = {
    R"(/type|/immutable|.*/\$(patch|retainKeys/\d+)|/metadata/()"
    R"(generateName|selfLink|(labels|finalizers)/[^/]*|managedFields/.*|\$.*|)"
    R"(ownerReferences/[^/]*/(controller|blockOwnerDeletion)|)"
    R"(annotations/reckon~1unknown|)"
    R"(annotations/kubernetes\.io~1service-account\.[^/]*))",
    RE2::Latin1};
const LazyRE2 kAnnotation = {"/metadata/annotations/[^/]*", RE2::Latin1};
const LazyRE2 kNaming = {
    ".*/(labels|matchLabels|matchExpressions|selector|finalizers|managedFields|"
    "rules|scope)(/.*)?|.*/(apiVersion|kind|name|generateName|namespace|image|"
    "type|status|phase|reason|protocol|[a-zA-Z]*Policy)",
    RE2::Latin1};

// Other kinds refer to Secrets by kind too, but give them no metadata.
bool IsWholeObject(const Value& value) {
  return value["apiVersion"].is_string() && value["kind"].is_string() &&
         value["metadata"].is_object();
}

// Its keys were indented no deeper than itself, and so became its siblings.
bool HasFlattenedData(const Value& map) {
  return map.Has("stringData") || (map.Has("data") && map["data"].is_null());
}

bool LacksItsData(const Value& secret) {
  return (secret.Has("stringData") || secret.Has("data")) &&
         secret["stringData"].is_null() && secret["data"].is_null();
}

class Mapper {
 public:
  Mapper(absl::FunctionRef<Value(const Value&, const Location&)> map_scalar,
         absl::FunctionRef<Value(const Member&, const Location&)> map_name)
      : map_scalar_(map_scalar), map_name_(map_name) {}

  Value Map(const Value& value, const Location& location) const {
    if (value.is_null()) return value;
    if (value.is_array()) return MapItems(value, location);
    if (!value.is_object()) return map_scalar_(value, location);
    if (location.root != Root::kSecret && IsWholeObject(value)) {
      return MapMembers(value, Location::Of(value));
    }
    // A step names its Secret beside the patch.
    if (location.root == Root::kScenario && value.Has("jsonPatch") &&
        IsSecret(value["patch"].is_array() ? value["patch"].item(0)
                                           : value["patch"])) {
      return MapMembers(value.Without("jsonPatch"), location)
          .With("jsonPatch", Map(value["jsonPatch"], {Root::kSecret}));
    }
    if (location.root == Root::kSecret && HasFlattenedData(value) &&
        (location.pointer == "/metadata/labels" ||
         location.pointer == "/metadata/annotations")) {
      return MapMembers(value, {Root::kSecret, "/stringData"});
    }
    // With nothing under `stringData`, what it was to hold may be anywhere.
    const Value& labels = value["metadata"]["labels"];
    if (location.root == Root::kSecret && location.pointer.empty() &&
        labels.is_object() && value.Has("kind") && LacksItsData(value)) {
      return MapMembers(value.WithoutPath({"metadata", "labels"}), location)
          .WithPath({"metadata", "labels"},
                    MapMembers(labels, {Root::kSecret, "/stringData"}));
    }
    return MapMembers(value, location);
  }

 private:
  Value MapItems(const Value& list, const Location& location) const {
    const bool is_patch =
        location.root == Root::kSecret && location.pointer.empty();
    std::vector<Value> items;
    for (const Value& item : list.items()) {
      items.push_back(
          is_patch && item["path"].is_string()
              ? MapOperation(item)
              : Map(item, {location.root,
                           absl::StrCat(location.pointer, "/", items.size())}));
    }
    return Value::Array(std::move(items));
  }

  // Of a JSON patch to a Secret.
  Value MapOperation(const Value& operation) const {
    std::vector<Member> members;
    for (const Member& member : operation.members()) {
      const absl::string_view key = member.key();
      const Location location =
          key == "op" || key == "path" || key == "from"
              ? Location{Root::kObject, "/name"}
          : key == "value"
              ? Location{Root::kSecret, operation["path"].copy_string()}
              : Location{Root::kSecret, "/stringData" + PointerStep(key)};
      members.push_back({member.name, Map(member.value, location)});
    }
    return Value::Object(std::move(members));
  }

  Value MapMembers(const Value& object, const Location& location) const {
    std::vector<Member> members;
    for (const Member& member : object.members()) {
      const Location inner = {location.root,
                              location.pointer + PointerStep(member.key())};
      members.push_back({map_name_(member, inner), Map(member.value, inner)});
    }
    return Value::Object(std::move(members));
  }

  absl::FunctionRef<Value(const Value&, const Location&)> map_scalar_;
  absl::FunctionRef<Value(const Member&, const Location&)> map_name_;
};

// None for JSON, pointers, and what reckon itself chooses.
std::optional<TextRole> RoleOf(const Field& field) {
  const std::string& name = field.name();
  if (name == "json" || name == "body" || name == "patch" ||
      name == "scenario" || name == "pointer" || name == "actor" ||
      name == "process" || name == "kind") {
    return std::nullopt;
  }
  return name == "message" || name == "error" || name == "result" ||
                 name == "stack"
             ? TextRole::kMessage
         : name == "call" ? TextRole::kField
                          : TextRole::kName;
}

void VisitText(Message& message,
               absl::FunctionRef<void(std::string&, TextRole)> visit) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  std::vector<const Field*> fields;
  access.ListFields(message, &fields);
  for (const Field* field : fields) {
    const bool repeated = field->is_repeated();
    const int count = repeated ? access.FieldSize(message, field) : 1;
    for (int i = 0; i < count; ++i) {
      if (field->cpp_type() == Field::CPPTYPE_MESSAGE) {
        if (field->message_type() == proto::Key::descriptor() ||
            field->message_type() == proto::ClusterSetup::descriptor()) {
          continue;
        }
        VisitText(repeated ? *access.MutableRepeatedMessage(&message, field, i)
                           : *access.MutableMessage(&message, field),
                  visit);
      } else if (field->cpp_type() == Field::CPPTYPE_STRING && RoleOf(*field)) {
        std::string text = repeated
                               ? access.GetRepeatedString(message, field, i)
                               : access.GetString(message, field);
        visit(text, *RoleOf(*field));
        repeated ? access.SetRepeatedString(&message, field, i, std::move(text))
                 : access.SetString(&message, field, std::move(text));
      }
    }
  }
}

}  // namespace

bool IsSecret(const Value& object) {
  // Other API groups have a kind of that name.
  return absl::EqualsIgnoreCase(object["kind"].as_string(), "Secret") &&
         !absl::StrContains(object["apiVersion"].as_string(), '.');
}

bool ConcernsSecret(const proto::Event& event) {
  return event.key().resource() == kSecretsResource ||
         (absl::StrContains(event.ask().body(), R"("kind":"Secret")") &&
          IsSecret(ParseJson(event.ask().body()).value_or(nullptr)));
}

bool Location::IsSecretValue() const {
  return root == Root::kSecret && !RE2::FullMatch(pointer, *kIdentity) &&
         !RE2::FullMatch(pointer, *kHarmlessInSecret);
}

bool Location::IsAnnotation() const {
  return RE2::FullMatch(pointer, *kAnnotation);
}

bool Location::IsInData() const { return IsWithin(pointer, "/data"); }

std::optional<TextRole> Location::Role() const {
  if (root == Root::kScenario) {
    return absl::EndsWith(pointer, "/rule") ? TextRole::kField
                                            : TextRole::kName;
  }
  if (RE2::FullMatch(pointer, *kIdentity)) return std::nullopt;
  return !IsInData() && RE2::FullMatch(pointer, *kNaming) ? TextRole::kName
                                                          : TextRole::kField;
}

Value MapScalars(
    const Value& value, const Location& location,
    absl::FunctionRef<Value(const Value&, const Location&)> map_scalar,
    absl::FunctionRef<Value(const Member&, const Location&)> map_name) {
  return Mapper(map_scalar, map_name).Map(value, location);
}

void ForEachJson(proto::Event& event,
                 absl::FunctionRef<void(std::string&, const Location&)> visit) {
  const Root root = ConcernsSecret(event) ? Root::kSecret : Root::kObject;
  const auto visit_any = [&](std::string& json, const Location& location) {
    if (!json.empty()) visit(json, location);
  };
  if (event.has_run_start()) {
    visit_any(*event.mutable_run_start()->mutable_scenario(),
              {Root::kScenario});
  }
  if (event.has_write()) {
    for (proto::Edit& edit : *event.mutable_write()->mutable_edits()) {
      visit_any(*edit.mutable_json(), {root, edit.pointer()});
    }
  }
  if (!event.has_ask()) return;
  proto::Ask& ask = *event.mutable_ask();
  const bool holds_options = ask.verb() == proto::Ask::DELETE ||
                             ask.verb() == proto::Ask::DELETE_COLLECTION;
  visit_any(*ask.mutable_body(), {holds_options ? Root::kObject : root});
  for (proto::WebhookEffect& webhook : *ask.mutable_webhooks()) {
    visit_any(*webhook.mutable_patch(), {root});
  }
}

void ForEachText(proto::Event& event,
                 absl::FunctionRef<void(std::string&, TextRole)> visit) {
  VisitText(event, visit);
}

}  // namespace reckon
