// A watch as the body of an HTTP answer.

#ifndef RECKON_SERVER_API_WATCH_STREAM_H_
#define RECKON_SERVER_API_WATCH_STREAM_H_

#include <cstddef>
#include <vector>

#include "absl/time/time.h"
#include "engine/engine.h"
#include "server/api/call.h"
#include "server/http/message.h"

namespace reckon {

// Its place in the log is all that it keeps for a client that has fallen
// behind. The engine and the webhook caller must outlive it.
class WatchStream final : public BodyStream {
 public:
  WatchStream(Engine& engine, WebhookCaller* webhooks, Call call, Watch watch,
              absl::Time now);

  Piece Next(absl::Time now) override;

 private:
  void Poll(absl::Time now);

  Engine& engine_;
  WebhookCaller* webhooks_;
  Call call_;
  Watch watch_;
  absl::Time deadline_;
  absl::Time next_bookmark_;
  std::vector<WatchEvent> events_;
  size_t sent_ = 0;  // Of `events_`.
  bool first_ = true;
};

}  // namespace reckon

#endif  // RECKON_SERVER_API_WATCH_STREAM_H_
