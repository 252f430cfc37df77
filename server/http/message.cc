#include "server/http/message.h"

#include <boost/url/pct_string_view.hpp>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace reckon {
namespace {

using Halves = std::pair<absl::string_view, absl::string_view>;

std::optional<std::string> DecodeQueryPart(absl::string_view text) {
  return PercentDecode(absl::StrReplaceAll(text, {{"+", " "}}));
}

}  // namespace

std::string HostAndPort(absl::string_view host, int port) {
  return absl::StrContains(host, ':') ? absl::StrCat("[", host, "]:", port)
                                      : absl::StrCat(host, ":", port);
}

std::optional<std::string> PercentDecode(absl::string_view text) {
  const auto escaped =
      boost::urls::make_pct_string_view({text.data(), text.size()});
  if (!escaped) return std::nullopt;
  return escaped->decode();
}

// Boost.URL's own grammar would refuse what people type at curl and the real
// server takes, such as "labelSelector=rank>1".
absl::Status HttpRequest::SetTarget(absl::string_view target) {
  const auto malformed = [] {
    return absl::InvalidArgumentError("the URL has a malformed % escape");
  };
  const Halves halves = absl::StrSplit(target, absl::MaxSplits('?', 1));
  std::optional<std::string> decoded_path = PercentDecode(halves.first);
  if (!decoded_path) return malformed();
  path = *std::move(decoded_path);
  query.clear();
  for (absl::string_view parameter :
       absl::StrSplit(halves.second, '&', absl::SkipEmpty())) {
    const Halves parts = absl::StrSplit(parameter, absl::MaxSplits('=', 1));
    std::optional<std::string> name = DecodeQueryPart(parts.first);
    std::optional<std::string> value = DecodeQueryPart(parts.second);
    if (!name || !value) return malformed();
    query.emplace_back(*std::move(name), *std::move(value));
  }
  return absl::OkStatus();
}

absl::string_view HttpRequest::Header(absl::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (absl::EqualsIgnoreCase(key, name)) return value;
  }
  return "";
}

std::optional<absl::string_view> HttpRequest::Parameter(
    absl::string_view name) const {
  for (const auto& [key, value] : query) {
    if (key == name) return value;
  }
  return std::nullopt;
}

HttpResponse HttpResponse::Text(int code, absl::string_view text) {
  return {.code = code,
          .content_type = "text/plain; charset=utf-8",
          .body = std::string(text)};
}

}  // namespace reckon
