// Keeps apart, for watchers, writes that a real server commits apart.
//
// There each write is a round trip to etcd, so a controller gets to act on an
// object between two of them. reckon may commit both within microseconds, and a
// cache would then pass over the first. So watches get the second a little
// later, and the client that caused it gets its answer then.

#ifndef RECKON_SERVER_API_WRITE_SPACING_H_
#define RECKON_SERVER_API_WRITE_SPACING_H_

#include <cstdint>
#include <deque>
#include <map>
#include <optional>

#include "absl/time/time.h"
#include "engine/state.h"

namespace reckon {

class WriteSpacing {
 public:
  enum class Scope {
    kRemovals,   // An object goes just after it got its deletionTimestamp.
    kAllWrites,  // Any two changes of one object.
  };

  static constexpr absl::Duration kGap = absl::Milliseconds(5);
  // Watches never fall further behind, however many objects go at once.
  static constexpr absl::Duration kMaxLag = absl::Seconds(1);

  // Watches get nothing from `resource_version` on before `until`.
  struct Hold {
    uint64_t resource_version;
    absl::Time until;
  };

  explicit WriteSpacing(Scope scope) : scope_(scope) {}

  // Must hear of every change, in order.
  void Observe(const Change& change, absl::Time now);

  // The earliest hold that is in force.
  std::optional<Hold> FirstHold(absl::Time now) const;
  // The end of the last hold on a change after `resource_version`, which is the
  // distant past if there is none.
  absl::Time EndOfHoldsAfter(uint64_t resource_version) const;

 private:
  void Forget(absl::Time now);

  Scope scope_;
  std::deque<Hold> holds_;
  // When watches get, or got, the changes that a later one must keep clear of.
  std::map<ObjectKey, absl::Time> sent_at_;
  std::deque<std::pair<absl::Time, ObjectKey>> sent_in_order_;
};

}  // namespace reckon

#endif  // RECKON_SERVER_API_WRITE_SPACING_H_
