#include "engine/actors/workloads/pod_summary.h"

#include "model/object.h"

namespace reckon {

Age AgeOf(const Value& pod) {
  return {pod["metadata"]["creationTimestamp"].copy_string(),
          std::string(NameOf(pod))};
}

void ReadyPods::Count(const Value& pod, int sign) {
  if (!IsReady(pod)) return;
  size_ += sign;
  CountIn(by_ready_time_, ReadyTime(pod), sign);
}

int64_t ReadyPods::Available(const Value& owner, Look& look) const {
  const int64_t seconds = owner["spec"]["minReadySeconds"].as_int();
  int64_t available = size_;
  for (auto latest = by_ready_time_.rbegin();
       seconds != 0 && latest != by_ready_time_.rend() &&
       !look.Reached(latest->first + absl::Seconds(seconds));
       ++latest) {
    available -= latest->second;
  }
  return available;
}

Step UpdateMemo(const ObjectKey& key, const Value& owner, PodMemo& memo,
                const Look& look,
                absl::FunctionRef<void(const Value&, int)> count) {
  for (const std::string& name : std::exchange(memo.changed, {})) {
    if (const auto old = memo.counted.extract(name)) count(old.mapped(), -1);
    memo.unselected.erase(name);
    const Value& pod = look.state.Get({kPods, key.ns, name});
    if (ControllerKey(pod) != key ||
        ControllerOf(pod)["uid"].as_string() != UidOf(owner))
      continue;
    if (Selects(owner["spec"]["selector"], LabelsOf(pod))) {
      memo.counted[name] = pod;
      count(pod, 1);
    } else if (!IsDeleting(pod)) {
      memo.unselected.insert(name);
    }
  }
  return NextOwnershipChange(
      owner, kPods,
      memo.unselected.empty()
          ? Value()
          : look.state.Get({kPods, key.ns, *memo.unselected.begin()}),
      look);
}

}  // namespace reckon
