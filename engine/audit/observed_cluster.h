// Works out what each request of an audit log did to the cluster, from its
// answer, and records that. What no answer tells is marked as unknown.

#ifndef RECKON_ENGINE_AUDIT_OBSERVED_CLUSTER_H_
#define RECKON_ENGINE_AUDIT_OBSERVED_CLUSTER_H_

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "engine/audit/audit_record.h"
#include "engine/catalog_cache.h"
#include "engine/history/recorder.h"
#include "model/object_key.h"

namespace reckon {

class ObservedCluster {
 public:
  // The recorder must outlive this.
  explicit ObservedCluster(Recorder& recorder) : recorder_(recorder) {}

  // Requests come in the order in which they were carried out, with their
  // actors.
  void Add(const AuditRecord& record);
  void AddDumped(const ObjectKey& key, const Value& object,
                 int64_t time_micros);
  void AddGap(const proto::Gap& gap, int64_t time_micros);

  // The most resourceVersions that writes can have taken since the last one
  // that told its own.
  uint64_t unnumbered() const { return unnumbered_; }
  uint64_t unknown_bodies() const { return unknown_bodies_; }

 private:
  using Evidence = proto::Observed::Evidence;
  // A change to record.
  struct Result {
    Value object;
    uint64_t version = 0;
    bool removes = false;
    bool body_unknown = false;
    bool includes_earlier = false;
  };

  void AddRead(const AuditRecord& record);
  void AddWrite(const AuditRecord& record);
  void AddAnswered(const AuditRecord& record, const ObjectKey& key,
                   const Value& object, bool is_whole);
  void AddDeletion(proto::Event event, const ObjectKey& key, const Value& last,
                   bool nothing_holds_it);
  void AddCollectionDeletion(const AuditRecord& record);
  void AddUnknown(const AuditRecord& record, const ObjectKey& key);
  // Takes in a state that an object is known to have had by now.
  void Learn(const ObjectKey& key, const Value& object, Evidence evidence);
  void ExpireEvents();

  void Record(proto::Event event, const ObjectKey& key, const Result& result,
              Evidence evidence = proto::Observed::REQUEST);
  void Infer(const ObjectKey& key, const Result& result, Evidence evidence);
  void InferRemoval(const ObjectKey& key, Evidence evidence);
  void RemoveContents(const ObjectKey& key);
  void RecordOther(proto::Event event);

  Value Held(const ObjectKey& key) const { return recorder_.state().Get(key); }
  // What is held, or else an object of which only the name is known.
  Value HeldOrNamed(const ObjectKey& key, const proto::Event& request);
  Value Stored(const Value& served);
  const Catalog& catalog() { return *catalogs_.For(recorder_.state()); }
  bool IsFromBeforeGap(const Value& object) const;

  Recorder& recorder_;
  CatalogCache catalogs_{Release()};
  int64_t now_micros_ = 0;
  uint64_t last_gap_ = 0;
  uint64_t version_at_gap_ = 0;
  uint64_t unnumbered_ = 0;
  uint64_t unknown_bodies_ = 0;
  // The UIDs of recent removals, which a stale read must not bring back.
  std::set<std::string, std::less<>> removed_;
  std::deque<std::pair<int64_t, std::string>> removals_;
  // When each Event was last written, both ways.
  std::map<ObjectKey, int64_t> event_times_;
  std::set<std::pair<int64_t, ObjectKey>> events_by_time_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_AUDIT_OBSERVED_CLUSTER_H_
