#include "server/http/transport.h"

#include <sys/resource.h>

#include <boost/asio/signal_set.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <csignal>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "server/http/connection.h"
#include "server/http/fiber_loop.h"
#include "server/http/tls.h"
#include "server/http/transfer_budget.h"
#include "server/http/upgrade.h"
#include "server/http/websocket.h"

namespace reckon {
namespace {

using Tcp = asio::ip::tcp;
using Socket = FiberSocket::lowest_layer_type;
using Acceptor = Tcp::acceptor::rebind_executor<FiberLoop::Executor>::other;

constexpr int kMaxConnections = 4096;
constexpr size_t kMaxAnswerBytes = 64 << 20;
// A stream that is behind sends this many before it gives way. With only one,
// many writers would outrun their watchers.
constexpr int kPiecesInOneTurn = 32;
constexpr absl::Duration kHandshakeTime = absl::Seconds(30);
// Longer than Go's 90 seconds, so that its clients close first.
constexpr absl::Duration kIdleTime = absl::Minutes(5);
// For a request's body, an answer, or one piece of a stream.
constexpr absl::Duration kTransferTime = absl::Minutes(5);

absl::string_view View(boost::beast::string_view text) {
  return {text.data(), text.size()};
}

// The status line and the headers, but for the body's framing.
std::string HeadOf(const HttpResponse& response) {
  std::string head = absl::StrCat(
      "HTTP/1.1 ", response.code, " ",
      View(http::obsolete_reason(http::int_to_status(response.code))),
      "\r\nContent-Type: ", response.content_type,
      "\r\nCache-Control: no-cache, private"
      "\r\nX-Content-Type-Options: nosniff\r\n");
  for (const auto& [name, value] : response.headers) {
    absl::StrAppend(&head, name, ": ");
    for (char c : value) head += absl::ascii_iscntrl(c) ? ' ' : c;
    head += "\r\n";
  }
  return head;
}

// Clients of Kubernetes try again by themselves.
HttpResponse Busy() {
  HttpResponse response = HttpResponse::Text(
      429, "Too many large requests, please try again later.\n");
  response.headers.emplace_back("Retry-After", "1");
  return response;
}

// Answers the requests of one connection, in turn.
class Session {
 public:
  Session(FiberLoop& loop, Socket socket, const Transport::Handler& handler,
          TransferBudget& budget)
      : loop_(loop),
        connection_(loop, std::move(socket)),
        handler_(handler),
        budget_(budget) {}

  void Run(asio::ssl::context* tls) {
    connection_.socket().Tune();
    if (tls != nullptr) {
      const SSL* ssl = connection_.Secure(tls->native_handle());
      connection_.socket().Allow(kHandshakeTime);
      if (connection_.Handshake(SSL_accept)) return;
      certificate_ = ClientCertificateOf(ssl);
    }
    while (AnswerOne()) {
    }
  }

 private:
  using Parser = http::request_parser<http::string_body>;
  using Claim = TransferBudget::Claim;
  enum class Pumped { kToItsEnd, kUntilInput, kUntilFailure };

  // Says whether the connection may carry another request.
  bool AnswerOne() {
    Parser parser;
    const ErrorCode error = Receive(parser);
    if (error == asio::error::no_buffer_space) return Reject(Busy());
    const bool too_large = error == http::error::body_limit;
    if (error == http::error::header_limit) {
      return Reject(431, absl::StrCat("the header is longer than ",
                                      kMaxHeaderBytes, " bytes"));
    }
    if (error && !too_large) {
      const ErrorCode syntax = http::error::bad_method;
      return error.category() == syntax.category() &&
             Reject(400, error.message());
    }
    auto& message = parser.get();
    HttpRequest request{.method = std::string(message.method_string()),
                        .body_too_large = too_large,
                        .certificate = certificate_};
    if (absl::Status status = request.SetTarget(View(message.target()));
        !status.ok()) {
      return Reject(400, status.message());
    }
    for (const auto& field : message) {
      request.headers.emplace_back(field.name_string(), field.value());
    }
    if (!too_large) request.body = std::move(message.body());
    const bool keep_open =
        !too_large && message.version() == 11 && message.keep_alive();
    HttpResponse response = handler_(request);
    if (response.code == Transport::kResetConnection) return Reset();
    std::string().swap(request.body);
    if (response.stream != nullptr && AsksForWebSocket(request)) {
      return StreamOverWebSocket(message, request, *response.stream);
    }
    // Only a read can be taken back.
    if (request.method == "GET" && !HasRoom(response.body.size())) {
      response = Busy();
    }
    const bool sent = Send(response, request.method != "HEAD", keep_open);
    if (too_large) connection_.Linger();
    return sent && keep_open;
  }

