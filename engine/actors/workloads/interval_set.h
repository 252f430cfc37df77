// A set of integers, kept as runs so that a gap is found without a scan.

#ifndef RECKON_ENGINE_ACTORS_WORKLOADS_INTERVAL_SET_H_
#define RECKON_ENGINE_ACTORS_WORKLOADS_INTERVAL_SET_H_

#include <cstdint>
#include <map>

namespace reckon {

class IntervalSet {
 public:
  // Both ends are included.
  void Insert(int64_t first, int64_t last);
  void Insert(int64_t number) { Insert(number, number); }
  void Erase(int64_t number);

  // The nearest integer that the set lacks, which may be `number` itself.
  int64_t NextAbsent(int64_t number) const;
  int64_t PreviousAbsent(int64_t number) const;

  // From each run's first integer to its last. No two runs touch.
  const std::map<int64_t, int64_t>& runs() const { return runs_; }

 private:
  std::map<int64_t, int64_t>::const_iterator RunOf(int64_t number) const;

  std::map<int64_t, int64_t> runs_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_WORKLOADS_INTERVAL_SET_H_
