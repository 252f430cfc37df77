// The options in a request's query.

#ifndef RECKON_SERVER_API_QUERY_H_
#define RECKON_SERVER_API_QUERY_H_

#include <optional>

#include "absl/time/time.h"
#include "engine/request.h"
#include "model/api_status.h"
#include "server/http/message.h"

namespace reckon {

// Reads the parameters that the request's verb takes into its options, and a
// delete's into its body unless it has one. Refuses only what is not a number
// where one belongs; the engine validates the rest.
ApiStatus DecodeQuery(const HttpRequest& http, Request& request,
                      std::optional<absl::Duration>& watch_timeout);

}  // namespace reckon

#endif  // RECKON_SERVER_API_QUERY_H_
