// Writes as much of gnostic's openapi.v2.Document as kubectl and Helm read.

#include <google/protobuf/unknown_field_set.h>

#include <string>

#include "absl/strings/match.h"
#include "engine/views/openapi.h"
#include "model/json.h"

namespace reckon {
namespace {

// Every field that is written is a string or a message.
class Message {
 public:
  void Add(int number, absl::string_view bytes) {
    fields_.AddLengthDelimited(number)->assign(bytes.data(), bytes.size());
  }
  void AddText(int number, const Value& text) {
    if (text.is_string()) Add(number, text.as_string());
  }
  void AddTexts(int number, const Value& texts) {
    for (const Value& text : texts.items()) AddText(number, text);
  }
  // An entry of what gnostic has in place of a map.
  void AddNamed(int number, absl::string_view name, absl::string_view value) {
    Message entry;
    entry.Add(1, name);
    entry.Add(2, value);
    Add(number, entry.Bytes());
  }

  std::string Bytes() const {
    std::string bytes;
    fields_.SerializeToString(&bytes);
    return bytes;
  }

 private:
  google::protobuf::UnknownFieldSet fields_;
};

// A message with one field.
std::string Wrapped(int number, absl::string_view bytes) {
  Message message;
  message.Add(number, bytes);
  return message.Bytes();
}

void AddExtensions(int number, const Value& node, Message& message) {
  for (const Member& member : node.members()) {
    if (!absl::StartsWith(member.key(), "x-")) continue;
    // An Any holds YAML, which JSON is.
    message.AddNamed(number, member.key(), Wrapped(2, ToJson(member.value)));
  }
}

std::string EncodeSchemas(const Value& schemas);

std::string EncodeSchema(const Value& schema) {
  Message message;
  message.AddText(1, schema["$ref"]);
  message.AddText(2, schema["format"]);
  message.AddText(4, schema["description"]);
  message.AddTexts(19, schema["required"]);
  if (const Value& values = schema["additionalProperties"];
      values.is_object()) {
    message.Add(21, Wrapped(1, EncodeSchema(values)));
  }
  if (schema.Has("type")) {
    message.Add(22, Wrapped(1, schema["type"].as_string()));
  }
  if (schema.Has("items")) {
    message.Add(23, Wrapped(1, EncodeSchema(schema["items"])));
  }
  if (schema.Has("properties")) {
    message.Add(25, EncodeSchemas(schema["properties"]));
  }
  AddExtensions(31, schema, message);
  return message.Bytes();
}

std::string EncodeSchemas(const Value& schemas) {
  Message message;
  for (const Member& schema : schemas.members()) {
    message.AddNamed(1, schema.key(), EncodeSchema(schema.value));
  }
  return message.Bytes();
}

std::string EncodeOperation(const Value& operation) {
  Message message;
  message.AddTexts(7, operation["consumes"]);
  for (const Value& parameter : operation["parameters"].items()) {
    if (parameter["in"] != "query") continue;
    Message query;
    query.AddText(2, parameter["in"]);
    query.AddText(4, parameter["name"]);
    query.AddText(6, parameter["type"]);
    // ParametersItem.parameter.non_body_parameter.query_parameter_sub_schema.
    message.Add(8, Wrapped(1, Wrapped(2, Wrapped(3, query.Bytes()))));
  }
  AddExtensions(13, operation, message);
  return message.Bytes();
}

}  // namespace

std::string OpenApiV2Protobuf(const Catalog& catalog) {
  const Value document = OpenApi(catalog, "/openapi/v2").value_or(nullptr);
  Message info;
  info.AddText(1, document["info"]["title"]);
  info.AddText(2, document["info"]["version"]);
  // Clients learn from PATCH whether the server validates fields.
  Message paths;
  for (const Member& path : document["paths"].members()) {
    if (const Value* patch = path.value.Find("patch")) {
      paths.AddNamed(2, path.key(), Wrapped(8, EncodeOperation(*patch)));
    }
  }
  Message message;
  message.AddText(1, document["swagger"]);
  message.Add(2, info.Bytes());
  message.Add(8, paths.Bytes());
  message.Add(9, EncodeSchemas(document["definitions"]));
  return message.Bytes();
}

}  // namespace reckon
