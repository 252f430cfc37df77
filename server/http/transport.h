// HTTP/1.1 on one thread, with a fiber for each connection and task. Code on a
// fiber is plain blocking code: while it waits, the other fibers run.

#ifndef RECKON_SERVER_HTTP_TRANSPORT_H_
#define RECKON_SERVER_HTTP_TRANSPORT_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/http/message.h"

namespace reckon {

// All in PEM.
struct ServerTls {
  std::string certificate;  // It may be followed by its chain.
  std::string key;
  // Verifies clients' certificates. Without it, none is asked for.
  std::string client_authority;
};

struct ListenOptions {
  std::string address = "127.0.0.1";
  int port = 0;  // A free one.
  std::optional<ServerTls> tls;
};

struct HttpPost {
  std::string host;  // A name or an address to connect to.
  int port = 443;
  bool tls = true;
  std::string server_name;  // For the Host header and the certificate.
  // PEM certificates, of which any in the server's chain will do, even the
  // leaf. Empty for the system's roots.
  std::string trusted;
  std::string target;  // The path and query, escaped.
  std::string json;
  absl::Duration timeout;
};

class Transport {
 public:
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  // A handler gives this code to have the connection reset, with no answer.
  static constexpr int kResetConnection = -1;

  // What SIGTERM and SIGINT do from here on.
  enum class Signals { kStopIt, kLeftAlone };

  explicit Transport(Signals signals = Signals::kStopIt);
  ~Transport();

  // Gives the port. Clients may connect at once, and are answered during Run.
  absl::StatusOr<int> Listen(const ListenOptions& options, Handler handler);
  // Runs `task` on a fiber of its own, during Run.
  void Spawn(std::function<void()> task);

  // Returns once it has been stopped and every fiber has ended.
  void Run();
  // In place of Run: waits this long at most for a fiber to be ready, and runs
  // it and a few more. Says whether any was.
  bool RunBriefly(absl::Duration time);
  // Closes every socket and fails every wait, now and later.
  void Stop();
  // Ends every Sleep, and asks every idle BodyStream for more.
  void Wake();

  // These suspend the calling fiber.
  // Until `deadline` or a Wake. False once stopped.
  bool Sleep(absl::Time deadline);
  absl::StatusOr<HttpResponse> Post(const HttpPost& post);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace reckon

#endif  // RECKON_SERVER_HTTP_TRANSPORT_H_
