// What a request says about switching its connection to WebSocket.

#ifndef RECKON_SERVER_HTTP_UPGRADE_H_
#define RECKON_SERVER_HTTP_UPGRADE_H_

#include <optional>
#include <string>
#include <vector>

#include "server/http/message.h"

namespace reckon {

bool AsksForWebSocket(const HttpRequest& http);

// A browser cannot set headers on a WebSocket, so Kubernetes also takes a token
// in the guise of a subprotocol.
struct Subprotocols {
  // Empty if it is malformed, repeated, or offered with no real subprotocol.
  std::optional<std::string> token;
  std::vector<std::string> names;
};
Subprotocols SubprotocolsOf(const HttpRequest& http);

// The answer to an upgrade that kube-apiserver would not accept.
std::optional<HttpResponse> RefusalOfUpgrade(const HttpRequest& http);

}  // namespace reckon

#endif  // RECKON_SERVER_HTTP_UPGRADE_H_
