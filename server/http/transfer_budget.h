// Bounds the memory that slow clients can hold between them.

#ifndef RECKON_SERVER_HTTP_TRANSFER_BUDGET_H_
#define RECKON_SERVER_HTTP_TRANSFER_BUDGET_H_

#include <cstddef>
#include <functional>
#include <list>

#include "absl/time/time.h"

namespace reckon {

// Counts the large bodies and answers that are on their way. When there is no
// room for another, those that have taken too long are cut off.
class TransferBudget {
 private:
  struct Transfer {
    size_t bytes;
    absl::Time start;
    std::function<void()> cut;
  };

 public:
  static constexpr size_t kBytes = 256 << 20;
  // Messages up to this size are not counted, so they always pass.
  static constexpr size_t kSmallBytes = 128 << 10;
  static constexpr absl::Duration kGrace = absl::Seconds(5);

  // Counts a transfer for as long as it lives, whether or not there was room.
  class Claim {
   public:
    // `cut` must end the transfer soon, though not before it returns.
    Claim(TransferBudget& budget, size_t bytes, absl::Time now,
          std::function<void()> cut);
    Claim(const Claim&) = delete;
    ~Claim();

    // There is always room for one, however large.
    bool had_room() const { return had_room_; }

   private:
    TransferBudget& budget_;
    const bool had_room_;
    const std::list<Transfer>::iterator transfer_;
  };

 private:
  bool MakeRoom(size_t bytes, absl::Time now);

  std::list<Transfer> transfers_;  // The oldest first.
  size_t held_ = 0;
};

}  // namespace reckon

#endif  // RECKON_SERVER_HTTP_TRANSFER_BUDGET_H_
