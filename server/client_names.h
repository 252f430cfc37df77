// Tells apart the clients of one server, and the tests of a suite.

#ifndef RECKON_SERVER_CLIENT_NAMES_H_
#define RECKON_SERVER_CLIENT_NAMES_H_

#include <string>

#include "absl/status/status.h"
#include "engine/engine.h"
#include "server/http/message.h"

namespace reckon {

// The actor in the log: what the header Reckon-Actor says, or else the program
// and whatever sets the request apart from its others.
std::string ActorFor(const HttpRequest& http, const User& user);

// Records the start of a test for GET /version?reckonTest=NAME, which a real
// API server answers too, and ignores.
absl::Status MarkAnyTest(const HttpRequest& http, const std::string& actor,
                         Engine& engine);

}  // namespace reckon

#endif  // RECKON_SERVER_CLIENT_NAMES_H_
