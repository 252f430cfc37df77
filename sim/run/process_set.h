// The processes of a run, and the faults that can strike them.

#ifndef RECKON_SIM_RUN_PROCESS_SET_H_
#define RECKON_SIM_RUN_PROCESS_SET_H_

#include <list>
#include <map>
#include <string>
#include <vector>

#include "sim/run/process_link.h"

namespace reckon::sim {

class Fleet final : private WebhookCaller {
 public:
  struct Start {
    Action action;
    Program program;
  };

  Fleet(World& world, const Driver& driver);
  ~Fleet() override { world_.set_webhooks(nullptr); }

  std::list<Life>& lives() { return lives_; }
  // The programs that wait to start, by name.
  std::map<std::string, Start>& starts() { return starts_; }

  // Ends every process, and lets each program start again.
  void RestartAll();
  void Launch(const std::string& name);
  // Destroys the processes that have exited; all but deposed ones come back.
  void Reap();
  void Shutdown() { lives_.clear(); }

  // See Life::NoteDisturbance.
  void NoteDisturbance();

  // A process that hides its timers; null if there is none.
  Life* Sleeper();

  // Whether each process that caches the object's kind has heard that a
  // controller made it.
  bool AllKnowOf(const ObjectKey& key) const;

  // The faults that may strike a process right after `last`.
  void ListFaults(const Action& last, std::vector<Choice>& faults);
  // One of those.
  void Strike(const Choice& fault);

 private:
  absl::StatusOr<Value> Call(const WebhookCall& call) override;
  // Starts the process if need be.
  Life& ProcessOf(const Program& program);
  void QueueStart(const Program& program);
  void Crash(std::list<Life>::iterator life);
  void ListWatchFaults(Life& life, Choice fault, std::vector<Choice>& faults);
  // The resourceVersions of a resource's changes in this run, latest first.
  std::vector<uint64_t> ChangesOf(const std::string& resource) const;

  World& world_;
  const Driver& driver_;
  const std::vector<Program> programs_;
  std::map<std::string, Afflictions> afflictions_;
  std::map<std::string, Start> starts_;
  std::list<Life> lives_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_PROCESS_SET_H_
