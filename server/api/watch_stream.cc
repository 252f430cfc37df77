#include "server/api/watch_stream.h"

#include <algorithm>
#include <utility>

namespace reckon {
namespace {

// The real server's least.
constexpr absl::Duration kDefaultTimeout = absl::Minutes(30);
// kopf takes 70 seconds of silence for a dead connection.
constexpr absl::Duration kBookmarkInterval = absl::Minutes(1);
// These bound the memory of a stream, and how long it keeps others waiting.
constexpr size_t kChangesAPiece = 256;
constexpr size_t kPieceBytes = 64 << 10;

}  // namespace

WatchStream::WatchStream(Engine& engine, WebhookCaller* webhooks, Call call,
                         Watch watch, absl::Time now)
    : engine_(engine),
      webhooks_(webhooks),
      call_(std::move(call)),
      watch_(std::move(watch)),
      deadline_(now + call_.timeout.value_or(kDefaultTimeout)),
      next_bookmark_(call_.request.options.allow_watch_bookmarks
                         ? std::min(now + kBookmarkInterval, deadline_)
                         : absl::InfiniteFuture()) {}

BodyStream::Piece WatchStream::Next(absl::Time now) {
  if (events_.empty()) Poll(now);
  Piece piece;
  while (sent_ < events_.size() && piece.bytes.size() < kPieceBytes) {
    AppendWatchEvent(call_, events_[sent_++], std::exchange(first_, false), now,
                     piece.bytes);
  }
  if (sent_ < events_.size()) return piece;
  events_ = {};
  sent_ = 0;
  piece.last = watch_.ended;
  if (watch_.resource_version >= engine_.state().resource_version()) {
    piece.next = std::min(deadline_, next_bookmark_);
  }
  return piece;
}

void WatchStream::Poll(absl::Time now) {
  absl::StatusOr<std::vector<WatchEvent>> polled =
      engine_.Poll(watch_, kChangesAPiece, webhooks_);
  if (!polled.ok()) {
    events_ = {{WatchEvent::Type::kError,
                ApiStatus::Internal(polled.status().message()).value()}};
    watch_.ended = true;
    return;
  }
  events_ = *std::move(polled);
  if (now >= next_bookmark_ && !watch_.ended) {
    events_.push_back(engine_.Bookmark(watch_));
    next_bookmark_ = std::min(now + kBookmarkInterval, deadline_);
  }
  if (now >= deadline_) watch_.ended = true;
}

}  // namespace reckon