  ErrorCode Receive(Parser& parser) {
    parser.header_limit(kMaxHeaderBytes);
    parser.body_limit(kMaxBodyBytes);
    connection_.socket().Allow(kIdleTime);
    if (ErrorCode error = connection_.Read(parser, /*whole=*/false)) {
      return error;
    }
    const size_t bytes =
        parser.chunked() ? kMaxBodyBytes : parser.content_length().value_or(0);
    const std::unique_ptr<Claim> claim = ClaimFor(bytes);
    if (claim && !claim->had_room()) return asio::error::no_buffer_space;
    connection_.socket().Allow(kTransferTime);
    if (absl::EqualsIgnoreCase(View(parser.get()[http::field::expect]),
                               "100-continue")) {
      connection_.Write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    return connection_.Read(parser, /*whole=*/true);
  }

  // Null for a small message.
  std::unique_ptr<Claim> ClaimFor(size_t bytes) {
    if (bytes <= TransferBudget::kSmallBytes) return nullptr;
    return std::make_unique<Claim>(budget_, bytes, absl::Now(), [this] {
      ErrorCode ignored;
      connection_.socket().lowest_layer().close(ignored);
    });
  }

  bool HasRoom(size_t bytes) {
    const std::unique_ptr<Claim> claim = ClaimFor(bytes);
    return !claim || claim->had_room();
  }

  bool Reset() {
    Socket& socket = connection_.socket().lowest_layer();
    ErrorCode ignored;
    socket.set_option(Socket::linger(true, 0), ignored);
    socket.close(ignored);
    return false;
  }

  bool Reject(int code, absl::string_view why) {
    return Reject(HttpResponse::Text(code, absl::StrCat(why, "\n")));
  }

  bool Reject(const HttpResponse& response) {
    Send(response, /*with_body=*/true, /*keep_open=*/false);
    connection_.Linger();
    return false;
  }

  bool Send(const HttpResponse& response, bool with_body, bool keep_open) {
    std::string head = HeadOf(response);
    if (!keep_open) head += "Connection: close\r\n";
    if (response.stream != nullptr) {
      head += "Transfer-Encoding: chunked\r\n\r\n";
      return Write(std::move(head)) &&
             (!with_body || StreamInChunks(*response.stream));
    }
    absl::StrAppend(&head, "Content-Length: ", response.body.size(),
                    "\r\n\r\n");
    return Write(std::move(head),
                 with_body ? response.body : absl::string_view());
  }

  bool StreamInChunks(BodyStream& stream) {
    // All that a client has to say during such a stream is that it is leaving.
    return Pump(stream,
                [this](std::string& bytes) {
                  std::string size =
                      absl::StrCat(absl::Hex(bytes.size()), "\r\n");
                  return Write(std::move(size), bytes += "\r\n");
                }) == Pumped::kToItsEnd &&
           Write("0\r\n\r\n");
  }

  // Each line of the stream is one message. The connection ends with it.
  bool StreamOverWebSocket(const Parser::value_type& message,
                           const HttpRequest& request, BodyStream& stream) {
    if (const auto refusal = RefusalOfUpgrade(request)) return Reject(*refusal);
    std::optional<WebSocket> socket;
    const auto send_lines = [&](const std::string& bytes) {
      const std::unique_ptr<Claim> claim = ClaimFor(bytes.size());
      for (absl::string_view rest = bytes; !rest.empty();) {
        const size_t size = std::min(rest.find('\n'), rest.size() - 1) + 1;
        if (!socket->SendText(rest.substr(0, size))) return false;
        rest.remove_prefix(size);
      }
      return true;
    };
    Pumped pumped = Pumped::kUntilInput;
    socket.emplace(connection_, kTransferTime, [&] {
      pumped = Pump(stream, send_lines);
      return pumped == Pumped::kUntilInput;
    });
    const std::vector<std::string> offered = SubprotocolsOf(request).names;
    if (!socket->Accept(message, offered.empty() ? "" : offered[0]))
      return false;
    socket->Listen();
    if (pumped == Pumped::kToItsEnd) {
      socket->SendNormalClosure();
      connection_.Linger();
    }
    return false;
  }

  // Sends the stream's pieces as they come, until the client sends something.
  Pumped Pump(BodyStream& stream, absl::FunctionRef<bool(std::string&)> send) {
    struct Idle {
      FiberLoop::Timer timer;
      bool has_input = false;
    };
    const auto idle =
        std::make_shared<Idle>(FiberLoop::Timer(loop_.executor()));
    Socket& socket = connection_.socket().lowest_layer();
    socket.async_wait(Socket::wait_read, [idle](ErrorCode) {
      idle->has_input = true;
      idle->timer.cancel();
    });
    for (int pieces = 1; !loop_.stopped(); ++pieces) {
      if (idle->has_input) return Pumped::kUntilInput;
      const uint64_t wakes = loop_.wakes();
      BodyStream::Piece piece = stream.Next(absl::Now());
      if (!piece.bytes.empty() && !send(piece.bytes)) break;
      std::string().swap(piece.bytes);  // An idle stream holds none.
      if (piece.last) {
        ErrorCode ignored;
        socket.cancel(ignored);
        return Pumped::kToItsEnd;
      }
      if (piece.next == absl::InfinitePast() && pieces < kPiecesInOneTurn)
        continue;
      pieces = 0;
      // Either step may have been suspended, and so have missed a wake.
      const bool missed = wakes != loop_.wakes() || idle->has_input;
      loop_.Sleep(idle->timer, missed ? absl::InfinitePast() : piece.next);
    }
    return Pumped::kUntilFailure;
  }

  bool Write(std::string head, absl::string_view body = {}) {
    const std::unique_ptr<Claim> claim = ClaimFor(body.size());
    connection_.socket().Allow(kTransferTime);
    return !connection_.Write(std::move(head), body);
  }

  FiberLoop& loop_;
  Connection connection_;
  const Transport::Handler& handler_;
  TransferBudget& budget_;
  std::optional<ClientCertificate> certificate_;
};

struct Listener {
  Acceptor acceptor;
  Transport::Handler handler;
  std::optional<asio::ssl::context> tls;
  int connections = 0;
  TransferBudget budget;
};

void Accept(FiberLoop& loop, Listener& listener) {
  const auto closing = loop.OnStop([&] { listener.acceptor.close(); });
  FiberLoop::Timer pause(loop.executor());
  while (!loop.stopped()) {
    const auto socket = std::make_shared<Socket>(loop.executor());
    if (listener.connections >= kMaxConnections ||
        loop.Await([&](FiberLoop::Yield token) {
          listener.acceptor.async_accept(*socket, token);
        })) {
      // Clients wait in the backlog until a connection closes.
      loop.Sleep(pause, absl::Now() + absl::Milliseconds(50));
      continue;
    }
    ++listener.connections;
    loop.Spawn([&loop, &listener, socket] {
      Session(loop, std::move(*socket), listener.handler, listener.budget)
          .Run(listener.tls ? &*listener.tls : nullptr);
      --listener.connections;
    });
  }
}

// The usual soft limit of 1,024 is less than kMaxConnections.
void RaiseOpenFileLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

ErrorCode Dial(FiberLoop& loop, FiberSocket& socket, const HttpPost& post) {
  ErrorCode error;
  const asio::ip::address address = asio::ip::make_address(post.host, error);
  if (!error) return socket.Connect(Tcp::endpoint(address, post.port));
  Tcp::resolver resolver(loop.executor());
  Tcp::resolver::results_type found;
  error = loop.Await([&](FiberLoop::Yield token) {
    found = resolver.async_resolve(post.host, absl::StrCat(post.port),
                                   Tcp::resolver::numeric_service, token);
  });
  for (const auto& entry : found) {
    error = socket.Connect(entry.endpoint());
    if (!error) break;
  }
  return error;
}

// Worded as Go's client words it, since tests look for these phrases.
absl::Status CallFailure(absl::string_view step, const ErrorCode& error) {
  if (error == boost::beast::error::timeout) {
    return absl::DeadlineExceededError("context deadline exceeded");
  }
  return absl::UnavailableError(
      absl::StrCat(step, ": ", absl::AsciiStrToLower(error.message())));
}

absl::Status SecureAsClient(Connection& connection, const HttpPost& post) {
  asio::ssl::context context(asio::ssl::context::tls_client);
  RECKON_RETURN_IF_ERROR(
      ConfigureClient(context.native_handle(), post.trusted));
  SSL* ssl = connection.Secure(context.native_handle());
  ExpectServerName(ssl, post.server_name);
  const ErrorCode error = connection.Handshake(SSL_connect);
  if (!error) return absl::OkStatus();
  RECKON_RETURN_IF_ERROR(CheckServerCertificate(ssl));
  return CallFailure("tls", error);
}

}  // namespace

struct Transport::Impl {
  FiberLoop loop;
  asio::signal_set signals{loop.executor()};
  std::list<Listener> listeners;
};

Transport::Transport(Signals signals) : impl_(std::make_unique<Impl>()) {
  RaiseOpenFileLimit();
  if (signals == Signals::kLeftAlone) return;
  impl_->signals.add(SIGTERM);
  impl_->signals.add(SIGINT);
  impl_->signals.async_wait([this](ErrorCode, int) { Stop(); });
}

Transport::~Transport() {
  Stop();
  Run();
}

absl::StatusOr<int> Transport::Listen(const ListenOptions& options,
                                      Handler handler) {
  Listener listener{Acceptor(impl_->loop.executor()), std::move(handler)};
  if (options.tls) {
    listener.tls.emplace(asio::ssl::context::tls_server);
    absl::Status status =
        ConfigureServer(listener.tls->native_handle(), options.tls->certificate,
                        options.tls->key, options.tls->client_authority);
    if (!status.ok()) return status;
  }
  try {
    listener.acceptor = Acceptor(
        impl_->loop.executor(),
        Tcp::endpoint(asio::ip::make_address(options.address), options.port));
  } catch (const boost::system::system_error& error) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot listen on ", options.address, " port ",
                     options.port, ": ", error.code().message()));
  }
  Listener& kept = impl_->listeners.emplace_back(std::move(listener));
  Spawn([this, &kept] { Accept(impl_->loop, kept); });
  return kept.acceptor.local_endpoint().port();
}

