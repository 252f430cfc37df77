#include "server/api/protobuf_answer.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/time/civil_time.h"
#include "model/base/timestamp.h"
#include "model/builtin/table.h"
#include "model/json.h"

namespace reckon {
namespace {

using Type = Schema::Type;
using View = Format::View;

constexpr char kMetaVersion[] = "meta.k8s.io/v1";

// A stored time is in UTC and has whole seconds, unless it is a MicroTime.
// Every object has several, and ParseTimestamp takes longer than all the rest.
absl::Time StoredTime(absl::string_view text) {
  if (text.size() != sizeof "2025-01-01T00:00:00Z" - 1)
    return ParseTimestamp(text).value_or(absl::UnixEpoch());
  const auto at = [&](size_t place) {
    return (text[place] - '0') * 10 + text[place + 1] - '0';
  };
  return absl::FromUnixSeconds(absl::CivilSecond(at(0) * 100 + at(2), at(5),
                                                 at(8), at(11), at(14),
                                                 at(17)) -
                               absl::CivilSecond(1970));
}

class Writer {
 public:
  explicit Writer(std::string& out) : out_(out) {}

  // A field whose bytes are what `write` appends.
  template <typename Write>
  void Nested(int number, const Write& write) {
    Tag(number, kDelimited);
    out_ += '\0';
    const size_t start = out_.size();
    write();
    const size_t size = out_.size() - start;
    if (size < 0x80) {
      out_[start - 1] = static_cast<char>(size);
      return;
    }
    std::string varint;
    AppendVarint(size, varint);
    out_.replace(start - 1, 1, varint);
  }

  void Bytes(int number, absl::string_view bytes) {
    Tag(number, kDelimited);
    AppendVarint(bytes.size(), out_);
    out_.append(bytes.data(), bytes.size());
  }

  template <typename Write>
  void Envelope(absl::string_view api_version, absl::string_view kind,
                const Write& write) {
    out_.append("k8s\0", 4);
    Nested(1, [&] {
      Bytes(1, api_version);
      Bytes(2, kind);
    });
    Nested(2, write);
  }

  void Struct(const Value& object, const Schema& schema) {
    std::vector<Inlined> inlined;
    for (const Member& member : object.members()) {
      const Schema::Field* field = schema.FindField(member.key());
      // The number 0 is that of apiVersion and kind, which the envelope has.
      if (field == nullptr || member.value.is_null() ||
          field->proto_path.empty() || field->proto_path[0] == 0)
        continue;
      if (field->proto_path.size() == 1) {
        Field(field->proto_path[0], member.value, *field->schema);
      } else {
        inlined.push_back({field, &member.value});
      }
    }
    std::sort(inlined.begin(), inlined.end(),
              [](const Inlined& a, const Inlined& b) {
                return a.field->proto_path < b.field->proto_path;
              });
    Embedded(inlined, 0);
  }

  // All of it, or only its metadata.
  void Object(const Call& call, const Value& object) {
    if (call.format.view == View::kPlain)
      return Struct(object, *call.kind->schema);
    Nested(1, [&] { Struct(object["metadata"], ObjectMetaSchema()); });
  }

 private:
  enum WireType { kVarint = 0, kFixed64 = 1, kDelimited = 2 };

  // A field of a struct that JSON inlines, and Protobuf nests.
  struct Inlined {
    const Schema::Field* field;
    const Value* value;
  };

  static void AppendVarint(uint64_t number, std::string& out) {
    for (; number >= 0x80; number >>= 7)
      out += static_cast<char>(number | 0x80);
    out += static_cast<char>(number);
  }

  void Tag(int number, WireType type) {
    AppendVarint(number << 3 | type, out_);
  }

  void Integer(int number, int64_t value) {
    Tag(number, kVarint);
    AppendVarint(value, out_);
  }

  // `rest` is in order of path, and its paths agree up to `depth`.
  void Embedded(absl::Span<const Inlined> rest, size_t depth) {
    while (!rest.empty()) {
      const Schema::Field& first = *rest[0].field;
      const int number = first.proto_path[depth];
      size_t count = 1;
      while (count < rest.size() &&
             rest[count].field->proto_path[depth] == number)
        ++count;
      if (first.proto_path.size() == depth + 1) {
        Field(number, *rest[0].value, *first.schema);
      } else {
        Nested(number, [&] { Embedded(rest.first(count), depth + 1); });
      }
      rest.remove_prefix(count);
    }
  }

  void Field(int number, const Value& value, const Schema& schema) {
    if (schema.type == Type::kArray) {
      for (const Value& item : value.items())
        Single(number, item, *schema.items);
    } else if (schema.additional != nullptr) {
      for (const Member& member : value.members()) {
        Nested(number, [&] {
          Bytes(1, member.key());
          Single(2, member.value, *schema.additional);
        });
      }
    } else {
      Single(number, value, schema);
    }
  }

