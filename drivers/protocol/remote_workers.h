// Which of a driver's processes makes the next run: its own, or a worker.

#ifndef RECKON_DRIVERS_PROTOCOL_REMOTE_WORKERS_H_
#define RECKON_DRIVERS_PROTOCOL_REMOTE_WORKERS_H_

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "drivers/protocol/channel.h"
#include "drivers/protocol/worker_link.h"
#include "sim/search/driver_workers.h"

namespace reckon {

class RemoteWorkers final : public sim::DriverWorkers {
 public:
  struct Options {
    // Where the driver takes requests for workers.
    int socket = -1;
    // After which a worker says that it hangs, if it still can.
    absl::Duration patience;
    std::function<bool()> interrupted;
  };

  RemoteWorkers(Channel& own, Options options)
      : own_(own), options_(std::move(options)) {}

  void Start(int count) override;
  absl::StatusOr<int> Enter() override;
  void Leave() override;
  void Forked(bool in_fork) override;
  std::vector<std::string> TakeNotes() override;

  // How many may work at once; 0 while the driver's own process makes the runs.
  int count() const { return count_; }

  bool interrupted() const { return options_.interrupted(); }

  // Before each run. It replaces a worker that was lost.
  absl::Status Prepare();
  // Gives the reply. One from a worker may have `lost`, which ends that worker.
  absl::StatusOr<Value> Exchange(const Value& message);
  bool sends_raw_bodies() const { return own_.raw_bodies(); }

  // For the report, unless it has that note already.
  void AddNote(absl::string_view note);

 private:
  absl::Status Request();
  absl::Status AwaitStart(WorkerLink& link) const;
  bool GivesUp(absl::Duration silence, absl::Duration limit) const;

  Channel& own_;
  const Options options_;
  int count_ = 0;
  bool in_fork_ = false;
  // The first makes this process's runs.
  std::deque<std::unique_ptr<WorkerLink>> links_;
  absl::Status requested_;
  std::vector<std::string> notes_;
};

}  // namespace reckon

#endif  // RECKON_DRIVERS_PROTOCOL_REMOTE_WORKERS_H_
