// The watches of one process, and how far the caches that they fill have got.

#ifndef RECKON_SIM_RUN_WATCHES_H_
#define RECKON_SIM_RUN_WATCHES_H_

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/driver.h"
#include "sim/run/action.h"
#include "sim/run/world.h"

namespace reckon::sim {

// An API server that lags on one resource, as a restarted process meets it. It
// answers only the lists that allow a stale answer.
struct OldView {
  uint64_t resource_version = 0;
  // How many more lists it answers: one for each cache of the resource.
  int lists = 0;
  // A streamed list is never stale. So this server refuses as many, as one
  // without that feature does, and client-go falls back to a plain list.
  int refusals = 0;
};
using OldViews = std::map<std::string, OldView>;  // By resource.

class Watches {
 public:
  struct Stream {
    struct Pending {
      Action action;
      WatchEvent event;
    };

    std::string resource;
    Watch watch;
    // The objects of a streamed list and its closing bookmark. client-go shows
    // none of them until it has all, so they go with the answer to the request.
    std::vector<WatchEvent> list;
    std::deque<Pending> pending;
    // The resourceVersion that the process last heard on it, or asked for.
    uint64_t heard = 0;
    // When the server ends it.
    absl::Time deadline = absl::InfiniteFuture();
  };

  // All three must outlive this.
  Watches(World& world, const Program& program, OldViews& old_views)
      : world_(world), program_(program), old_views_(old_views) {}

  std::map<CallId, Stream>& streams() { return streams_; }

  Response ServeList(const Request& request);
  // If the answer is a success, the stream has that ID.
  Response Open(CallId id, const Request& request, absl::Duration timeout);
  // Queues the events of the latest changes.
  void Poll();
  // Takes a stream's next event and logs its delivery. An error ends the
  // stream.
  WatchEvent TakeEvent(CallId id);
  // Loses the stream's pending events.
  void Close(CallId id);

  // When the next stream times out; it first gets its pending events.
  absl::Time NextDeadline() const;
  std::vector<CallId> TimedOut() const;

  // The resourceVersion up to which every cache of these objects has been told
  // of them; 0 if there is none. With `heard`, only the cache that last heard
  // of that version counts.
  uint64_t PositionOf(const ObjectKey& key,
                      std::optional<uint64_t> heard = {}) const;

  // Whether a cache of the resource would accept a stale list after a restart.
  bool AcceptsOldView(const std::string& resource) const;
  // Whether a read at this position shows less than was there at the restart.
  bool IsOld(const std::string& resource, uint64_t position) const;
  bool IsAnyOld() const;
  bool MetOldView() const;
  // Whether a stream's next event is one that a stale restart made it miss.
  bool IsCatchingUp(const Stream& stream) const;

 private:
  struct View {
    uint64_t as_of = 0;        // Of the last list or event.
    uint64_t stale_until = 0;  // The head when an old list was served.
    bool accepts_old = false;
  };

  std::vector<WatchEvent> EventsOf(Stream& stream);
  void FetchList(Stream& stream);

  World& world_;
  const Program& program_;
  OldViews& old_views_;
  std::map<CallId, Stream> streams_;
  std::map<std::string, View> views_;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_WATCHES_H_
