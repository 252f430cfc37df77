// The cache of one kind, filled by a list and a watch as client-go fills it.

#ifndef RECKON_SIM_CONTROLLER_INFORMER_H_
#define RECKON_SIM_CONTROLLER_INFORMER_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/kind.h"
#include "sim/controller/manager.h"
#include "sim/driver.h"

namespace reckon::sim {

class Informer {
 public:
  using Notify = std::function<void(ObjectEvent, Wake)>;

  // Sends the first list, which allows a stale answer.
  Informer(const Kind& kind, std::string actor, Wire& wire, Notify notify);

  const Kind& kind() const { return kind_; }
  bool synced() const { return synced_; }
  const std::map<NamespacedName, Value>& objects() const { return objects_; }
  // Answers a get or a list. A field selector may name any dotted path, as if
  // each had an index.
  Response Read(const Request& request) const;

  // The list or watch that is under way.
  CallId call() const { return call_; }
  void Answer(const Response& response);
  void Deliver(const WatchEvent& event);
  void Rewatch() { Send(Verb::kWatch); }

  std::optional<absl::Time> NextTimer() const { return relist_at_; }
  void FireTimers();

 private:
  void Send(Verb verb);
  void Replace(const Value& list);
  void Store(const Value& object, Wake::Reason reason, uint64_t write);
  void Tell(ObjectEvent event, Wake::Reason reason, uint64_t write);
  Response List(const Request& request) const;

  const Kind kind_;
  const std::string actor_;
  Wire& wire_;
  const Notify notify_;

  std::map<NamespacedName, Value> objects_;
  std::string resource_version_ = "0";
  bool synced_ = false;
  CallId call_ = 0;
  Verb verb_ = Verb::kList;
  std::optional<absl::Time> relist_at_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_CONTROLLER_INFORMER_H_
