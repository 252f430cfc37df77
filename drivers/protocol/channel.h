// The lines of docs/driver-protocol.md, and the HTTP that they carry.

#ifndef RECKON_DRIVERS_PROTOCOL_CHANNEL_H_
#define RECKON_DRIVERS_PROTOCOL_CHANNEL_H_

#include <iosfwd>

#include "absl/status/statusor.h"
#include "model/value.h"
#include "server/http/message.h"

namespace reckon {

class Channel {
 public:
  Channel(std::istream& in, std::ostream& out) : in_(in), out_(out) {}

  // From now on a message's `body` follows its line, as `bytes` bytes.
  void SendRawBodies() { raw_bodies_ = true; }
  bool raw_bodies() const { return raw_bodies_; }

  void Send(const Value& message);
  // An error if the driver has gone, or sends anything but a JSON object.
  absl::StatusOr<Value> Receive();

 private:
  std::istream& in_;
  std::ostream& out_;
  bool raw_bodies_ = false;
};

absl::StatusOr<HttpRequest> RequestFromMessage(const Value& message);
Value MessageFromResponse(const HttpResponse& response);

}  // namespace reckon

#endif  // RECKON_DRIVERS_PROTOCOL_CHANNEL_H_
