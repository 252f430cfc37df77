// The connection to one of a driver's worker processes.

#ifndef RECKON_DRIVERS_PROTOCOL_WORKER_LINK_H_
#define RECKON_DRIVERS_PROTOCOL_WORKER_LINK_H_

#include <sys/types.h>

#include <array>
#include <functional>
#include <iostream>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "drivers/protocol/channel.h"

namespace reckon {

class WorkerLink : private std::streambuf {
 public:
  // Whether a worker that has been silent for so long is given up.
  using Impatience = std::function<bool(absl::Duration silence)>;

  // Asks for a worker, by sending the driver one end of a new connection.
  static absl::StatusOr<std::unique_ptr<WorkerLink>> Request(int driver_socket);

  explicit WorkerLink(int socket) : socket_(socket) {}
  WorkerLink(const WorkerLink&) = delete;
  // The worker ends once no process has its link.
  ~WorkerLink() override;

  Channel& channel() { return channel_; }
  // Waits for its first message, unless that has come.
  absl::Status AwaitStart(const Impatience& gives_up);
  // Its next message. If it has gone or is given up, that has `lost`.
  Value Receive(const Impatience& gives_up);

 private:
  int_type underflow() override;
  std::streamsize xsputn(const char* bytes, std::streamsize count) override;

  const int socket_;
  pid_t pid_ = 0;                         // Once it has started.
  const Impatience* gives_up_ = nullptr;  // During Receive.
  bool given_up_ = false;
  std::array<char, 1 << 16> buffer_;
  std::istream in_{this};
  std::ostream out_{this};
  Channel channel_{in_, out_};
};

}  // namespace reckon

#endif  // RECKON_DRIVERS_PROTOCOL_WORKER_LINK_H_
