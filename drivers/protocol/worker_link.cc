#include "drivers/protocol/worker_link.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace reckon {
namespace {

// No wait counts for more than this, so that a search may be suspended.
constexpr absl::Duration kWait = absl::Milliseconds(200);

bool SendDescriptor(int socket, int descriptor) {
  char byte = 0;
  iovec data = {&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof descriptor)] = {};
  msghdr message = {.msg_iov = &data,
                    .msg_iovlen = 1,
                    .msg_control = control,
                    .msg_controllen = sizeof control};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof descriptor);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  return sendmsg(socket, &message, MSG_NOSIGNAL) == 1;
}

absl::Status SystemError() {
  return absl::UnavailableError(
      absl::StrCat("cannot ask for a worker: ", std::strerror(errno)));
}

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerLink>> WorkerLink::Request(
    int driver_socket) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return SystemError();
  auto link = std::make_unique<WorkerLink>(ends[0]);
  const timeval wait = absl::ToTimeval(kWait);
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait);
  const absl::Status sent =
      SendDescriptor(driver_socket, ends[1]) ? absl::OkStatus() : SystemError();
  close(ends[1]);
  if (!sent.ok()) return sent;
  return link;
}

WorkerLink::~WorkerLink() { close(socket_); }

absl::Status WorkerLink::AwaitStart(const Impatience& gives_up) {
  if (pid_ > 0) return absl::OkStatus();
  const Value first = Receive(gives_up);
  pid_ = static_cast<pid_t>(first["pid"].as_int());
  if (pid_ > 0) return absl::OkStatus();
  return absl::UnavailableError(absl::StrCat(
      "a worker process did not join the search: ",
      given_up_ ? "it took too long" : first["error"].as_string()));
}

Value WorkerLink::Receive(const Impatience& gives_up) {
  gives_up_ = &gives_up;
  absl::StatusOr<Value> message = channel_.Receive();
  // Word of its death may follow half a line of its own.
  if (absl::IsInvalidArgument(message.status())) message = channel_.Receive();
  if (message.ok()) return *message;
  if (!given_up_) return Value::Object({{"lost", "died"}});
  if (pid_ > 0) kill(pid_, SIGKILL);
  return Value::Object({{"lost", "hung"}});
}

WorkerLink::int_type WorkerLink::underflow() {
  for (absl::Duration silence; !given_up_;) {
    const absl::Time start = absl::Now();
    const ssize_t count = read(socket_, buffer_.data(), buffer_.size());
    if (count > 0) {
      setg(buffer_.data(), buffer_.data(), buffer_.data() + count);
      return traits_type::to_int_type(buffer_[0]);
    }
    if (count == 0 || (errno != EAGAIN && errno != EINTR)) break;
    // A driver may repeat its signal so often that no wait runs out.
    given_up_ = (*gives_up_)(silence += std::min(absl::Now() - start, kWait));
  }
  return traits_type::eof();
}

// A worker that has gone is noticed when its reply is read.
std::streamsize WorkerLink::xsputn(const char* bytes, std::streamsize count) {
  for (std::streamsize done = 0; done < count;) {
    const ssize_t sent =
        send(socket_, bytes + done, count - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) break;
    if (sent > 0) done += sent;
  }
  return count;
}

}  // namespace reckon
