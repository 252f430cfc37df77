#include "sim/run/unserved_webhooks.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "sim/client/seed.h"

namespace reckon::sim {
namespace {

bool IsOfScheme(const Value& client_config) {
  return client_config["service"]["namespace"] == kSchemeNamespace;
}

Value RelabellingReview(const Value& review) {
  const Value& request = review["request"];
  std::vector<Value> objects;
  for (const Value& object : request["objects"].items()) {
    objects.push_back(object.With("apiVersion", request["desiredAPIVersion"]));
  }
  return review.Without("request").With(
      "response",
      Value::Object({{"uid", request["uid"]},
                     {"convertedObjects", Value::Array(std::move(objects))},
                     {"result", Value().With("status", "Success")}}));
}

}  // namespace

bool IsConvertedByScheme(const Value& definition) {
  return IsOfScheme(
      definition["spec"]["conversion"]["webhook"]["clientConfig"]);
}

absl::StatusOr<Value> UnservedWebhooks::Call(const WebhookCall& call) {
  if (down_) {
    if (const auto tell = std::exchange(on_call_while_down_, nullptr)) tell();
    return absl::UnavailableError("connect: connection refused");
  }
  absl::StatusOr<Value> answer = programs_ != nullptr
                                     ? programs_->Call(call)
                                     : absl::UnimplementedError("");
  const bool has_none = absl::IsUnimplemented(answer.status());
  if (!has_none && !absl::IsNotFound(answer.status())) {
    ++calls_;
    return answer;
  }
  const Value& config = call.client_config;
  if (IsOfScheme(config)) {
    return absl::NotFoundError(
        "the operator's types convert, but it registers no webhook at "
        "/convert");
  }
  if (call.review["kind"] == "ConversionReview") {
    note_(absl::StrCat(
        "no program serves the conversion webhook of ",
        call.review["request"]["objects"].item(0)["kind"].as_string(),
        ", so converting one changes only its apiVersion"));
    return RelabellingReview(call.review);
  }
  if (!has_none && !seeding_) return answer;
  note_(absl::StrCat(
      "no program serves the webhook ", config["url"].as_string(),
      config["service"]["path"].as_string(),
      has_none ? ", so it is skipped"
               : ", so the initial objects were placed without it"));
  return AllowingReview(call.review);
}

}  // namespace reckon::sim
