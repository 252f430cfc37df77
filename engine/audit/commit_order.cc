#include "engine/audit/commit_order.h"

#include <algorithm>
#include <vector>

#include "model/event_key.h"

namespace reckon {
namespace {

constexpr int64_t kHoldMicros = 60'000'000;
constexpr size_t kMostRecords = 4096;
constexpr size_t kMostBytes = 16 << 20;
// Of one object's writes, those that are compared with a request about it.
constexpr size_t kMostNeighbours = 8;

}  // namespace

void CommitOrder::Add(AuditRecord record) {
  const uint64_t id = next_id_++;
  const int64_t now = record.answered_micros;
  bytes_ += record.answer.bytes() + record.event.ask().body().size();
  Held held = {.version = record.version(), .removes = record.removes()};
  held.record = std::move(record);
  if (held.record.is_write()) {
    writes_by_key_.emplace(ToObjectKey(held.record.event.key()), id);
    if (held.version != 0 && !held.record.is_of_other_store())
      numbered_writes_.insert(RankOf(held, id));
  }
  held_.emplace(id, std::move(held));
  while (!held_.empty() &&
         (held_.size() > kMostRecords || bytes_ > kMostBytes ||
          now - held_.begin()->second.record.answered_micros > kHoldMicros)) {
    Emit(held_.begin()->first);
  }
}

void CommitOrder::Finish() {
  while (!held_.empty()) Emit(held_.begin()->first);
}

uint64_t CommitOrder::UnnumberedWrites(int64_t time_micros) const {
  uint64_t count = 0;
  for (const auto& [id, held] : held_) {
    const AuditRecord& record = held.record;
    if (record.is_write() && record.event.time_micros() <= time_micros &&
        (held.version == 0 || record.is_of_other_store()))
      count += 2 * std::max<uint64_t>(1, record.answer["items"].size());
  }
  return count;
}

CommitOrder::Rank CommitOrder::RankOf(const Held& held, uint64_t id) {
  const AuditRecord& record = held.record;
  return {held.version, !record.is_sure_change(),
          record.is_write() ? record.event.time_micros() : INT64_MAX, id};
}

// Both concern one name.
bool CommitOrder::Precedes(const Held& write, bool answered_first,
                           const Held& other) {
  const bool overlaps =
      write.record.event.time_micros() < other.record.answered_micros;
  // What made a request fail had happened by then.
  if (other.record.code == 404) return overlaps && write.removes;
  if (other.record.code == 409) return overlaps;
  if (!other.record.is_write()) return false;
  if (write.version != 0 && other.version != 0 &&
      write.version != other.version)
    return write.version < other.version;
  if (!write.record.uid().empty() && !other.record.uid().empty()) {
    const bool same = write.record.uid() == other.record.uid();
    if (same && write.removes != other.removes) return other.removes;
    if (!same && write.removes && other.record.code == 201 && overlaps)
      return true;
  }
  // Between equal versions, their ranks decide.
  return answered_first && (write.version == 0 || other.version == 0);
}

void CommitOrder::Emit(uint64_t id) {
  auto node = held_.extract(id);
  if (node.empty()) return;
  Held& held = node.mapped();
  const ObjectKey key = ToObjectKey(held.record.event.key());
  const Rank rank = RankOf(held, id);
  numbered_writes_.erase(rank);
  writes_by_key_.erase({key, id});
  bytes_ -= held.record.answer.bytes() + held.record.event.ask().body().size();

  const bool is_numbered =
      held.version != 0 && !held.record.is_of_other_store();
  while (is_numbered && version_ < held.version) {
    const auto next = numbered_writes_.lower_bound({version_ + 1, false, 0, 0});
    if (next == numbered_writes_.end() || *next > rank) break;
    Emit(std::get<3>(*next));
  }
  std::vector<uint64_t> earlier;
  auto neighbour = writes_by_key_.lower_bound({key, 0});
  for (size_t seen = 0;
       seen < kMostNeighbours && neighbour != writes_by_key_.end() &&
       neighbour->first == key;
       ++seen, ++neighbour) {
    if (Precedes(held_.at(neighbour->second), neighbour->second < id, held))
      earlier.push_back(neighbour->second);
  }
  for (const uint64_t each : earlier) Emit(each);
  if (is_numbered && held.record.is_write())
    version_ = std::max(version_, held.version);
  emit_(std::move(held.record));
}

}  // namespace reckon
