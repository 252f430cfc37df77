// What a request's method and path name.

#ifndef RECKON_SERVER_API_ROUTE_H_
#define RECKON_SERVER_API_ROUTE_H_

#include <optional>

#include "engine/request.h"
#include "model/api_status.h"
#include "server/http/message.h"

namespace reckon {

struct Route {
  // Its verb, group, version, resource, subresource, namespace and name.
  Request request;
  // Set if no resource has a path of this shape, or takes this method on it.
  ApiStatus refusal;
};

// Nothing for a path that names no resource, such as /version or /apis/apps/v1.
std::optional<Route> RouteOf(const HttpRequest& http);

// Reads a flag in a query as the real server does: only "0" and "false", in any
// case, are false.
std::optional<bool> FlagParameter(const HttpRequest& http,
                                  absl::string_view name);

// 405, for a method that a path does not take.
ApiStatus NoSuchMethod();

}  // namespace reckon

#endif  // RECKON_SERVER_API_ROUTE_H_
