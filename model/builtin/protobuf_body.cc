#include "model/builtin/protobuf_body.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "model/base/timestamp.h"
#include "model/base/utf8.h"
#include "model/builtin/round_trip.h"
#include "model/builtin/table.h"
#include "model/json.h"

namespace reckon {
namespace {

using google::protobuf::io::CodedInputStream;
using Type = Schema::Type;

enum WireType : uint32_t {
  kVarint = 0,
  kFixed64 = 1,
  kDelimited = 2,
  kFixed32 = 5,
};

// One field as it is on the wire. The default is an absent one, which reads as
// the zero of any type.
struct Entry {
  int number = 0;
  uint32_t wire_type = kDelimited;
  uint64_t integer = 0;
  absl::string_view bytes;
};
using Message = std::vector<Entry>;

// Of a repeated scalar or message, the last counts.
Entry Last(const Message& message, int number) {
  const auto found =
      std::find_if(message.rbegin(), message.rend(),
                   [&](const Entry& entry) { return entry.number == number; });
  return found == message.rend() ? Entry() : *found;
}

CodedInputStream StreamOf(absl::string_view bytes) {
  return CodedInputStream(reinterpret_cast<const uint8_t*>(bytes.data()),
                          static_cast<int>(bytes.size()));
}

bool ReadEntry(absl::string_view bytes, CodedInputStream& in, Entry& entry) {
  const uint32_t tag = in.ReadTag();
  entry.number = static_cast<int>(tag >> 3);
  entry.wire_type = tag & 7;
  if (entry.number == 0) return false;
  if (entry.wire_type == kVarint) return in.ReadVarint64(&entry.integer);
  if (entry.wire_type == kFixed64) return in.ReadLittleEndian64(&entry.integer);
  if (entry.wire_type == kFixed32) return in.Skip(4);
  int size = 0;
  if (entry.wire_type != kDelimited || !in.ReadVarintSizeAsInt(&size)) {
    return false;
  }
  entry.bytes = bytes.substr(in.CurrentPosition(), size);
  return in.Skip(size);
}

// Keeps the first error, and reads zeros after it.
class Reader {
 public:
  Message Open(const Entry& entry);
  absl::string_view Bytes(const Entry& entry) {
    return Expect(entry, kDelimited).bytes;
  }
  Value Struct(const Entry& entry, const Schema& schema);

  const absl::Status& status() const { return status_; }

 private:
  Entry Expect(const Entry& entry, WireType wire_type);
  Value Text(const Entry& entry) { return AsUtf8(Bytes(entry)); }
  uint64_t Varint(const Entry& entry) { return Expect(entry, kVarint).integer; }
  // Null if absent.
  Value Field(const Message& message, absl::Span<const int> path,
              const Schema& schema);
  Value List(const Message& message, int number, const Schema& items);
  Value Map(const Message& message, int number, const Schema& values);
  Value Single(const Entry& entry, const Schema& schema);
  Value SelfEncoded(const Message& message, const Schema& schema);
  Value Time(const Message& message, bool micro);
  void Fail(absl::string_view why) {
    status_.Update(absl::InvalidArgumentError(absl::StrCat("proto: ", why)));
  }

