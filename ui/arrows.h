// Which write led to which later event.

#ifndef RECKON_UI_ARROWS_H_
#define RECKON_UI_ARROWS_H_

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/state.h"
#include "log/event_log.h"

namespace reckon::ui {

struct Arrow {
  enum class Kind {
    kWoke,    // To the start of a reconcile.
    kMissed,  // To a read that did not show the write.
    // To a request outside any reconcile, where the log records no cause.
    kInferred,
  };

  Kind kind;
  uint64_t from;
  uint64_t to;
};

class ArrowFinder {
 public:
  // Give it every event in order, as Replay does, with the state after it.
  void Add(const proto::Event& event, const Change* change, const State& state);

  // In order of `to`.
  const std::vector<Arrow>& arrows() const { return arrows_; }

 private:
  struct Write {
    uint64_t sequence = 0;
    uint64_t cause = 0;
    std::string actor;
    std::string resource;
  };
  // The latest writes to one object and to any of its dependents, and each
  // actor's latest request about it.
  struct Activity {
    Write own;
    Write intent;  // Its own, but not to its status.
    Write dependent;
    std::map<std::string, uint64_t> requests;
  };

  void AddMisses(const proto::Event& read);
  void AddRequest(const proto::Event& event, const Value& object);
  uint64_t InferCause(const proto::Event& event, const Value& object);
  bool Hears(const proto::Event& event, const std::string& resource) const;

  std::vector<Arrow> arrows_;
  std::map<std::string, std::deque<Change>> recent_;      // By resource.
  std::map<std::string, std::set<std::string>> watched_;  // By actor.
  absl::flat_hash_map<std::string, Activity> activity_;   // By UID.
};

}  // namespace reckon::ui

#endif  // RECKON_UI_ARROWS_H_
