#include "server/http/transfer_budget.h"

#include <utility>

namespace reckon {

TransferBudget::Claim::Claim(TransferBudget& budget, size_t bytes,
                             absl::Time now, std::function<void()> cut)
    : budget_(budget),
      had_room_(budget.MakeRoom(bytes, now)),
      transfer_(budget.transfers_.insert(budget.transfers_.end(),
                                         {bytes, now, std::move(cut)})) {
  budget_.held_ += bytes;
}

TransferBudget::Claim::~Claim() {
  budget_.held_ -= transfer_->bytes;
  budget_.transfers_.erase(transfer_);
}

bool TransferBudget::MakeRoom(size_t bytes, absl::Time now) {
  const auto has_room = [&] { return held_ == 0 || held_ + bytes <= kBytes; };
  for (Transfer& transfer : transfers_) {
    if (has_room() || now - transfer.start < kGrace) break;
    held_ -= std::exchange(transfer.bytes, 0);
    transfer.cut();
  }
  return has_room();
}

}  // namespace reckon
