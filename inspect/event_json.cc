#include "inspect/event_json.h"

#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "model/base/enum_table.h"
#include "model/base/timestamp.h"
#include "model/diff/delta.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

using google::protobuf::Message;
using Field = google::protobuf::FieldDescriptor;

enum class Form { kReadable, kCanonical };

Value MessageAsJson(const Message& message, Form form);

Value BytesAsJson(const Field& field, const std::string& bytes) {
  const std::string& name = field.name();
  if (name != "json" && name != "body" && name != "patch" &&
      name != "scenario") {
    return bytes;
  }
  return ParseJson(bytes, nullptr, {.max_nesting = kMaxStoredNesting})
      .value_or(bytes);
}

// Most readers of JSON would round a seed.
Value UnsignedAsJson(uint64_t number) {
  return number >> 53 == 0 ? Value(number) : Value(absl::StrCat(number));
}

// `index` counts only in a repeated field.
Value FieldAsJson(const Message& message, const Field* field, int index,
                  Form form) {
  const bool readable = form == Form::kReadable;
  const google::protobuf::Reflection& fields = *message.GetReflection();
#define RECKON_GET(Type)                                                  \
  (field->is_repeated() ? fields.GetRepeated##Type(message, field, index) \
                        : fields.Get##Type(message, field))
  switch (field->cpp_type()) {
    case Field::CPPTYPE_MESSAGE:
      return MessageAsJson(RECKON_GET(Message), form);
    case Field::CPPTYPE_STRING:
      return readable ? BytesAsJson(*field, RECKON_GET(String))
                      : absl::Base64Escape(RECKON_GET(String));
    case Field::CPPTYPE_ENUM:
      return readable ? Value(RECKON_GET(Enum)->name())
                      : Value(RECKON_GET(EnumValue));
    case Field::CPPTYPE_BOOL:
      return RECKON_GET(Bool);
    case Field::CPPTYPE_INT32:
      return RECKON_GET(Int32);
    case Field::CPPTYPE_UINT32:
      return RECKON_GET(UInt32);
    case Field::CPPTYPE_INT64:
      return RECKON_GET(Int64);
    case Field::CPPTYPE_UINT64:
      return UnsignedAsJson(RECKON_GET(UInt64));
    case Field::CPPTYPE_FLOAT:
      return RECKON_GET(Float);
    case Field::CPPTYPE_DOUBLE:
      return RECKON_GET(Double);
  }
#undef RECKON_GET
  return nullptr;
}

Value NameOf(const Field& field, Form form) {
  if (form == Form::kCanonical) return absl::StrCat(field.number());
  return field.name() == "namespace_name" ? "namespace" : field.json_name();
}

// An enum's first value and the empty pointer mean something to a reader.
bool ShowsWhenEmpty(const Field& field, Form form) {
  return form == Form::kReadable &&
         (field.enum_type() != nullptr || field.name() == "pointer");
}

Value MessageAsJson(const Message& message, Form form) {
  const google::protobuf::Reflection& fields = *message.GetReflection();
  std::vector<Member> members;
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const Field* field = message.GetDescriptor()->field(i);

    if (field->is_repeated()) {
      std::vector<Value> items;
      for (int item = 0; item < fields.FieldSize(message, field); ++item) {
        items.push_back(FieldAsJson(message, field, item, form));
      }
      if (items.empty()) continue;
      members.push_back({NameOf(*field, form), Value::Array(items)});
    } else if (fields.HasField(message, field) ||
               ShowsWhenEmpty(*field, form)) {
      members.push_back(
          {NameOf(*field, form), FieldAsJson(message, field, 0, form)});
    }
  }
  return Value::Object(std::move(members));
}

}  // namespace

Value CanonicalEvent(const proto::Event& event) {
  return MessageAsJson(event, Form::kCanonical);
}

Value EventAsJson(const proto::Event& event, const Change* change) {
  const Field* outcome =
      proto::Event::descriptor()->FindFieldByNumber(event.outcome_case());
  Value json =
      MessageAsJson(event, Form::kReadable)
          .Without("timeMicros")
          .With("time",
                FormatMicroTimestamp(absl::FromUnixMicros(event.time_micros())))
          .With("type", outcome != nullptr ? outcome->json_name() : "unknown");
  if (event.ask().verb() != proto::Ask::PATCH) {
    json = json.WithoutPath({"ask", "patchType"});
  }
  if (change == nullptr) return json;
  static constexpr auto kChanges =
      MakeEnumTable<Change::Type>({{Change::Type::kAdded, "ADDED"},
                                   {Change::Type::kModified, "MODIFIED"},
                                   {Change::Type::kDeleted, "DELETED"}});
  if (change->resource_version != 0)
    json = json.With("resourceVersion", change->resource_version);
  return json.With("change", kChanges[change->type]);
}

}  // namespace reckon
