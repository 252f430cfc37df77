#include "engine/crd/conversion.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "model/base/go_format.h"
#include "model/crd/validation.h"
#include "model/meta/metadata_validation.h"
#include "model/meta/type_name.h"
#include "model/meta/webhook_config.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr absl::Duration kTimeout = absl::Seconds(30);

template <typename... Parts>
absl::Status Failure(const Parts&... parts) {
  return absl::UnknownError(absl::StrCat(parts...));
}

absl::Status CheckAnswer(const Value& review, const Value& answer) {
  RECKON_RETURN_IF_ERROR(CheckReviewType(review, answer));
  const Value& response = answer["response"];
  if (response.is_null()) return Failure("no response provided");
  RECKON_RETURN_IF_ERROR(CheckReviewUid(review, answer));
  const Value& result = response["result"];
  if (result["status"].as_string() == "Success") return absl::OkStatus();
  if (!result["message"].empty()) return Failure(result["message"].as_string());
  return Failure("response.result.status was '", result["status"].as_string(),
                 "', not 'Success'");
}

absl::Status CheckIdentity(const Value& original, absl::string_view api_version,
                           const Value& converted) {
  if (converted["apiVersion"].as_string() != api_version) {
    return Failure(" at index 0: invalid groupVersion (expected ", api_version,
                   ", received ", converted["apiVersion"].as_string(), ")");
  }
  if (converted["kind"] != original["kind"]) {
    return Failure(" at index 0: invalid kind (expected ",
                   original["kind"].as_string(), ", received ",
                   converted["kind"].as_string(), ")");
  }
  for (const auto& [field, label] :
       {std::pair{"name", "name"}, std::pair{"namespace", "namespace"},
        std::pair{"uid", "UID"}}) {
    const absl::string_view was = original["metadata"][field].as_string();
    const absl::string_view is = converted["metadata"][field].as_string();
    if (was != is) {
      return Failure(": must have the same ", label, ": ", was, " != ", is);
    }
  }
  return absl::OkStatus();
}

// Of the metadata, a webhook may change only labels and annotations.
absl::StatusOr<Value> MergeMetadata(Value metadata, const Value& converted) {
  if (!converted.is_object()) {
    return Failure("missing metadata in converted object");
  }
  for (const absl::string_view field : {"labels", "annotations"}) {
    const Value& map = converted[field];
    if (map == metadata[field]) continue;
    if (!map.is_null() && !map.is_object()) {
      return Failure("invalid metadata.", field, " of type ", GoTypeName(map),
                     " in converted object");
    }
    for (const Member& member : map.members()) {
      if (member.value.is_string()) continue;
      return Failure("metadata.", field, "[", member.key(),
                     "] must be a string, but is ", GoTypeName(member.value),
                     " in converted object");
    }
    FieldErrors errors;
    if (field == "labels") {
      ValidateLabels(map, "metadata.labels", errors);
    } else {
      ValidateAnnotations(map, "metadata.annotation", errors);
    }
    if (!errors.empty()) return Failure(JoinErrors(errors));
    metadata = metadata.WithPathOrWithout({field}, map.empty() ? nullptr : map);
  }
  return metadata;
}

// An error continues the sentence "conversion webhook for KIND".
absl::StatusOr<Value> AskWebhook(const Value& object,
                                 absl::string_view api_version,
                                 const Value& webhook, Context& context) {
  const Value review = Value::Object(
      {{"apiVersion",
        absl::StrCat("apiextensions.k8s.io/",
                     ReviewVersionOf(webhook["conversionReviewVersions"]))},
       {"kind", "ConversionReview"},
       {"request", Value::Object({{"uid", NewUid(context.random)},
                                  {"desiredAPIVersion", api_version},
                                  {"objects", Value::Array({object})}})}});
  const absl::StatusOr<Value> answer =
      context.webhooks.Call({webhook["clientConfig"], review, kTimeout});
  absl::Status status =
      answer.ok() ? CheckAnswer(review, *answer) : answer.status();
  if (!status.ok()) return Failure("failed: ", status.message());
  const absl::Span<const Value> objects =
      (*answer)["response"]["convertedObjects"].items();
  if (objects.size() != 1) {
    return Failure("returned ", objects.size(), " objects, expected 1");
  }
  status = CheckIdentity(object, api_version, objects[0]);
  if (!status.ok()) return Failure("returned invalid object", status.message());
  const absl::StatusOr<Value> metadata =
      MergeMetadata(object["metadata"], objects[0]["metadata"]);
  if (!metadata.ok()) {
    return Failure("returned invalid metadata: ", metadata.status().message());
  }
  return objects[0].With("metadata", *metadata);
}

}  // namespace

ApiStatusOr<Value> ConvertCustomObject(const Value& object,
                                       absl::string_view api_version,
                                       const Value& definition,
                                       Context& context) {
  if (object["apiVersion"].as_string() == api_version) return object;
  const Value& conversion = definition["spec"]["conversion"];
  if (conversion["strategy"].as_string() != "Webhook") {
    return object.With("apiVersion", api_version);
  }
  absl::StatusOr<Value> converted =
      AskWebhook(object, api_version, conversion["webhook"], context);
  if (converted.ok()) return *std::move(converted);
  const std::string message =
      absl::StrCat("conversion webhook for ", DescribeType(object), " ",
                   converted.status().message());
  context.webhook_effects.push_back({.name = std::string(NameOf(definition)),
                                     .message = message,
                                     .refused = true});
  return ApiStatus::Unclassified(message);
}

}  // namespace reckon
