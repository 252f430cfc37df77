// Between HTTP and the engine: a request for a resource is decoded to a call,
// and the engine's answer and watch events are encoded for that call. These
// are pure, so a driver may decide for itself when the engine sees a request.

#ifndef RECKON_SERVER_API_CALL_H_
#define RECKON_SERVER_API_CALL_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/time/time.h"
#include "engine/catalog.h"
#include "engine/request.h"
#include "engine/views/table.h"
#include "engine/watch.h"
#include "server/api/format.h"
#include "server/api/route.h"
#include "server/http/message.h"

namespace reckon {

struct Call {
  Request request;
  Format format;
  IncludeObject include_object = IncludeObject::kMetadata;
  // How long a watch asks to last.
  std::optional<absl::Duration> timeout;
  // Null if the catalog has none. It lasts as long as the catalog.
  const Kind* kind = nullptr;
  std::shared_ptr<const Catalog> catalog;
  // Set if the request could not be decoded, and so is not for the engine.
  ApiStatus refusal;
};

// Leaves `request.caller` to be filled in.
Call DecodeCall(const HttpRequest& http, Route route,
                std::shared_ptr<const Catalog> catalog);

// `now` dates the ages in a Table.
HttpResponse EncodeAnswer(const Call& call, const Response& answer,
                          absl::Time now);

// Appends one line of a watch. Only the first Table has column definitions.
void AppendWatchEvent(const Call& call, const WatchEvent& event, bool first,
                      absl::Time now, std::string& out);

// The 404 for a path that is not served: a Status under a built-in group, and
// plain text anywhere else.
HttpResponse EncodeNoSuchPath(const Catalog& catalog, absl::string_view group,
                              Format format);

}  // namespace reckon

#endif  // RECKON_SERVER_API_CALL_H_
