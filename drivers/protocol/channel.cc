#include "drivers/protocol/channel.h"

#include <istream>
#include <ostream>
#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/json.h"

namespace reckon {

void Channel::Send(const Value& message) {
  const absl::string_view body = raw_bodies_ ? message["body"].as_string() : "";
  std::string text =
      ToJson(body.empty() ? message
                          : message.Without("body").With("bytes", body.size()));
  absl::StrAppend(&text, "\n", body);
  out_ << text << std::flush;
}

absl::StatusOr<Value> Channel::Receive() {
  constexpr size_t kQuotedBytes = 200;
  std::string line;
  if (!std::getline(in_, line)) {
    return absl::UnavailableError("the driver has closed its end");
  }
  absl::StatusOr<Value> message = ParseJson(line);
  if (message.ok() && message->is_object()) return message;
  return absl::InvalidArgumentError(
      absl::StrCat("the driver sent a line that is not a JSON object: ",
                   ToJson(line.substr(0, kQuotedBytes))));
}

absl::StatusOr<HttpRequest> RequestFromMessage(const Value& message) {
  HttpRequest http;
  if (!message["method"].empty()) http.method = message["method"].copy_string();
  RECKON_RETURN_IF_ERROR(http.SetTarget(message["url"].as_string()));
  for (const auto& [name, values] : message["headers"].members()) {
    for (const Value& value :
         values.is_array() ? values.items() : absl::MakeConstSpan(&values, 1)) {
      http.headers.emplace_back(name.copy_string(), value.copy_string());
    }
  }
  http.body = message["body"].copy_string();
  if (!message["body64"].empty() &&
      !absl::Base64Unescape(message["body64"].as_string(), &http.body)) {
    return absl::InvalidArgumentError("a request's body64 is not Base64");
  }
  http.body_too_large = http.body.size() > kMaxBodyBytes;
  if (http.body_too_large) http.body.clear();
  return http;
}

Value MessageFromResponse(const HttpResponse& response) {
  Value headers =
      Value().With("Content-Type",
                   Value::Strings(absl::MakeSpan(&response.content_type, 1)));
  for (const auto& [name, value] : response.headers) {
    headers = headers.With(name, headers[name].WithAppended(value));
  }
  return Value::Object({{"status", response.code},
                        {"headers", headers},
                        {"body", response.body}});
}

}  // namespace reckon
