#include "engine/audit/gap_finder.h"

#include <algorithm>

namespace reckon {
namespace {

// The API server makes a few writes of its own that no policy records.
constexpr uint64_t kFewestVersions = 8;
constexpr int64_t kShortestSilenceMicros = 300'000'000;
constexpr int64_t kFewestRecords = 10;
// How far above the mean a gap is.
constexpr int kVersionsFactor = 10;
constexpr int kSilenceFactor = 50;

}  // namespace

std::optional<proto::Gap> GapFinder::Before(
    const AuditRecord& record, uint64_t version,
    absl::FunctionRef<uint64_t()> unnumbered) {
  if (records_++ == 0) first_micros_ = last_micros_ = record.answered_micros;
  proto::Gap gap;
  gap.set_pause_micros(
      std::max<int64_t>(0, record.answered_micros - last_micros_));
  const bool was_silent = records_ > kFewestRecords &&
                          gap.pause_micros() >= kShortestSilenceMicros &&
                          gap.pause_micros() / kSilenceFactor >
                              (last_micros_ - first_micros_) / records_;
  last_micros_ += gap.pause_micros();

  const uint64_t made =
      record.is_write() && !record.is_of_other_store() ? record.version() : 0;
  const bool is_comparable = has_current_version_ && made > version;
  has_current_version_ |= record.is_sure_change();
  if (is_comparable) {
    uint64_t skipped = made - version - 1;
    const uint64_t least =
        std::max(kFewestVersions, skipped_versions_ /
                                      std::max<uint64_t>(1, numbered_writes_) *
                                      kVersionsFactor);
    if (skipped >= least) skipped -= std::min(skipped, unnumbered());
    // Gaps count towards the mean too, or a policy that leaves most writes out
    // would give one for each.
    ++numbered_writes_;
    skipped_versions_ += skipped;
    if (skipped >= least) {
      gap.set_kind(proto::Gap::VERSIONS);
      gap.set_first(version + 1);
      gap.set_last(made - 1);
      return gap;
    }
    if (skipped == 0) return std::nullopt;
  }
  if (!was_silent) return std::nullopt;
  gap.set_kind(proto::Gap::SILENCE);
  return gap;
}

}  // namespace reckon
