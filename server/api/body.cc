#include "server/api/body.h"

#include <re2/re2.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/decide/options.h"
#include "model/builtin/protobuf_body.h"
#include "model/json.h"
#include "model/yaml/yaml.h"
#include "server/api/format.h"
#include "server/api/json_complaint.h"

namespace reckon {
namespace {

constexpr char kGoMap[] = "value of type map[string]interface {}";
constexpr char kNoTypeMeta[] = "couldn't get version/kind; json parse error: ";

constexpr std::pair<absl::string_view, PatchType> kPatchTypes[] = {
    {"application/json-patch+json", PatchType::kJson},
    {"application/merge-patch+json", PatchType::kMerge},
    {"application/apply-patch+yaml", PatchType::kApply},
    {"application/strategic-merge-patch+json", PatchType::kStrategic},
};

bool Deletes(const Request& request) {
  return request.verb == Verb::kDelete ||
         request.verb == Verb::kDeleteCollection;
}

// Go's YAML library leaves out what it was reading, and counts the lines of a
// parser's errors, though not of a scanner's, from 0.
std::string YamlComplaint(absl::string_view error) {
  static const RE2 kError(R"(line (\d+): (.*?) while (parsing|scanning) .*)");
  int line = 0;
  std::string problem;
  std::string stage;
  if (!RE2::FullMatch(std::string(error), kError, &line, &problem, &stage)) {
    return absl::StrCat("yaml: ", error);
  }
  if (line == 1) return absl::StrCat("yaml: ", problem);
  return absl::StrCat("yaml: line ", stage == "parsing" ? line - 1 : line, ": ",
                      problem);
}

// These set the request's body, and give what is wrong with the text or "".

std::string ReadJson(absl::string_view text, Request& request,
                     const JsonOptions& options = {}) {
  JsonNotes notes;
  absl::StatusOr<Value> value = ParseJson(text, &notes, options);
  if (!value.ok()) {
    const std::string complaint = JsonSyntaxComplaint(text, notes.error_offset);
    return complaint.empty() ? std::string(value.status().message())
                             : complaint;
  }
  request.body = *std::move(value);
  for (const std::string& field : notes.duplicate_fields) {
    request.syntax_complaints.push_back(
        absl::StrCat("duplicate field ", ToJson(field)));
  }
  return "";
}

// Whether JSON text escapes half of a UTF-16 pair, which YAML does not allow.
bool HasSurrogate(absl::string_view text) {
  for (size_t at = text.find('\\'); at != text.npos;
       at = text.find('\\', at + 2)) {
    const absl::string_view escape = text.substr(at + 1, 3);
    if (absl::StartsWithIgnoreCase(escape, "ud") && escape.back() >= '8')
      return true;
  }
  return false;
}

std::string ReadYaml(absl::string_view text, Request& request) {
  // Most "YAML" is JSON from a Go client, which reads many times faster so.
  JsonNotes notes;
  if (absl::StatusOr<Value> json = ParseJson(text, &notes);
      json.ok() && notes.duplicate_fields.empty()) {
    if (HasSurrogate(text))
      return "yaml: found invalid Unicode character escape code";
    request.body = *std::move(json);
    return "";
  }
  absl::StatusOr<std::vector<YamlDocument>> documents = ParseYaml(text);
  if (!documents.ok()) return YamlComplaint(documents.status().message());
  if (documents->empty()) return "";
  YamlDocument& first = documents->front();
  request.body = first.value;
  request.syntax_complaints = std::move(first.duplicate_keys);
  // Warnings tell of each key; a refusal tells of all in one error.
  if (request.verb != Verb::kPatch &&
      request.options.field_validation == "Strict" &&
      !request.syntax_complaints.empty()) {
    request.syntax_complaints = {
        absl::StrCat("yaml: unmarshal errors:\n  ",
                     absl::StrJoin(request.syntax_complaints, "\n  "))};
  }
  return "";
}

std::string ReadProtobuf(absl::string_view bytes, Release release,
                         Request& request) {
  absl::StatusOr<Value> value = DecodeProtobufBody(bytes, release);
  if (!value.ok()) return std::string(value.status().message());
  request.body = *std::move(value);
  return "";
}

// The real decoder reads apiVersion and kind first.
std::string TypeMetaComplaint(const Value& body) {
  if (!body.is_object() && !body.is_null()) {
    return JsonTypeComplaint(
        body,
        R"(value of type struct { APIVersion string "json:\"apiVersion,omitempty\""; Kind string "json:\"kind,omitempty\"" })");
  }
  for (absl::string_view field : {"apiVersion", "kind"}) {
    if (body[field].is_string() || body[field].is_null()) continue;
    return JsonTypeComplaint(
        body[field], absl::StrCat("struct field .", field, " of type string"));
  }
  return "";
}

std::string ReadObject(absl::string_view type, absl::string_view text,
                       const Kind& kind, Request& request) {
  // Go reads a repeated key into the struct or map that the first one filled.
  const JsonOptions options{.merge_repeated_objects = !kind.is_custom()};
  std::string complaint = type == kJsonType ? ReadJson(text, request, options)
                          : type == kYamlType
                              ? ReadYaml(text, request)
                              : ReadProtobuf(text, kind.release, request);
  if (!complaint.empty() && type != kJsonType) return complaint;
  if (complaint.empty()) complaint = TypeMetaComplaint(request.body);
  if (!complaint.empty()) return absl::StrCat(kNoTypeMeta, complaint);
  if (request.body.is_null()) request.body = Value::Object();
  // The engine would refuse this too, but could not quote the text as it came.
  const bool whole =
      kind.is_custom() && request.subresource != "scale" && !Deletes(request);
  return whole && request.body["kind"].empty()
             ? absl::StrCat("Object 'Kind' is missing in '", text, "'")
             : "";
}

// The start of a body, as the real server quotes it.
std::string Summary(absl::string_view text) {
  constexpr size_t kShown = 30;
  if (text.empty()) return "<empty>";
  const absl::string_view start = text.substr(0, kShown);
  return absl::StrCat(
      text[0] == '{' ? std::string(start) : absl::BytesToHexString(start),
      text.size() > kShown ? " ..." : "");
}

ApiStatus UnknownFormat(const std::vector<absl::string_view>& accepted) {
  return {415, "UnsupportedMediaType",
          absl::StrCat("the body of the request was in an unknown format - "
                       "accepted media types include: ",
                       absl::StrJoin(accepted, ", "))};
}

ApiStatus DecodeObject(const HttpRequest& http, const Kind& kind,
                       Request& request) {
  if (Deletes(request) && http.body.empty()) return {};
  std::string type = MediaTypeOf(http.Header("Content-Type"));
  if (type.empty()) type = kJsonType;
  if (type != kJsonType && type != kYamlType && type != kProtobufType) {
    return UnknownFormat({kJsonType, kYamlType, kProtobufType});
  }
  const std::string complaint = ReadObject(type, http.body, kind, request);
  if (complaint.empty()) return {};
  if (Deletes(request))
    return UndecodableDeleteOptions(complaint, kind.release);
  const Subresource* subresource = kind.FindSubresource(request.subresource);
  return ApiStatus::BadRequest(
      absl::StrCat("the object provided is unrecognized (must be of type ",
                   subresource != nullptr ? subresource->kind : kind.kind,
                   "): ", complaint, " (", Summary(http.body), ")"));
}

ApiStatus DecodeApplyPatch(absl::string_view text, Release release,
                           Request& request) {
  const absl::string_view lead =
      release.Since(35) ? "error decoding patch: " : "error decoding YAML: ";
  if (const std::string complaint = ReadYaml(text, request);
      !complaint.empty()) {
    // Later releases first turn what is not JSON into JSON, for the audit log.
    return ApiStatus::BadRequest(
        release.Since(35) &&
                !absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "{")
            ? "error encoding patch: " + complaint
            : absl::StrCat(lead, "error converting YAML to JSON: ", complaint));
  }
  if (request.body.is_null()) request.body = Value::Object();
  if (!request.body.is_object()) {
    return ApiStatus::BadRequest(
        absl::StrCat(lead, "error unmarshaling JSON: while decoding JSON: ",
                     JsonTypeComplaint(request.body, kGoMap)));
  }
  return {};
}

