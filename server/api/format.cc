#include "server/api/format.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "model/json.h"
#include "model/yaml/yaml.h"
#include "server/api/route.h"

namespace reckon {
namespace {

using View = Format::View;

// Clients limit the size of a header, so the real server limits warnings.
constexpr size_t kMaxWarningBytes = 4096;
constexpr size_t kShortWarningBytes = 256;

struct NamedView {
  absl::string_view kind;
  absl::string_view group;
  absl::string_view version;
  View view;
};
constexpr NamedView kViews[] = {
    {"", "", "", View::kPlain},
    {"Table", "meta.k8s.io", "v1", View::kTable},
    {"PartialObjectMetadata", "meta.k8s.io", "v1", View::kMetadata},
    {"PartialObjectMetadataList", "meta.k8s.io", "v1", View::kMetadataList},
    {"APIGroupDiscoveryList", "apidiscovery.k8s.io", "v2", View::kDiscovery},
};

absl::string_view ParameterOf(absl::string_view range, absl::string_view name) {
  for (absl::string_view part : absl::StrSplit(range, ';')) {
    const std::pair<absl::string_view, absl::string_view> halves =
        absl::StrSplit(absl::StripAsciiWhitespace(part), '=');
    if (halves.first == name) return halves.second;
  }
  return "";
}

bool IsBeta(absl::string_view range) {
  return ParameterOf(range, "g") == "meta.k8s.io" &&
         ParameterOf(range, "v") == "v1beta1";
}

std::optional<View> ViewOf(absl::string_view range) {
  for (const NamedView& named : kViews) {
    if (named.kind == ParameterOf(range, "as") &&
        named.group == ParameterOf(range, "g") &&
        (named.version == ParameterOf(range, "v") || IsBeta(range))) {
      return named.view;
    }
  }
  return std::nullopt;
}

// The real server indents for the clients that people read by eye.
bool WantsIndentation(const HttpRequest& http) {
  const absl::string_view agent = http.Header("User-Agent");
  return FlagParameter(http, "pretty")
      .value_or(absl::StartsWith(agent, "curl") ||
                absl::StartsWith(agent, "Wget") ||
                absl::StartsWith(agent, "Mozilla"));
}

}  // namespace

std::string MediaTypeOf(absl::string_view content_type) {
  return absl::AsciiStrToLower(absl::StripAsciiWhitespace(
      content_type.substr(0, content_type.find(';'))));
}

ApiStatusOr<Format> Negotiate(const HttpRequest& http,
                              absl::Span<const View> views) {
  absl::string_view accept = http.Header("Accept");
  if (accept.empty()) accept = kJsonType;
  const Format::Text json = WantsIndentation(http) ? Format::Text::kIndentedJson
                                                   : Format::Text::kJson;
  std::optional<Format> best;
  // Of two with one quality, a named type beats a wildcard.
  std::pair<double, bool> best_rank;
  for (absl::string_view range : absl::StrSplit(accept, ',')) {
    const std::string type = MediaTypeOf(range);
    const bool named = type == kJsonType || type == kYamlType;
    if (!named && type != "*/*" && type != "application/*") continue;
    const std::optional<View> view = ViewOf(range);
    if (!view || (*view != View::kPlain &&
                  std::count(views.begin(), views.end(), *view) == 0)) {
      continue;
    }
    double quality = 1;
    if (!absl::SimpleAtod(ParameterOf(range, "q"), &quality)) quality = 1;
    if (best && std::pair(quality, named) <= best_rank) continue;
    best = {*view, type == kYamlType ? Format::Text::kYaml : json,
            IsBeta(range)};
    best_rank = {quality, named};
  }
  if (best) return *best;
  return ApiStatus(406, "NotAcceptable",
                   absl::StrCat("only the following media types are accepted: ",
                                kJsonType, ", ", kYamlType));
}

HttpResponse EncodeValue(int code, const Value& value, Format format) {
  if (format.text == Format::Text::kYaml) {
    return {.code = code, .content_type = kYamlType, .body = ToYaml(value)};
  }
  HttpResponse response{.code = code, .content_type = kJsonType};
  response.body = format.text == Format::Text::kJson ? ToJson(value)
                                                     : ToIndentedJson(value);
  response.body += '\n';
  return response;
}

HttpResponse EncodeRefusal(const ApiStatus& refusal, Format format) {
  HttpResponse response = EncodeValue(refusal.code(), refusal.value(), format);
  if (const int64_t seconds = refusal.details()["retryAfterSeconds"].as_int()) {
    response.headers.emplace_back("Retry-After", absl::StrCat(seconds));
  }
  return response;
}

void AddWarnings(const std::vector<std::string>& warnings,
                 HttpResponse& response) {
  size_t total = 0;
  for (const std::string& warning : warnings) total += warning.size();
  const size_t longest =
      total > kMaxWarningBytes ? kShortWarningBytes : kMaxWarningBytes;
  size_t sent = 0;
  for (absl::string_view warning : warnings) {
    if (sent >= kMaxWarningBytes) break;
    size_t size = std::min(warning.size(), longest);
    // Never inside a character.
    while (size < warning.size() && (warning[size] & 0xC0) == 0x80) ++size;
    std::pair<std::string, std::string> header(
        "Warning",
        absl::StrCat("299 - \"",
                     absl::StrReplaceAll(warning.substr(0, size),
                                         {{"\\", "\\\\"}, {"\"", "\\\""}}),
                     "\""));
    HttpFields& headers = response.headers;
    if (size == 0 || std::count(headers.begin(), headers.end(), header) > 0) {
      continue;
    }
    headers.push_back(std::move(header));
    sent += size;
  }
}

}  // namespace reckon
