// Notices where an audit log lacks a stretch. Every policy leaves some writes
// out, so a gap is only what stands out from the log so far.

#ifndef RECKON_ENGINE_AUDIT_GAP_FINDER_H_
#define RECKON_ENGINE_AUDIT_GAP_FINDER_H_

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "engine/audit/audit_record.h"
#include "model/event.pb.h"

namespace reckon {

class GapFinder {
 public:
  // The gap before this record, if there is one. `version` is the log's so far.
  // `unnumbered` gives how many resourceVersions since that can have gone to
  // recorded writes that do not tell their own.
  std::optional<proto::Gap> Before(const AuditRecord& record, uint64_t version,
                                   absl::FunctionRef<uint64_t()> unnumbered);

 private:
  int64_t first_micros_ = 0;
  int64_t last_micros_ = 0;
  int64_t records_ = 0;
  // The first answers may be of writes that changed nothing, with old numbers.
  bool has_current_version_ = false;
  uint64_t numbered_writes_ = 0;
  uint64_t skipped_versions_ = 0;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_AUDIT_GAP_FINDER_H_
