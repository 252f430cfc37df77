// Request bodies in JSON, YAML and Protobuf.

#ifndef RECKON_SERVER_API_BODY_H_
#define RECKON_SERVER_API_BODY_H_

#include "engine/kind.h"
#include "engine/request.h"
#include "model/api_status.h"
#include "server/http/message.h"

namespace reckon {

// Fills in the body, patch type and syntax complaints of a request to `kind`
// whose route and options are set. Text that cannot be read is refused in the
// real server's words; what it says is for the engine to judge.
ApiStatus DecodeBody(const HttpRequest& http, const Kind& kind,
                     Request& request);

}  // namespace reckon

#endif  // RECKON_SERVER_API_BODY_H_