void Transport::Spawn(std::function<void()> task) {
  impl_->loop.Spawn(std::move(task));
}

void Transport::Run() { impl_->loop.Run(); }

bool Transport::RunBriefly(absl::Duration time) {
  return impl_->loop.RunBriefly(time);
}

void Transport::Stop() {
  impl_->loop.Stop();
  impl_->signals.cancel();
}

void Transport::Wake() { impl_->loop.Wake(); }

bool Transport::Sleep(absl::Time deadline) {
  FiberLoop::Timer timer(impl_->loop.executor());
  impl_->loop.Sleep(timer, deadline);
  return !impl_->loop.stopped();
}

absl::StatusOr<HttpResponse> Transport::Post(const HttpPost& post) {
  Connection connection(impl_->loop, Socket(impl_->loop.executor()));
  connection.socket().Allow(post.timeout);
  if (ErrorCode error = Dial(impl_->loop, connection.socket(), post)) {
    return CallFailure(
        absl::StrCat("dial tcp ", HostAndPort(post.host, post.port),
                     ": connect"),
        error);
  }
  connection.socket().Tune();
  if (post.tls) RECKON_RETURN_IF_ERROR(SecureAsClient(connection, post));
  http::response_parser<http::string_body> parser;
  parser.header_limit(kMaxHeaderBytes);
  parser.body_limit(kMaxAnswerBytes);
  ErrorCode error = connection.Write(
      absl::StrCat(
          "POST ", post.target,
          " HTTP/1.1\r\nHost: ", HostAndPort(post.server_name, post.port),
          "\r\nUser-Agent: reckon\r\nConnection: close"
          "\r\nAccept: application/json\r\nContent-Type: application/json"
          "\r\nContent-Length: ",
          post.json.size(), "\r\n\r\n"),
      post.json);
  if (!error) error = connection.Read(parser, /*whole=*/true);
  if (error) return CallFailure("no answer", error);
  auto& answer = parser.get();
  return HttpResponse{
      .code = static_cast<int>(answer.result_int()),
      .content_type = std::string(answer[http::field::content_type]),
      .body = std::move(answer.body())};
}

}  // namespace reckon
