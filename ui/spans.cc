#include "ui/spans.h"

#include <algorithm>
#include <limits>

#include "model/event.pb.h"

namespace reckon::ui {

void SpanFinder::Add(const proto::Event& event, Mark mark, uint32_t lane) {
  const uint64_t at = event.sequence();
  if (const uint64_t number = event.reconcile(); number != 0) {
    const auto [known, is_new] = reconciles_.try_emplace(number, spans_.size());
    if (is_new)
      spans_.push_back({Span::Kind::kReconcile, lane, at, at, number});
    // One that a crash cuts short ends with its last request.
    Span& span = spans_[known->second];
    span.to = at;
    if (mark == Mark::kFailure) span.kind = Span::Kind::kFailedReconcile;
  }
  if (mark == Mark::kDelivery) AddLag(lane, event.delivery().write(), at);
  if (mark == Mark::kCrash &&
      outages_.try_emplace(lane, spans_.size()).second) {
    spans_.push_back(
        {Span::Kind::kDown, lane, at, std::numeric_limits<uint64_t>::max()});
  }
  if (mark == Mark::kProcess) {
    if (const auto outage = outages_.extract(lane)) {
      spans_[outage.mapped()].to = at;
    }
  }
}

void SpanFinder::AddLag(uint32_t lane, uint64_t from, uint64_t to) {
  if (from == 0 || from + 1 >= to) return;
  if (const auto last = lags_.find(lane); last != lags_.end()) {
    Span& span = spans_[last->second];
    if (from <= span.to) {
      span.from = std::min(span.from, from);
      span.to = to;
      return;
    }
  }
  lags_[lane] = spans_.size();
  spans_.push_back({Span::Kind::kLag, lane, from, to});
}

uint64_t SpanFinder::BeginningOf(uint64_t reconcile) const {
  const auto found = reconciles_.find(reconcile);
  return found == reconciles_.end() ? 0 : spans_[found->second].from;
}

}  // namespace reckon::ui
