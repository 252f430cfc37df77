#include "model/meta/webhook_config.h"

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "model/meta/names.h"
#include "model/meta/type_name.h"
#include "re2/re2.h"

namespace reckon {
namespace {

void ValidateUrl(const std::string& url, const FieldPath& path,
                 FieldErrors& errors) {
  // RFC 3986, appendix B, which fits any text.
  static const LazyRE2 parts = {
      R"((?s)(?:([^:/?#]+):)?(?://(?:([^/?#]*)@)?([^/?#]*))?[^?#]*)"
      R"((?:\?([^#]*))?(?:#(.*))?)"};
  std::string scheme;
  std::string user;
  std::string host;
  std::string query;
  std::string fragment;
  RE2::FullMatch(url, *parts, &scheme, &user, &host, &query, &fragment);
  absl::AsciiStrToLower(&scheme);
  const std::string form = "; desired format: https://host[/path]";
  const auto refuse_if = [&](bool wrong, const std::string& part,
                             absl::string_view why) {
    if (wrong) errors.push_back(FieldError::Invalid(path, part, why));
  };
  refuse_if(scheme != "https", scheme,
            "'https' is the only allowed URL scheme" + form);
  refuse_if(host.empty(), host, "host must be specified" + form);
  refuse_if(!user.empty(), user,
            "user information is not permitted in the URL");
  refuse_if(!fragment.empty(), fragment,
            "fragments are not permitted in the URL");
  refuse_if(!query.empty(), query,
            "query parameters are not permitted in the URL");
}

void ValidateServicePath(absl::string_view text, const FieldPath& path,
                         FieldErrors& errors) {
  if (text.empty() || text == "/") return;
  if (text.front() != '/') {
    errors.push_back(FieldError::Invalid(path, text, "must start with a '/'"));
  }
  int index = 0;
  for (const absl::string_view step :
       absl::StrSplit(absl::StripSuffix(text.substr(1), "/"), '/')) {
    const std::string segment = absl::StrCat("segment[", index++, "]");
    if (step.empty()) {
      errors.push_back(
          FieldError::Invalid(path, text, segment + " may not be empty"));
      continue;
    }
    for (const std::string& complaint : CheckDnsSubdomain(step)) {
      errors.push_back(FieldError::Invalid(
          path, text, absl::StrCat(segment, ": ", complaint)));
    }
  }
}

void ValidateService(const Value& service, const FieldPath& path,
                     FieldErrors& errors) {
  // The API server has these two the wrong way round.
  if (service["namespace"].empty()) {
    errors.push_back(FieldError::Required(path.Child("name")));
  }
  if (service["name"].empty()) {
    errors.push_back(FieldError::Required(path.Child("namespace")));
  }
  if (const int64_t port = service["port"].as_int(); port < 1 || port > 65535) {
    errors.push_back(FieldError::Invalid(
        path.Child("port"), port,
        "port is not valid: must be between 1 and 65535, inclusive"));
  }
  ValidateServicePath(service["path"].as_string(), path.Child("path"), errors);
}

bool IsStrict(const Value& review) {
  return absl::EndsWith(review["apiVersion"].as_string(), "/v1");
}

}  // namespace

void ValidateClientConfig(const Value& config, const FieldPath& path,
                          FieldErrors& errors) {
  if (config.Has("url") == config.Has("service")) {
    errors.push_back(FieldError::Required(
        path, "exactly one of url or service is required"));
  } else if (config.Has("url")) {
    ValidateUrl(config["url"].copy_string(), path.Child("url"), errors);
  } else {
    ValidateService(config["service"], path.Child("service"), errors);
  }
}

absl::string_view ReviewVersionOf(const Value& versions) {
  for (const Value& each : versions.items()) {
    const absl::string_view version = each.as_string();
    if (version == "v1" || version == "v1beta1") return version;
  }
  return "";
}

absl::Status CheckReviewType(const Value& review, const Value& answer) {
  if (!IsStrict(review) || DescribeType(answer) == DescribeType(review)) {
    return absl::OkStatus();
  }
  return absl::UnknownError(absl::StrCat("expected webhook response of ",
                                         DescribeType(review), ", got ",
                                         DescribeType(answer)));
}

absl::Status CheckReviewUid(const Value& review, const Value& answer) {
  const absl::string_view sent = review["request"]["uid"].as_string();
  const absl::string_view echoed = answer["response"]["uid"].as_string();
  if (!IsStrict(review) || sent == echoed) return absl::OkStatus();
  return absl::UnknownError(absl::StrCat("expected response.uid=", Quoted(sent),
                                         ", got ", Quoted(echoed)));
}

}  // namespace reckon
