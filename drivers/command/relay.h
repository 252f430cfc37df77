// The API over HTTPS, for a client whose requests the simulator answers.

#ifndef RECKON_DRIVERS_COMMAND_RELAY_H_
#define RECKON_DRIVERS_COMMAND_RELAY_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/api/documents.h"
#include "server/http/transport.h"
#include "sim/driver.h"

namespace reckon {

// It reads and writes sockets only during Serve, so the wire is used only then
// and in Forward.
class Relay {
 public:
  explicit Relay(sim::Wire& wire) : wire_(wire) {}
  Relay(const Relay&) = delete;
  ~Relay() { closing_ = true; }

  // On a free port of this machine alone. Gives the text of a kubeconfig.
  absl::StatusOr<std::string> Listen();
  // Waits this long at most for traffic, and says whether there was any.
  bool Serve(absl::Duration time) { return transport_.RunBriefly(time); }
  // Whether any request has come with the kubeconfig's token.
  bool contacted() const { return contacted_; }
  // Whether the last request for discovery came while a fault was on.
  bool discovery_was_faulty() const { return discovery_was_faulty_; }

  // Parks the requests that have arrived, in an order that depends only on what
  // they ask, and gives them. Also tells of the watches that the client closed.
  std::vector<Request> Forward();

  // These give the request concerned.
  Request Answer(sim::CallId call, const Response& response);
  Request ResetConnection(sim::CallId call);
  Request Deliver(sim::CallId watch, const WatchEvent& event);
  Request EndWatch(sim::CallId watch);

 private:
  struct Exchange;
  class WatchBody;

  HttpResponse Handle(const HttpRequest& http);
  HttpResponse AnswerDiscovery(const HttpRequest& http);

  sim::Wire& wire_;
  std::string token_;
  Documents documents_;
  bool contacted_ = false;
  bool discovery_was_faulty_ = false;
  bool closing_ = false;
  std::vector<std::shared_ptr<Exchange>> arrived_;
  // Parked requests and open watches.
  std::map<sim::CallId, std::shared_ptr<Exchange>> open_;
  // Last, since its destructor runs the fibers to their ends.
  Transport transport_{Transport::Signals::kLeftAlone};
};

}  // namespace reckon

#endif  // RECKON_DRIVERS_COMMAND_RELAY_H_
