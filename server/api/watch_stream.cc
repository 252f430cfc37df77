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
// And these the memory of the lines that streams share.
constexpr size_t kSharedLines = 256;
constexpr size_t kLongestSharedLine = 32 << 10;

}  // namespace

void WatchLines::Append(const Call& call, const WatchEvent& event, bool first,
                        absl::Time now, std::string& out) {
  if (call.format.view != Format::View::kPlain || call.format.beta)
    return AppendWatchEvent(call, event, first, now, out);
  lines_.resize(kSharedLines);
  Line& line = lines_[event.sequence % kSharedLines];
  if (line.event.type == event.type && line.event.object.SameAs(event.object)) {
    out += line.text;
    return;
  }
  const size_t start = out.size();
  AppendWatchEvent(call, event, first, now, out);
  if (out.size() - start > kLongestSharedLine) return;
  line.event = event;
  line.text.assign(out, start);
}

WatchStream::WatchStream(Engine& engine, WebhookCaller* webhooks,
                         const WriteSpacing* spacing,
                         std::shared_ptr<WatchLines> lines, Call call,
                         Watch watch, absl::Time now)
    : engine_(engine),
      webhooks_(webhooks),
      spacing_(spacing),
      lines_(std::move(lines)),
      call_(std::move(call)),
      watch_(std::move(watch)),
      deadline_(now + call_.timeout.value_or(kDefaultTimeout)),
      next_bookmark_(call_.request.options.allow_watch_bookmarks
                         ? std::min(now + kBookmarkInterval, deadline_)
                         : absl::InfiniteFuture()) {}

BodyStream::Piece WatchStream::Next(absl::Time now) {
  if (events_.empty()) Poll(now);
  Piece piece;
  if (events_.size() > 1) piece.bytes.reserve(kPieceBytes + kLongestSharedLine);
  while (sent_ < events_.size() && piece.bytes.size() < kPieceBytes) {
    lines_->Append(call_, events_[sent_++], std::exchange(first_, false), now,
                   piece.bytes);
  }
  if (sent_ < events_.size()) return piece;
  events_ = {};
  sent_ = 0;
  piece.last = watch_.ended;
  if (watch_.resource_version >= engine_.state().resource_version()) {
    piece.next = std::min(deadline_, next_bookmark_);
  } else if (const auto hold = HoldAt(now);
             hold && watch_.resource_version + 1 >= hold->resource_version) {
    piece.next = std::min(deadline_, hold->until);
  }
  return piece;
}

std::optional<WriteSpacing::Hold> WatchStream::HoldAt(absl::Time now) const {
  // A watch that is about to close gets all that there is.
  if (spacing_ == nullptr || now >= deadline_) return std::nullopt;
  return spacing_->FirstHold(now);
}

void WatchStream::Poll(absl::Time now) {
  uint64_t changes = kChangesAPiece;
  if (const auto hold = HoldAt(now)) {
    const uint64_t next = watch_.resource_version + 1;
    changes = std::min(changes, std::max(hold->resource_version, next) - next);
  }
  absl::StatusOr<std::vector<WatchEvent>> polled =
      engine_.Poll(watch_, changes, webhooks_);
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
