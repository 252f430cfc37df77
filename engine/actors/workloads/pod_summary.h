// Keeps a model's summary of a workload's Pods up to date, Pod by Pod.

#ifndef RECKON_ENGINE_ACTORS_WORKLOADS_POD_SUMMARY_H_
#define RECKON_ENGINE_ACTORS_WORKLOADS_POD_SUMMARY_H_

#include <any>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "engine/actors/workloads/model.h"

namespace reckon {

// In all of these, `sign` is 1 to count a Pod in and -1 to count it out.

template <typename Key>
void CountIn(std::map<Key, int64_t>& counts, const Key& key, int sign) {
  if ((counts[key] += sign) == 0) counts.erase(key);
}

template <typename Key, typename Order>
void ListIn(std::map<Key, Value, Order>& pods, const Key& key, const Value& pod,
            int sign) {
  if (sign > 0) {
    pods[key] = pod;
  } else {
    pods.erase(key);
  }
}

// Orders Pods from the oldest: creationTimestamp, then name.
using Age = std::pair<std::string, std::string>;
Age AgeOf(const Value& pod);

class ReadyPods {
 public:
  // Passes over a Pod that is not ready.
  void Count(const Value& pod, int sign);

  int64_t size() const { return size_; }
  // How many have been ready for the owner's minReadySeconds.
  int64_t Available(const Value& owner, Look& look) const;

 private:
  int64_t size_ = 0;
  std::map<absl::Time, int64_t> by_ready_time_;
};

// Tells `count` of each change to the Pods that the owner controls and selects.
// Gives the step that adopts or releases a Pod, if there is one.
Step UpdateMemo(const ObjectKey& key, const Value& owner, PodMemo& memo,
                const Look& look,
                absl::FunctionRef<void(const Value&, int)> count);

template <typename Summary>
struct ClaimedPods {
  Summary& summary;
  std::set<std::string>& changed_others;  // As PodMemo's; the model empties it.
  Step step;
};

// A Summary is made from `basis`, and anew whenever that differs. It has
// `void Count(const Value& pod, int sign)`.
template <typename Summary>
ClaimedPods<Summary> ClaimPods(const ObjectKey& key, const Value& owner,
                               const Value& basis, const Look& look) {
  PodMemo& memo = look.index.MemoOf(key, owner, basis);
  if (!memo.summary.has_value()) memo.summary = Summary(basis);
  auto& summary = std::any_cast<Summary&>(memo.summary);
  return {summary, memo.changed_others,
          UpdateMemo(key, owner, memo, look, [&](const Value& pod, int sign) {
            summary.Count(pod, sign);
          })};
}

}  // namespace reckon

#endif  // RECKON_ENGINE_ACTORS_WORKLOADS_POD_SUMMARY_H_
