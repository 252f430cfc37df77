// Who a request is from.

#ifndef RECKON_SERVER_AUTHENTICATION_H_
#define RECKON_SERVER_AUTHENTICATION_H_

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "engine/engine.h"
#include "engine/request.h"
#include "model/api_status.h"
#include "server/http/message.h"

namespace reckon {

struct StaticToken {
  std::string token;
  User user;
};

// The user of the request's client certificate, static token or service-account
// token, or the one that this user impersonates. A bad credential is refused
// with 401. With none, only health and version are allowed, whatever RBAC says.
ApiStatusOr<User> Authenticate(const HttpRequest& http,
                               const std::vector<StaticToken>& tokens,
                               const Engine& engine, absl::Time now);

}  // namespace reckon

#endif  // RECKON_SERVER_AUTHENTICATION_H_
