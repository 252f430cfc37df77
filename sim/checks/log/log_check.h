// A check of a log that may be long, and that has no reconciles, no points of
// rest and no other run to compare with. It reads each event once.

#ifndef RECKON_SIM_CHECKS_LOG_LOG_CHECK_H_
#define RECKON_SIM_CHECKS_LOG_LOG_CHECK_H_

#include <memory>
#include <string>

#include "absl/time/time.h"
#include "engine/catalog.h"
#include "engine/state.h"
#include "model/event.pb.h"
#include "sim/checks/check.h"

namespace reckon::sim {

// What holds for the whole log.
struct LogFacts {
  std::string NameOf(const ObjectKey& key) const;

  std::shared_ptr<const Catalog> catalog;
  absl::Time end;
  // How long a controller may take to act, before it is taken never to.
  absl::Duration patience;
  bool is_imported = false;
  // Whether the cluster has a garbage collector.
  bool collects = true;
};

struct LoggedEvent {
  absl::Time time() const { return absl::FromUnixMicros(event.time_micros()); }
  // Whether the change is all the actor's own, and is known in full.
  bool is_known_change() const;

  const proto::Event& event;
  ObjectKey key;
  Role role;
  const Change* change;  // Null unless it is a write.
  const State& state;    // After it.
};

class LogCheck {
 public:
  // Both must outlive this.
  LogCheck(const LogFacts& facts, CheckResults& results)
      : facts_(facts), results_(results) {}
  virtual ~LogCheck() = default;

  virtual void Add(const LoggedEvent& logged) = 0;
  virtual void Finish(const State& state) = 0;

 protected:
  const LogFacts& facts() const { return facts_; }
  CheckResults& results() const { return results_; }

 private:
  const LogFacts& facts_;
  CheckResults& results_;
};

// To the second, or for less than a minute to the millisecond.
std::string DescribeDuration(absl::Duration duration);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CHECKS_LOG_LOG_CHECK_H_
