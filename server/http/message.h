// HTTP requests and answers as plain data, apart from any socket.

#ifndef RECKON_SERVER_HTTP_MESSAGE_H_
#define RECKON_SERVER_HTTP_MESSAGE_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace reckon {

inline constexpr size_t kMaxBodyBytes = 3 << 20;
inline constexpr size_t kMaxHeaderBytes = 64 << 10;

// Names and values, in the order sent. A name may repeat.
using HttpFields = std::vector<std::pair<std::string, std::string>>;

struct ClientCertificate {
  // Whether the listener's client authority vouches for it.
  bool verified = false;
  std::string common_name;
  std::vector<std::string> organizations;
};

struct HttpRequest {
  // Sets `path` and `query` from a target such as "/a%20b?c=d".
  absl::Status SetTarget(absl::string_view target);

  // The first value, or empty. A header's name is matched in any case.
  absl::string_view Header(absl::string_view name) const;
  std::optional<absl::string_view> Parameter(absl::string_view name) const;

  std::string method = "GET";
  std::string path;  // Decoded, as the query is.
  HttpFields query;
  HttpFields headers;
  std::string body;
  // Set in place of a body of more than kMaxBodyBytes.
  bool body_too_large = false;
  std::optional<ClientCertificate> certificate;
};

// A body that is made piece by piece. It is asked for more only once the last
// piece has been sent, so a client that does not read costs one piece.
class BodyStream {
 public:
  struct Piece {
    std::string bytes;
    bool last = false;
    // When to ask again, unless the transport is woken first.
    absl::Time next = absl::InfinitePast();
  };

  virtual ~BodyStream() = default;
  virtual Piece Next(absl::Time now) = 0;
};

struct HttpResponse {
  static HttpResponse Text(int code, absl::string_view text);

  int code = 200;
  std::string content_type;
  HttpFields headers;
  std::string body;
  std::unique_ptr<BodyStream> stream;  // In place of `body`.
};

// "example.com:443", or "[::1]:443".
std::string HostAndPort(absl::string_view host, int port);

// Undoes %XX escapes; nothing if one is malformed.
std::optional<std::string> PercentDecode(absl::string_view text);

}  // namespace reckon

#endif  // RECKON_SERVER_HTTP_MESSAGE_H_
