// Puts requests, which come in the order of their answers, into the order in
// which the cluster carried them out. Answers overtake each other, and the
// clocks of API servers differ, but resourceVersions do not lie.

#ifndef RECKON_ENGINE_AUDIT_COMMIT_ORDER_H_
#define RECKON_ENGINE_AUDIT_COMMIT_ORDER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "engine/audit/audit_record.h"
#include "model/object_key.h"

namespace reckon {

class CommitOrder {
 public:
  explicit CommitOrder(std::function<void(AuditRecord)> emit)
      : emit_(std::move(emit)) {}

  // Holds it back for as long as a later one may prove to precede it.
  void Add(AuditRecord record);
  void Finish();

  // The most resourceVersions that can have gone to those that are held back,
  // had arrived by that time, and do not tell their own.
  uint64_t UnnumberedWrites(int64_t time_micros) const;

 private:
  struct Held {
    AuditRecord record;
    uint64_t version = 0;
    bool removes = false;
  };
  // A version, whether the write may have changed nothing, its arrival and its
  // ID.
  using Rank = std::tuple<uint64_t, bool, int64_t, uint64_t>;

  static Rank RankOf(const Held& held, uint64_t id);
  static bool Precedes(const Held& write, bool answered_first,
                       const Held& other);
  void Emit(uint64_t id);

  const std::function<void(AuditRecord)> emit_;
  std::map<uint64_t, Held> held_;  // By ID, which counts them.
  std::set<Rank> numbered_writes_;
  std::set<std::pair<ObjectKey, uint64_t>> writes_by_key_;
  uint64_t next_id_ = 0;
  size_t bytes_ = 0;
  uint64_t version_ = 0;  // The highest that has been emitted.
};

}  // namespace reckon

#endif  // RECKON_ENGINE_AUDIT_COMMIT_ORDER_H_
