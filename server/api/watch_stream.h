// A watch as the body of an HTTP answer.

#ifndef RECKON_SERVER_API_WATCH_STREAM_H_
#define RECKON_SERVER_API_WATCH_STREAM_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "engine/engine.h"
#include "server/api/call.h"
#include "server/api/write_spacing.h"
#include "server/http/message.h"

namespace reckon {

// The latest lines that were sent, so that an event is encoded once for all of
// its watchers.
class WatchLines {
 public:
  // As AppendWatchEvent.
  void Append(const Call& call, const WatchEvent& event, bool first,
              absl::Time now, std::string& out);

 private:
  struct Line {
    WatchEvent event;
    std::string text;
  };

  std::vector<Line> lines_;  // By sequence number, round and round.
};

// Its place in the log is all that it keeps for a client that has fallen
// behind. The engine, the webhook caller and the spacing must outlive it.
class WatchStream final : public BodyStream {
 public:
  WatchStream(Engine& engine, WebhookCaller* webhooks,
              const WriteSpacing* spacing, std::shared_ptr<WatchLines> lines,
              Call call, Watch watch, absl::Time now);

  Piece Next(absl::Time now) override;

 private:
  // The hold that keeps later changes from this watch now.
  std::optional<WriteSpacing::Hold> HoldAt(absl::Time now) const;
  void Poll(absl::Time now);

  Engine& engine_;
  WebhookCaller* webhooks_;
  const WriteSpacing* spacing_;  // May be null.
  std::shared_ptr<WatchLines> lines_;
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
