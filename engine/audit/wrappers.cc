#include "engine/audit/wrappers.h"

#include <zlib.h>

#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/audit/cloud_logging.h"
#include "engine/audit/json_splitter.h"
#include "model/base/check.h"
#include "model/json.h"

namespace reckon {
namespace {

using Visit = absl::FunctionRef<absl::Status(const Value&)>;

// A Lambda event holds a batch, which holds messages.
constexpr int kMostLayers = 4;

// A subscription's batch, as Kinesis and Lambda carry it: gzip in base64.
absl::StatusOr<std::string> Unpacked(absl::string_view base64) {
  std::string packed;
  z_stream stream = {};
  if (!absl::Base64Unescape(base64, &packed) ||
      inflateInit2(&stream, MAX_WBITS + 16) != Z_OK)
    return absl::InvalidArgumentError("its data is not base64");
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  std::string text;
  int code = Z_OK;
  while (code == Z_OK && text.size() < kMaxEntryBytes) {
    char piece[16 << 10];
    stream.next_out = reinterpret_cast<Bytef*>(piece);
    stream.avail_out = sizeof piece;
    code = inflate(&stream, Z_NO_FLUSH);
    text.append(piece, sizeof piece - stream.avail_out);
  }
  inflateEnd(&stream);
  if (code == Z_STREAM_END) return text;
  return absl::InvalidArgumentError(
      code == Z_OK ? absl::StrCat("its data unpacks to more than ",
                                  kMaxEntryBytes >> 20, " MiB")
                   : "its data is not gzip");
}

// A log group of EKS also has the plain logs of the control plane.
bool IsOfOtherStream(const Value& entry) {
  const Value& stream =
      entry.Has("logStream") ? entry["logStream"] : entry["logStreamName"];
  return stream.is_string() &&
         !absl::StrContains(stream.as_string(), "audit") &&
         !absl::StartsWith(entry["message"].as_string(), "{") &&
         !entry.Has("logEvents");
}

absl::Status Unwrap(const Value& entry, int layers, Visit visit);

absl::Status UnwrapText(absl::string_view text, int layers, Visit visit) {
  JsonNotes notes;
  const absl::StatusOr<Value> entry = ParseJson(text, &notes);
  if (entry.ok()) return Unwrap(*entry, layers, visit);
  return absl::InvalidArgumentError(
      absl::StrCat(layers == 0 ? "it" : "its message",
                   " is not valid JSON at byte ", notes.error_offset + 1));
}

absl::Status Unwrap(const Value& entry, int layers, Visit visit) {
  if (entry["responseStatus"]["code"].is_double())
    return visit(WithIntegers(entry));
  if (entry.Has("verb") || ++layers > kMostLayers) return visit(entry);
  if (entry.Has("protoPayload")) {
    const Value event = AuditEventOfLogEntry(entry);
    return event.is_null() ? absl::OkStatus() : visit(event);
  }
  if (IsOfOtherStream(entry)) return absl::OkStatus();
  if (entry.Has("logEvents")) {
    absl::Status first_fault;
    for (const Value& each : entry["logEvents"].items())
      first_fault.Update(
          Unwrap(each.With("logStream", entry["logStream"]), layers, visit));
    return first_fault;
  }
  for (const Value& data :
       {entry["awslogs"]["data"], entry["kinesis"]["data"], entry["Data"]}) {
    if (!data.is_string()) continue;
    RECKON_ASSIGN_OR_RETURN(const std::string batch,
                            Unpacked(data.as_string()));
    return UnwrapText(batch, layers, visit);
  }
  // A query's result has an entry for each of its fields.
  if (entry.Has("field") && entry["field"] != "@message")
    return absl::OkStatus();
  for (const char* key :
       {"message", "@message", "value", "jsonPayload", "textPayload"}) {
    const Value& inner = entry[key];
    if (absl::StartsWith(inner.as_string(), "CWL CONTROL MESSAGE"))
      return absl::OkStatus();
    if (inner.is_string()) return UnwrapText(inner.as_string(), layers, visit);
    if (inner.is_object()) return Unwrap(inner, layers, visit);
  }
  return visit(entry);
}

}  // namespace

absl::Status ForEachAuditEvent(absl::string_view entry, Visit visit) {
  return UnwrapText(entry, 0, visit);
}

}  // namespace reckon
