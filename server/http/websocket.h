// A WebSocket on which only the server has something to say. Only transport.cc
// includes this, since Beast is slow to compile.

#ifndef RECKON_SERVER_HTTP_WEBSOCKET_H_
#define RECKON_SERVER_HTTP_WEBSOCKET_H_

#include <boost/beast/http/string_body.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <functional>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "server/http/connection.h"
#include "server/http/fiber_loop.h"

namespace reckon {

// The connection as a stream for Beast, whose names its methods must have.
class WebSocketWire {
 public:
  using executor_type = FiberLoop::Executor;

  // `await_input` returns true once the client has sent something, and false to
  // stop reading.
  WebSocketWire(Connection& connection, absl::Duration transfer_time,
                std::function<bool()> await_input)
      : connection_(connection),
        transfer_time_(transfer_time),
        await_input_(std::move(await_input)) {}

  executor_type get_executor() { return connection_.socket().get_executor(); }

  template <typename Buffers>
  size_t read_some(const Buffers& buffers, ErrorCode& error) {
    if (!connection_.HasInput() && !await_input_()) {
      error = asio::error::eof;
      return 0;
    }
    connection_.socket().Allow(transfer_time_);
    return connection_.ReadSome(buffers, error);
  }

  template <typename Buffers>
  size_t write_some(const Buffers& buffers, ErrorCode& error) {
    std::string bytes(asio::buffer_size(buffers), '\0');
    const size_t size = asio::buffer_copy(asio::buffer(bytes), buffers);
    connection_.socket().Allow(transfer_time_);
    error = connection_.Write(std::move(bytes));
    return error ? 0 : size;
  }

  // Beast demands the forms that throw, and never calls them.
  template <typename Buffers>
  size_t read_some(const Buffers& buffers);
  template <typename Buffers>
  size_t write_some(const Buffers& buffers);

  // The socket closes with its session.
  friend void teardown(boost::beast::role_type, WebSocketWire&,
                       ErrorCode& error) {
    error = {};
  }
  friend void beast_close_socket(WebSocketWire&) {}

 private:
  Connection& connection_;
  absl::Duration transfer_time_;
  std::function<bool()> await_input_;
};

// One fiber both reads and writes: messages are sent from within `await_input`,
// while Beast waits for the client. So a pong never cuts into a message.
class WebSocket {
 public:
  WebSocket(Connection& connection, absl::Duration transfer_time,
            std::function<bool()> await_input)
      : stream_(connection, transfer_time, std::move(await_input)) {
    stream_.auto_fragment(false);
    stream_.read_message_max(0);  // No limit, since none is kept.
  }

  // Answers the request. `subprotocol` may be empty.
  bool Accept(const http::request<http::string_body>& request,
              const std::string& subprotocol) {
    stream_.set_option(boost::beast::websocket::stream_base::decorator(
        [subprotocol](boost::beast::websocket::response_type& answer) {
          answer.set(http::field::server, "reckon");
          if (!subprotocol.empty())
            answer.set(http::field::sec_websocket_protocol, subprotocol);
        }));
    ErrorCode error;
    stream_.accept(request, error);
    return !error;
  }

  // Answers pings and drops messages, until either side ends the connection.
  void Listen() {
    char dropped[512];
    ErrorCode error;
    while (!error) stream_.read_some(asio::buffer(dropped), error);
  }

  bool SendText(absl::string_view text) {
    ErrorCode error;
    stream_.write(asio::buffer(text.data(), text.size()), error);
    return !error;
  }

  // Beast's own close would wait for the client's, and so read within a read.
  void SendNormalClosure() {
    ErrorCode ignored;
    stream_.next_layer().write_some(asio::buffer("\x88\x02\x03\xe8", 4),
                                    ignored);
  }

 private:
  boost::beast::websocket::stream<WebSocketWire, /*deflateSupported=*/false>
      stream_;
};

}  // namespace reckon

#endif  // RECKON_SERVER_HTTP_WEBSOCKET_H_
