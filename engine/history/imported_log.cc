#include "engine/history/imported_log.h"

#include <algorithm>

#include "model/base/check.h"
#include "model/event_version.h"

namespace reckon {
namespace {

class VersionFinder {
 public:
  VersionFinder(Position start, uint64_t wanted)
      : wanted_(wanted), found_(start), highest_(start.resource_version) {}

  // Whether to go on.
  bool Add(const proto::Event& event) {
    if (!event.has_write()) return true;
    const proto::Observed& observed = event.write().observed();
    const uint64_t before = found_.resource_version;
    const uint64_t after = VersionAfter(event, before);
    uint64_t own = after > before ? after : observed.resource_version();
    if (observed.other_store() && (own < before || own - before > kSameStore))
      own = 0;
    // Each such write took a number of its own.
    const bool unnumbered = after == before &&
                            observed.resource_version() == 0 &&
                            observed.evidence() == proto::Observed::REQUEST;
    passed_ = own > wanted_ || (unnumbered && before + unnumbered_ >= wanted_);
    if (passed_) return false;
    unnumbered_ = after > before ? 0 : unnumbered_ + unnumbered;
    highest_ = after > before ? after : std::max(highest_, own);
    // A removal can take two numbers.
    if (observed.resource_version() == 0 && after == before)
      highest_ += observed.removes() ? 2 : 1;
    found_ = {event.sequence(), after};
    passed_ = own == wanted_;
    return !passed_;
  }

  VersionPlace place() const {
    return {found_, passed_ || wanted_ <= highest_};
  }

 private:
  // A number that is further than this from the log's is of another store.
  static constexpr uint64_t kSameStore = 1000;

  const uint64_t wanted_;
  Position found_;
  // The most that the cluster's number can be, had it no unrecorded writes.
  uint64_t highest_;
  uint64_t unnumbered_ = 0;  // Since the last numbered write.
  bool passed_ = false;
};

}  // namespace

bool IsImported(const EventLog& log) {
  bool imported = false;
  // Whoever reads on is told of any damage.
  log.Scan(1,
           [&](const proto::Event& event) {
             imported = event.has_import_start();
             return false;
           })
      .IgnoreError();
  return imported;
}

absl::StatusOr<VersionPlace> FindImportedVersion(const EventLog& log,
                                                 Position start,
                                                 uint64_t resource_version) {
  VersionFinder finder(start, resource_version);
  RECKON_RETURN_IF_ERROR(
      log.Scan(start.sequence + 1,
               [&](const proto::Event& event) { return finder.Add(event); }));
  return finder.place();
}

}  // namespace reckon