ApiStatus DecodePatch(const HttpRequest& http, const Kind& kind,
                      Request& request) {
  const std::string type = MediaTypeOf(http.Header("Content-Type"));
  const auto* known =
      std::find_if(std::begin(kPatchTypes), std::end(kPatchTypes),
                   [&](const auto& entry) { return entry.first == type; });
  if (known == std::end(kPatchTypes)) {
    if (kind.is_custom()) {
      return UnknownFormat(
          {kPatchTypes[0].first, kPatchTypes[1].first, kPatchTypes[2].first});
    }
    return {415, "UnsupportedMediaType", "415: Unsupported Media Type",
            Value::Object()};
  }
  request.patch_type = known->second;
  if (request.patch_type == PatchType::kApply) {
    return DecodeApplyPatch(http.body, kind.release, request);
  }
  const std::string complaint = ReadJson(http.body, request);
  if (complaint.empty()) return {};
  if (kind.release.Since(35))
    return ApiStatus::BadRequest("invalid JSON patch");
  return ApiStatus::BadRequest(absl::StrCat(
      request.patch_type == PatchType::kStrategic ? ""
                                                  : "error decoding patch: ",
      complaint));
}

}  // namespace

ApiStatus DecodeBody(const HttpRequest& http, const Kind& kind,
                     Request& request) {
  if (http.body_too_large) {
    return ApiStatus::TooLarge(absl::StrCat("limit is ", kMaxBodyBytes));
  }
  if (http.method == "GET") return {};
  return request.verb == Verb::kPatch ? DecodePatch(http, kind, request)
                                      : DecodeObject(http, kind, request);
}

}  // namespace reckon
