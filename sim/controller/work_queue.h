// A controller's queue: deduplicating, delaying and rate-limited.

#ifndef RECKON_SIM_CONTROLLER_WORK_QUEUE_H_
#define RECKON_SIM_CONTROLLER_WORK_QUEUE_H_

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "absl/time/time.h"
#include "sim/client/names.h"
#include "sim/driver.h"

namespace reckon::sim {

// A name waits at most once. One that is added while it is being worked on
// joins the queue when that work is done.
class WorkQueue {
 public:
  WorkQueue(absl::Duration first_retry, absl::Duration longest_retry)
      : first_retry_(first_retry), longest_retry_(longest_retry) {}

  void Add(const NamespacedName& name, Wake wake);

  bool empty() const { return order_.empty(); }
  const NamespacedName& front() const { return order_.front(); }
  // Starts work on the front name, and gives all that woke it.
  std::vector<Wake> Take();
  // Ends that work, and sets a timer if the outcome asks for one.
  void Done(const NamespacedName& name, const ReconcileOutcome& outcome,
            absl::Time now);
  size_t active() const { return active_.size(); }

  std::optional<absl::Time> NextTimer() const;
  void FireTimers(absl::Time now);

 private:
  struct Timer {
    absl::Time due;
    Wake::Reason reason;
  };

  // Of two timers for one name, the earlier stands.
  void AddAt(const NamespacedName& name, Timer timer);

  absl::Duration first_retry_;
  absl::Duration longest_retry_;
  std::deque<NamespacedName> order_;
  std::map<NamespacedName, std::vector<Wake>> waiting_;
  std::set<NamespacedName> active_;
  std::map<NamespacedName, Timer> timers_;
  std::map<NamespacedName, absl::Duration> last_retry_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CONTROLLER_WORK_QUEUE_H_