  int depth_ = 0;
  absl::Status status_;
};

Entry Reader::Expect(const Entry& entry, WireType wire_type) {
  if (entry.number != 0 && entry.wire_type != wire_type) {
    Fail(absl::StrCat("wrong wireType = ", entry.wire_type, " for field ",
                      entry.number));
  }
  return status_.ok() ? entry : Entry();
}

Message Reader::Open(const Entry& entry) {
  const absl::string_view bytes = Bytes(entry);
  CodedInputStream in = StreamOf(bytes);
  Message message;
  while (in.CurrentPosition() < std::ssize(bytes)) {
    if (!ReadEntry(bytes, in, message.emplace_back())) {
      Fail("a field is malformed or cut short");
      return {};
    }
  }
  return message;
}

Value Reader::Struct(const Entry& entry, const Schema& schema) {
  // A struct and the list or map around it are two levels of JSON.
  if (++depth_ > kMaxNesting / 2) Fail("messages nest too deeply");
  const Message message = Open(entry);
  std::vector<Member> members;
  for (const Schema::Field& field : schema.fields) {
    if (field.proto_path.empty() || message.empty()) continue;
    Value value = Field(message, field.proto_path, *field.schema);
    if (!value.is_null()) members.push_back({field.name, std::move(value)});
  }
  --depth_;
  return Value::Object(std::move(members));
}

Value Reader::Field(const Message& message, absl::Span<const int> path,
                    const Schema& schema) {
  const Entry last = Last(message, path[0]);
  if (last.number == 0) return nullptr;
  if (path.size() > 1) return Field(Open(last), path.subspan(1), schema);
  if (schema.type == Type::kArray) return List(message, path[0], *schema.items);
  if (schema.additional != nullptr) {
    return Map(message, path[0], *schema.additional);
  }
  return Single(last, schema);
}

Value Reader::List(const Message& message, int number, const Schema& items) {
  std::vector<Value> list;
  for (const Entry& entry : message) {
    if (entry.number != number) continue;
    if (items.type != Type::kInteger || entry.wire_type != kDelimited) {
      list.push_back(Single(entry, items));
      continue;
    }
    CodedInputStream packed = StreamOf(entry.bytes);
    while (status_.ok() && packed.CurrentPosition() < std::ssize(entry.bytes)) {
      Entry item = {number, kVarint};
      if (!packed.ReadVarint64(&item.integer)) Fail("a number is cut short");
      list.push_back(Single(item, items));
    }
  }
  return Value::Array(std::move(list));
}

Value Reader::Map(const Message& message, int number, const Schema& values) {
  std::vector<Member> members;
  for (const Entry& entry : message) {
    if (entry.number != number) continue;
    const Message pair = Open(entry);
    members.push_back({Text(Last(pair, 1)), Single(Last(pair, 2), values)});
  }
  return Value::Object(std::move(members));
}

Value Reader::Single(const Entry& entry, const Schema& schema) {
  if (!schema.name.empty() && !schema.format.empty()) {
    return SelfEncoded(Open(entry), schema);
  }
  switch (schema.type) {
    case Type::kBoolean:
      return Varint(entry) != 0;
    case Type::kInteger:
      if (schema.format == "int32") return static_cast<int32_t>(Varint(entry));
      return static_cast<int64_t>(Varint(entry));
    case Type::kNumber: {
      const auto number =
          std::bit_cast<double>(Expect(entry, kFixed64).integer);
      if (!std::isfinite(number)) Fail("a number is not finite");
      return number;
    }
    case Type::kString:
      if (schema.format == "byte") return absl::Base64Escape(Bytes(entry));
      return Text(entry);
    case Type::kArray:  // A map's value, which a message wraps.
      return List(Open(entry), 1, *schema.items);
    default:
      return Struct(entry, schema);
  }
}

Value Reader::SelfEncoded(const Message& message, const Schema& schema) {
  const Entry first = Last(message, 1);
  const Entry second = Last(message, 2);
  if (schema.type == Type::kString) {
    return Time(message, schema.format == "micro-time");
  }
  if (schema.type == Type::kIntOrString) {
    if (Varint(first) == 1) return Text(Last(message, 3));
    return static_cast<int32_t>(Varint(second));
  }
  if (schema.format == "schema-or-bool") {
    if (second.number != 0) return Struct(second, *schema.items);
    return Varint(first) != 0;
  }
  if (schema.items != nullptr && second.number != 0) {
    return List(message, 2,
                schema.format == "schema-or-array"
                    ? *schema.items
                    : *schema.items->MemberSchema("required")->items);
  }
  if (first.number == 0) return nullptr;
  if (schema.items != nullptr) return Struct(first, *schema.items);
  if (schema.format == "quantity") return Bytes(first);
  if (Bytes(first).empty()) return nullptr;
  const absl::StatusOr<Value> raw = ParseJson(
      first.bytes, nullptr, {.max_nesting = kMaxNesting - 2 * depth_});
  if (!raw.ok()) Fail(absl::StrCat("embedded JSON: ", raw.status().message()));
  return raw.value_or(nullptr);
}

Value Reader::Time(const Message& message, bool micro) {
  if (message.empty()) return nullptr;
  const absl::Time time =
      absl::FromUnixSeconds(static_cast<int64_t>(Varint(Last(message, 1))));
  if (!micro) return FormatTimestamp(time);
  return FormatMicroTimestamp(
      time + absl::Nanoseconds(static_cast<int32_t>(Varint(Last(message, 2)))));
}

}  // namespace

absl::StatusOr<Value> DecodeProtobufBody(absl::string_view body,
                                         Release release) {
  if (!absl::ConsumePrefix(&body, absl::string_view("k8s\0", 4))) {
    return absl::InvalidArgumentError(
        "provided data does not appear to be a protobuf message, expected "
        "prefix [107 56 115 0]");
  }
  Reader reader;
  const Message envelope = reader.Open({.bytes = body});
  const Message type = reader.Open(Last(envelope, 1));
  const absl::string_view api_version = reader.Bytes(Last(type, 1));
  const absl::string_view kind = reader.Bytes(Last(type, 2));
  if (!reader.status().ok()) return reader.status();
  const Schema* schema = FindBuiltinSchema(api_version, kind, release);
  if (schema == nullptr) {
    return absl::InvalidArgumentError(
        absl::StrCat("no kind ", ToJson(kind), " is registered for version ",
                     ToJson(api_version)));
  }
  const Value object = reader.Struct(Last(envelope, 2), *schema);
  if (!reader.status().ok()) return reader.status();
  // Go sends the zero of every field that is not a pointer.
  return RoundTrip(
      object.With("apiVersion", AsUtf8(api_version)).With("kind", kind),
      *schema, nullptr, nullptr);
}

}  // namespace reckon
