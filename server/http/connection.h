// A socket that carries HTTP messages, with TLS once it is secured. Only
// transport.cc includes this, since Asio and Beast are slow to compile.

#ifndef RECKON_SERVER_HTTP_CONNECTION_H_
#define RECKON_SERVER_HTTP_CONNECTION_H_

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <boost/asio/ssl/error.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/basic_parser.hpp>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/http/fiber_loop.h"
#include "server/http/message.h"
#include "server/http/openssl.h"

namespace reckon {

namespace http = boost::beast::http;

class Connection {
 public:
  Connection(FiberLoop& loop, FiberSocket::lowest_layer_type socket)
      : socket_(loop, std::move(socket)) {}
  Connection(const Connection&) = delete;

  FiberSocket& socket() { return socket_; }

  // Takes a reference of its own to the context.
  SSL* Secure(SSL_CTX* context) {
    tls_.reset(SSL_new(context));
    BIO* const wire = BIO_new(WireMethod());
    RECKON_CHECK(tls_ != nullptr && wire != nullptr);
    BIO_set_data(wire, this);
    BIO_set_init(wire, 1);
    SSL_set_bio(tls_.get(), wire, wire);
    SSL_set_read_ahead(tls_.get(), 1);
    SSL_set_mode(tls_.get(), SSL_MODE_RELEASE_BUFFERS);
    return tls_.get();
  }

  // `shake` is SSL_accept or SSL_connect.
  ErrorCode Handshake(int (*shake)(SSL*)) {
    return ErrorOfTls(shake(tls_.get()));
  }

  // Sends one after the other. Only the start of `body` is copied, so that a
  // short head takes no record of its own.
  ErrorCode Write(std::string head, absl::string_view body = {}) {
    const absl::string_view start =
        body.substr(0, kRecordBytes - head.size() % kRecordBytes);
    absl::StrAppend(&head, start);
    body.remove_prefix(start.size());
    const ErrorCode error = WriteRecords(head, !body.empty());
    return error ? error : WriteRecords(body, /*more_follows=*/false);
  }

  // Feeds the parser until it has the header, or with `whole` the message.
  template <bool kIsRequest>
  ErrorCode Read(http::basic_parser<kIsRequest>& parser, bool whole) {
    parser.eager(whole);
    while (!(whole ? parser.is_done() : parser.is_header_done())) {
      ErrorCode error = http::error::need_more;
      if (unread_.size() > 0) {
        unread_.consume(parser.put(unread_.data(), error));
      }
      if (error == http::error::need_more) error = Fill();
      if (error == asio::error::eof && parser.is_header_done())
        parser.put_eof(error);
      if (error) return error;
    }
    return {};
  }

  // Whether a read would not have to wait for the socket.
  bool HasInput() const {
    return unread_.size() > 0 ||
           (tls_ != nullptr && SSL_has_pending(tls_.get()) != 0);
  }

  // For what follows the last HTTP message.
  template <typename Buffers>
  size_t ReadSome(const Buffers& buffers, ErrorCode& error) {
    error = unread_.size() > 0 ? ErrorCode() : Fill();
    const size_t size = asio::buffer_copy(buffers, unread_.data());
    unread_.consume(size);
    return size;
  }

  // Closing with input unread would reset the connection, and lose the answer.
  void Linger() {
    socket_.Allow(kLingerTime);
    do {
      unread_.clear();
    } while (!Fill());
  }

 private:
  static constexpr size_t kRecordBytes = SSL3_RT_MAX_PLAIN_LENGTH;
  static constexpr absl::Duration kLingerTime = absl::Seconds(5);

  // To OpenSSL the socket blocks, though only its fiber waits. Asio's own TLS
  // stream would copy every byte twice more.
  static const BIO_METHOD* WireMethod() {
    static const BIO_METHOD* const method = [] {
      BIO_METHOD* made = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "fiber socket");
      BIO_meth_set_read_ex(
          made, [](BIO* wire, char* to, size_t room, size_t* read) {
            auto& self = *static_cast<Connection*>(BIO_get_data(wire));
            *read = self.socket_.read_some({to, room}, self.wire_error_);
            return self.wire_error_ ? 0 : 1;
          });
      BIO_meth_set_write_ex(
          made, [](BIO* wire, const char* from, size_t size, size_t* written) {
            auto& self = *static_cast<Connection*>(BIO_get_data(wire));
            *written = asio::write(self.socket_, asio::buffer(from, size),
                                   self.wire_error_);
            return self.wire_error_ ? 0 : 1;
          });
      BIO_meth_set_ctrl(made,
                        [](BIO*, int command, long,
                           void*) -> long {  // NOLINT(google-runtime-int)
                          return command == BIO_CTRL_FLUSH;
                        });
      return made;
    }();
    return method;
  }

  // Leaves OpenSSL's queue of errors empty, since all fibers share it.
  ErrorCode ErrorOfTls(int result) const {
    if (result > 0) return {};
    const auto code = static_cast<int>(ERR_get_error());
    ERR_clear_error();
    if (code != 0) return {code, asio::error::get_ssl_category()};
    return wire_error_ ? wire_error_ : asio::error::eof;
  }

  ErrorCode WriteRecords(absl::string_view bytes, bool more_follows) {
    ErrorCode error;
    while (!bytes.empty() && !error) {
      const absl::string_view record = bytes.substr(0, kRecordBytes);
      bytes.remove_prefix(record.size());
      // Else each record would wake the client.
      socket_.set_more_follows(more_follows || !bytes.empty());
      if (size_t written = 0; tls_ != nullptr) {
        error = ErrorOfTls(
            SSL_write_ex(tls_.get(), record.data(), record.size(), &written));
      } else {
        asio::write(socket_, asio::buffer(record.data(), record.size()), error);
      }
    }
    return error;
  }

  ErrorCode Fill() {
    // Beast sets no limit on a chunk's first line or on trailers.
    const size_t allowed = kMaxHeaderBytes - unread_.size();
    if (allowed == 0) return http::error::header_limit;
    const asio::mutable_buffer room =
        unread_.prepare(std::min(kRecordBytes, allowed));
    ErrorCode error;
    size_t read = 0;
    if (tls_ != nullptr) {
      error =
          ErrorOfTls(SSL_read_ex(tls_.get(), room.data(), room.size(), &read));
    } else {
      read = socket_.read_some(room, error);
    }
    unread_.commit(read);
    return error;
  }

  FiberSocket socket_;
  Owned<SSL, SSL_free> tls_;
  ErrorCode wire_error_;  // Of the socket, beneath TLS.
  boost::beast::flat_buffer unread_;
};

}  // namespace reckon

#endif  // RECKON_SERVER_HTTP_CONNECTION_H_
