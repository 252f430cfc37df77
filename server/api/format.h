// Content negotiation, and writing a value in the form that was agreed.

#ifndef RECKON_SERVER_API_FORMAT_H_
#define RECKON_SERVER_API_FORMAT_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "model/api_status.h"
#include "model/value.h"
#include "server/http/message.h"

namespace reckon {

inline constexpr char kJsonType[] = "application/json";
inline constexpr char kYamlType[] = "application/yaml";
inline constexpr char kProtobufType[] = "application/vnd.kubernetes.protobuf";

// "application/json" of "Application/JSON; charset=utf-8".
std::string MediaTypeOf(absl::string_view content_type);

struct Format {
  // What the object is turned into first.
  enum class View { kPlain, kTable, kMetadata, kMetadataList, kDiscovery };
  enum class Text { kJson, kIndentedJson, kYaml };

  View view = View::kPlain;
  Text text = Text::kJson;
  bool beta = false;  // The view is wanted in meta.k8s.io/v1beta1.
};

// The most wanted format in the Accept header whose view is plain or one of
// `views`. Protobuf is passed over: clients that ask for it take JSON too.
ApiStatusOr<Format> Negotiate(const HttpRequest& http,
                              absl::Span<const Format::View> views);

// `format`'s view must have been applied.
HttpResponse EncodeValue(int code, const Value& value, Format format);
// A Status, with Retry-After if it asks for one.
HttpResponse EncodeRefusal(const ApiStatus& refusal, Format format = {});

// As Warning headers, each once.
void AddWarnings(const std::vector<std::string>& warnings,
                 HttpResponse& response);

}  // namespace reckon

#endif  // RECKON_SERVER_API_FORMAT_H_
