#include "drivers/protocol/remote_workers.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "model/base/check.h"

namespace reckon {
namespace {

// A test's set-up may start an API server.
constexpr absl::Duration kLongestStart = absl::Minutes(1);
// Once the search is interrupted, its findings must soon be told.
constexpr absl::Duration kLastWait = absl::Seconds(3);

}  // namespace

absl::Status RemoteWorkers::Request() {
  RECKON_ASSIGN_OR_RETURN(std::unique_ptr<WorkerLink> link,
                          WorkerLink::Request(options_.socket));
  if (own_.raw_bodies()) link->channel().SendRawBodies();
  links_.push_back(std::move(link));
  return absl::OkStatus();
}

bool RemoteWorkers::GivesUp(absl::Duration silence,
                            absl::Duration limit) const {
  // An interruption ends a fork altogether.
  return silence >= limit ||
         (silence >= kLastWait && !in_fork_ && options_.interrupted());
}

absl::Status RemoteWorkers::AwaitStart(WorkerLink& link) const {
  return link.AwaitStart(
      [&](absl::Duration silence) { return GivesUp(silence, kLongestStart); });
}

void RemoteWorkers::Start(int count) {
  while (count-- > 0 && requested_.ok()) requested_ = Request();
}

absl::StatusOr<int> RemoteWorkers::Enter() {
  absl::Status why = requested_;
  std::erase_if(links_, [&](const std::unique_ptr<WorkerLink>& link) {
    const absl::Status started =
        options_.interrupted() ? absl::CancelledError() : AwaitStart(*link);
    why.Update(started);
    return !started.ok();
  });
  count_ = static_cast<int>(links_.size());
  if (count_ == 0) return why;
  return count_;
}

void RemoteWorkers::Leave() {
  count_ = 0;
  links_.clear();
}

void RemoteWorkers::Forked(bool in_fork) {
  in_fork_ = in_fork;
  if (in_fork) {
    notes_.clear();
    links_.resize(std::min<size_t>(links_.size(), 1));
  } else if (!links_.empty()) {
    links_.pop_front();
  }
}

void RemoteWorkers::AddNote(absl::string_view note) {
  if (!absl::c_linear_search(notes_, note)) notes_.emplace_back(note);
}

std::vector<std::string> RemoteWorkers::TakeNotes() {
  return std::exchange(notes_, {});
}

absl::Status RemoteWorkers::Prepare() {
  if (count_ == 0) return absl::OkStatus();
  if (links_.empty()) RECKON_RETURN_IF_ERROR(Request());
  absl::Status started = AwaitStart(*links_.front());
  if (started.ok() || in_fork_) return started;
  // The findings so far are worth the risk.
  Leave();
  return absl::OkStatus();
}

absl::StatusOr<Value> RemoteWorkers::Exchange(const Value& message) {
  if (count_ == 0) {
    own_.Send(message);
    return own_.Receive();
  }
  links_.front()->channel().Send(message);
  Value reply = links_.front()->Receive([&](absl::Duration silence) {
    return GivesUp(silence, options_.patience * 3 / 2 + kLastWait);
  });
  if (reply.Has("lost")) links_.pop_front();
  return reply;
}

}  // namespace reckon
