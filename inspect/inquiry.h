// What the parts of an explanation look things up in.

#ifndef RECKON_INSPECT_INQUIRY_H_
#define RECKON_INSPECT_INQUIRY_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "engine/history/history.h"
#include "inspect/object_lifetimes.h"
#include "inspect/reconcile.h"
#include "inspect/survey.h"
#include "log/event_log.h"
#include "model/event.pb.h"

namespace reckon {

class Inquiry {
 public:
  // The log and its survey must outlive this.
  Inquiry(const EventLog& log, const Survey& survey)
      : log_(log), survey_(survey) {}

  // Reads the log up to this event. Call it first, and again to move on.
  absl::Status Read(uint64_t last_event);
  // Whether every later look-up could read the log.
  const absl::Status& status() const { return status_; }

  const Moment& moment() const { return moment_; }
  const ObjectLifetimes& lives() const { return lifetimes_; }
  proto::Event EventAt(uint64_t sequence);
  Reconcile ReconcileAt(uint64_t sequence);
  // The objects that name this one as an owner now.
  std::vector<const Lifetime*> DependentsOf(const Lifetime& owner) const;

  // In words: an object, the actor of an event, and what that actor did.
  std::string Name(const ObjectKey& key) const;
  std::string Who(uint64_t sequence);
  std::string What(uint64_t sequence) {
    return What(EventAt(sequence), nullptr);
  }
  std::string What(const proto::Event& event, const Change* change) const;

 private:
  const EventLog& log_;
  const Survey& survey_;
  Moment moment_;
  ObjectLifetimes lifetimes_;
  std::map<std::string, std::vector<const Lifetime*>> dependents_;
  std::map<uint64_t, Reconcile> reconciles_;  // Each costs a scan of the log.
  absl::Status status_;
};

}  // namespace reckon

#endif  // RECKON_INSPECT_INQUIRY_H_