  void Single(int number, const Value& value, const Schema& schema) {
    if (!schema.name.empty() && !schema.format.empty())
      return Nested(number, [&] { SelfEncoded(value, schema); });
    switch (schema.type) {
      case Type::kBoolean:
        return Integer(number, value.as_bool());
      case Type::kInteger:
        return Integer(number, value.as_int());
      case Type::kNumber: {
        Tag(number, kFixed64);
        const auto bits = std::bit_cast<uint64_t>(value.as_double());
        for (int shift = 0; shift < 64; shift += 8)
          out_ += static_cast<char>(bits >> shift);
        return;
      }
      case Type::kString: {
        if (schema.format != "byte") return Bytes(number, value.as_string());
        std::string bytes;
        absl::Base64Unescape(value.as_string(), &bytes);
        return Bytes(number, bytes);
      }
      case Type::kArray:  // A map's value, which a message wraps.
        return Nested(number, [&] { Field(1, value, schema); });
      default:
        return Nested(number, [&] { Struct(value, schema); });
    }
  }

  void SelfEncoded(const Value& value, const Schema& schema) {
    if (value.is_null()) return;
    if (schema.type == Type::kString) {
      const timespec time = absl::ToTimespec(StoredTime(value.as_string()));
      Integer(1, time.tv_sec);
      Integer(2, time.tv_nsec);
    } else if (schema.type == Type::kIntOrString) {
      Integer(1, value.is_string());
      value.is_string() ? Bytes(3, value.as_string())
                        : Integer(2, value.as_int());
    } else if (schema.format == "quantity" && value.is_string()) {
      Bytes(1, value.as_string());
    } else {
      Nested(1, [&] { AppendJson(value, out_); });
    }
  }

  std::string& out_;
};

void AppendObject(const Call& call, const Value& object, Writer& writer) {
  const bool whole = call.format.view == View::kPlain;
  writer.Envelope(whole ? object["apiVersion"].as_string() : kMetaVersion,
                  whole ? object["kind"].as_string() : "PartialObjectMetadata",
                  [&] { writer.Object(call, object); });
}

const Schema& StatusSchema() {
  static const Schema& schema = *FindBuiltinSchema("v1", "Status");
  return schema;
}

}  // namespace

bool PrefersProtobuf(const HttpRequest& http, const Call& call) {
  const absl::string_view accept = http.Header("Accept");
  const absl::string_view first = accept.substr(0, accept.find(','));
  if (!absl::StartsWith(first, kProtobufType) || call.format.beta) return false;
  if (call.format.view == View::kPlain) {
    // The schemas in a CRD have unions, which are not written here.
    return first == kProtobufType && !call.kind->is_custom() &&
           call.kind->group != "apiextensions.k8s.io";
  }
  return call.format.view != View::kTable &&
         absl::StrContains(first, "as=PartialObjectMetadata");
}

std::optional<HttpResponse> EncodeProtobufAnswer(const Call& call,
                                                 const Response& answer) {
  const Value& body = answer.body;
  const bool is_list = call.request.verb == Verb::kList;
  if (!answer.ok() || (!is_list && body["kind"] != call.kind->kind))
    return std::nullopt;
  HttpResponse response = {.code = answer.code, .content_type = kProtobufType};
  AddWarnings(answer.warnings, response);
  Writer writer(response.body);
  if (!is_list) {
    AppendObject(call, body, writer);
    return response;
  }
  const bool whole = call.format.view == View::kPlain;
  writer.Envelope(
      whole ? body["apiVersion"].as_string() : kMetaVersion,
      whole ? body["kind"].as_string() : "PartialObjectMetadataList", [&] {
        writer.Nested(1, [&] {
          writer.Struct(body["metadata"],
                        *StatusSchema().MemberSchema("metadata"));
        });
        for (const Value& item : body["items"].items())
          writer.Nested(2, [&] { writer.Object(call, item); });
      });
  return response;
}

void AppendProtobufEvent(const Call& call, const WatchEvent& event,
                         std::string& out) {
  constexpr size_t kSizeBytes = 4;
  out.append(kSizeBytes, '\0');
  const size_t start = out.size();
  Writer writer(out);
  writer.Bytes(1, event.type_name());
  writer.Nested(2, [&] {
    writer.Nested(1, [&] {
      if (event.type != WatchEvent::Type::kError)
        return AppendObject(call, event.object, writer);
      writer.Envelope("v1", "Status",
                      [&] { writer.Struct(event.object, StatusSchema()); });
    });
  });
  const size_t size = out.size() - start;
  for (size_t index = 0; index < kSizeBytes; ++index)
    out[start - 1 - index] = static_cast<char>(size >> 8 * index);
}

}  // namespace reckon
