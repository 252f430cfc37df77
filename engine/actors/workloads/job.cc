#include <algorithm>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/actors/workloads/model.h"
#include "engine/actors/workloads/pod_summary.h"
#include "model/base/timestamp.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kIndex[] = "batch.kubernetes.io/job-completion-index";
// How many finished Pods the status lists at once, which bounds its size.
constexpr size_t kMaxListedPods = 20;

int IndexOf(const Value& pod) {
  int index = 0;
  return absl::SimpleAtoi(AnnotationsOf(pod)[kIndex].as_string(), &index)
             ? index
             : -1;
}

// "0-2,5" and back.
IntervalSet ParseIndexes(absl::string_view text, int64_t end) {
  IntervalSet indexes;
  for (absl::string_view range : absl::StrSplit(text, ',', absl::SkipEmpty())) {
    const std::vector<absl::string_view> bounds = absl::StrSplit(range, '-');
    int first = 0;
    int last = 0;
    if (!absl::SimpleAtoi(bounds.front(), &first) ||
        !absl::SimpleAtoi(bounds.back(), &last))
      continue;
    indexes.Insert(first, std::min<int64_t>(last, end - 1));
  }
  return indexes;
}

std::string FormatIndexes(const IntervalSet& indexes) {
  std::string text;
  for (const auto& [first, last] : indexes.runs()) {
    absl::StrAppend(&text, text.empty() ? "" : ",", first);
    if (last > first)
      absl::StrAppend(&text, last > first + 1 ? "-" : ",", last);
  }
  return text;
}

Step Untrack(const Value& pod, const Look& look) {
  return PatchStep(look, kPods, pod, WithoutFinalizer(pod, kJobTracking));
}

// Lets go of the Pods that no Job will count any more.
Step UntrackAbandoned(const ObjectKey& key, const Look& look) {
  const Index::Items& ownerless = look.index.TrackedPods(key.ns, "");
  if (!ownerless.empty())
    return Untrack(look.state.Get(ownerless.begin()->key), look);
  const Index::Items& tracked = look.index.TrackedPods(key.ns, key.name);
  if (tracked.empty()) return std::nullopt;
  const Value& job = look.state.Get(key);
  // They are sorted by their Job's UID, so any other shows at one of the ends.
  for (const Index::Item* item : {&*tracked.begin(), &*tracked.rbegin()}) {
    const Value& pod = look.state.Get(item->key);
    if (IsDeleting(job) || UidOf(job) != ControllerOf(pod)["uid"].as_string())
      return Untrack(pod, look);
  }
  return std::nullopt;
}

struct JobPods {
  explicit JobPods(const Value& /*basis*/) {}

  void Count(const Value& pod, int sign) {
    const bool ended = HasEnded(pod);
    if (pod["status"]["phase"] == "Failed")
      CountIn(failure_times, ReadyTime(pod), sign);
    if (ended || IsDeleting(pod)) {
      if (!ended) terminating += sign;
      if (!HasFinalizer(pod, kJobTracking)) return;
      ListIn(uncounted, AgeOf(pod), pod, sign);
      ListIn(uncounted_by_uid, std::string(UidOf(pod)), pod, sign);
      return;
    }
    ListIn(active, AgeOf(pod), pod, sign);
    if (IsReady(pod)) ready += sign;
    for (const Value& container : pod["status"]["containerStatuses"].items())
      restarts += sign * container["restartCount"].as_int();
    const int index = IndexOf(pod);
    CountIn(by_index, index, sign);
    if (by_index.contains(index)) {
      indexes.Insert(index);
    } else {
      indexes.Erase(index);
    }
  }

  std::map<absl::Time, int64_t> failure_times;
  int64_t terminating = 0;
  // Finished or being deleted, and still tracked.
  std::map<Age, Value> uncounted;
  std::map<std::string, Value> uncounted_by_uid;

  // The rest are of the active Pods.
  std::map<Age, Value> active;
  int64_t ready = 0;
  int64_t restarts = 0;
  std::map<int, int64_t> by_index;
  IntervalSet indexes;
};

class Run {
 public:
  Run(const Value& job, const JobPods& pods, Look& look)
      : job_(job),
        spec_(job["spec"]),
        look_(look),
        pods_(pods),
        active_(pods.active),
        indexed_(spec_["completionMode"] == "Indexed"),
        completed_(ParseIndexes(job["status"]["completedIndexes"].as_string(),
                                spec_["completions"].as_int())),
        counting_(PodsToCount()) {}

  // The status is written first, so that each later step follows from it.
  Step Next() {
    if (Step step = StatusStep(look_, kJobs, job_, WithVerdict(WithCounts())))
      return step;
    if (!counting_.empty()) return Untrack(counting_.begin()->second, look_);
    const int64_t wanted = WantedPods();
    if (std::ssize(active_) > wanted) {
      // A Pod that the Job itself stops is no failure, unless the Job failed.
      const Value& pod = active_.rbegin()->second;
      if (HasFinalizer(pod, kJobTracking) &&
          !ConditionHolds(job_, "FailureTarget"))
        return Untrack(pod, look_);
      return DeleteStep(look_, kPods, pod, Propagation::kBackground);
    }
    const bool may_start =
        spec_.Has("completions") || job_["status"]["succeeded"].as_int() == 0;
    if (std::ssize(active_) < wanted && may_start &&
        look_.Reached(EndOfBackoff()))
      return CreateStep(look_, kPods, NewWorker());
    return std::nullopt;
  }

 private:
  // Those that the status lists already, and then the oldest.
  std::map<Age, Value> PodsToCount() const {
    std::map<Age, Value> pods;
    for (const Member& listed :
         job_["status"]["uncountedTerminatedPods"].members()) {
      for (const Value& uid : listed.value.items()) {
        const auto pod = pods_.uncounted_by_uid.find(uid.copy_string());
        if (pod != pods_.uncounted_by_uid.end())
          pods.emplace(AgeOf(pod->second), pod->second);
      }
    }
    for (const auto& entry : pods_.uncounted) {
      if (pods.size() >= kMaxListedPods) break;
      pods.insert(entry);
    }
    return pods;
  }

  int64_t WantedPods() const {
    if (spec_["suspend"].as_bool() || ConditionHolds(job_, "FailureTarget") ||
        ConditionHolds(job_, "SuccessCriteriaMet"))
      return 0;
    const int64_t parallelism = spec_["parallelism"].as_int();
    if (!spec_.Has("completions")) return parallelism;
    return std::min(parallelism, spec_["completions"].as_int() -
                                     job_["status"]["succeeded"].as_int());
  }

  // Ten seconds after the first failure, doubling up to ten minutes.
  absl::Time EndOfBackoff() const {
    const absl::Time last = pods_.failure_times.empty()
                                ? absl::InfinitePast()
                                : pods_.failure_times.rbegin()->first;
    const int64_t doublings =
        std::clamp<int64_t>(job_["status"]["failed"].as_int() - 1, 0, 6);
    return last + std::min(absl::Seconds(10 << doublings), absl::Minutes(10));
  }

  Value NewWorker() const {
    Value pod = WithFinalizer(NewPod(job_, spec_["template"]), kJobTracking);
    if (!indexed_) return pod;
    int64_t index = completed_.NextAbsent(0);
    while (pods_.indexes.NextAbsent(index) != index)
      index = completed_.NextAbsent(pods_.indexes.NextAbsent(index));
    const std::string name = absl::StrCat(NameOf(job_), "-", index);
    pod = WithLabel(WithAnnotation(pod, kIndex, absl::StrCat(index)), kIndex,
                    absl::StrCat(index));
    const Value variable =
        Value::Object({{"name", "JOB_COMPLETION_INDEX"}})
            .WithPath({"valueFrom", "fieldRef", "fieldPath"},
                      absl::StrCat("metadata.labels['", kIndex, "']"));
    std::vector<Value> containers;
    for (const Value& container : pod["spec"]["containers"].items())
      containers.push_back(
          container.With("env", container["env"].WithAppended(variable)));
    return WithMetadata(pod, "generateName", name + "-")
        .With("spec",
              pod["spec"]
                  .With("hostname", name)
                  .With("containers", Value::Array(std::move(containers))));
  }

  // A finished Pod is listed, then untracked, and only then counted, so that it
  // counts once whatever happens in between.
  Value WithCounts() const {
    Value status = job_["status"];
    Value listed = Value::Object();
    IntervalSet completed = completed_;
    for (const auto& [age, pod] : counting_) {
      const absl::string_view outcome =
          pod["status"]["phase"] == "Succeeded" ? "succeeded" : "failed";
      if (indexed_ && outcome == "succeeded") {
        if (IndexOf(pod) >= 0) completed.Insert(IndexOf(pod));
      } else {
        listed = listed.With(outcome, listed[outcome].WithAppended(UidOf(pod)));
      }
    }
    for (absl::string_view outcome : {"failed", "succeeded"}) {
      const absl::Span<const Value> before =
          job_["status"]["uncountedTerminatedPods"][outcome].items();
      const auto untracked = std::count_if(
          before.begin(), before.end(),
          [&](const Value& uid) { return !listed[outcome].Contains(uid); });
      status = status.With(outcome, status[outcome].as_int() + untracked);
    }
    if (indexed_) {
      int64_t succeeded = 0;
      for (const auto& [first, last] : completed.runs())
        succeeded += last - first + 1;
      status = status.With("completedIndexes", FormatIndexes(completed))
                   .With("succeeded", succeeded);
    }
    if (!spec_["suspend"].as_bool() &&
        (!status.Has("startTime") || ConditionHolds(job_, "Suspended")))
      status = status.With("startTime", FormatTimestamp(look_.now));
    return job_.With("status", status.With("active", active_.size())
                                   .With("ready", pods_.ready)
                                   .With("terminating", pods_.terminating)
                                   .With("uncountedTerminatedPods", listed));
  }

  int64_t Failures(const Value& status) const {
    const int64_t restarts = pods_.restarts;
    // Containers that restart in place reach the limit, where Pods must pass
    // it.
    return std::max(status["failed"].as_int(), restarts > 0 ? restarts + 1 : 0);
  }

  // A Job first announces its end, and ends once its Pods have.
  Value WithVerdict(Value job) const {
    const Value status = job["status"];
    const auto set = [&](absl::string_view type, bool holds,
                         absl::string_view reason, absl::string_view message) {
      job = WithCondition(job, type, holds, reason, message, look_.now);
    };
    const bool suspended = spec_["suspend"].as_bool();
    if (!ConditionHolds(job, "FailureTarget") &&
        !ConditionHolds(job, "SuccessCriteriaMet")) {
      const Value& deadline = spec_["activeDeadlineSeconds"];
      if (Failures(status) > spec_["backoffLimit"].as_int()) {
        set("FailureTarget", true, "BackoffLimitExceeded",
            "Job has reached the specified backoff limit");
      } else if (!deadline.is_null() && !suspended &&
                 look_.Reached(TimeOf(status["startTime"]) +
                               absl::Seconds(deadline.as_int()))) {
        set("FailureTarget", true, "DeadlineExceeded",
            "Job was active longer than specified deadline");
      } else if (active_.empty() && status["succeeded"].as_int() >=
                                        spec_["completions"].as_int(1)) {
        set("SuccessCriteriaMet", true, "CompletionsReached",
            "Reached expected number of succeeded pods");
      } else if (suspended != ConditionHolds(job, "Suspended")) {
        set("Suspended", suspended, suspended ? "JobSuspended" : "JobResumed",
            suspended ? "Job suspended" : "Job resumed");
      }
    }
    if (!active_.empty() || pods_.terminating > 0 || !counting_.empty())
      return job;
    for (const auto& [announced, final] :
         {std::pair("FailureTarget", "Failed"),
          std::pair("SuccessCriteriaMet", "Complete")}) {
      const Value condition = ConditionOf(job, announced);
      if (condition["status"] == "True")
        set(final, true, condition["reason"].as_string(),
            condition["message"].as_string());
    }
    return ConditionHolds(job, "Complete")
               ? job.WithPath({"status", "completionTime"},
                              FormatTimestamp(look_.now))
               : job;
  }

  const Value& job_;
  const Value& spec_;
  Look& look_;
  const JobPods& pods_;
  const std::map<Age, Value>& active_;
  const bool indexed_;
  const IntervalSet completed_;
  const std::map<Age, Value> counting_;
};

}  // namespace

Step NextForJob(const ObjectKey& key, Look& look) {
  if (Step step = UntrackAbandoned(key, look)) return step;
  const Value& job = look.state.Get(key);
  const Value& manager = job["spec"]["managedBy"];
  if (job.is_null() || IsDeleting(job) ||
      (!manager.is_null() && manager != "kubernetes.io/job-controller"))
    return std::nullopt;
  if (ConditionHolds(job, "Complete") || ConditionHolds(job, "Failed")) {
    const Value& seconds = job["spec"]["ttlSecondsAfterFinished"];
    const absl::Time ended = TimeOf(ConditionOf(
        job, ConditionHolds(job, "Complete") ? "Complete"
                                             : "Failed")["lastTransitionTime"]);
    if (seconds.is_null() ||
        !look.Reached(ended + absl::Seconds(seconds.as_int())))
      return std::nullopt;
    return DeleteStep(look, kJobs, job, Propagation::kForeground);
  }
  const ClaimedPods<JobPods> claimed =
      ClaimPods<JobPods>(key, job, nullptr, look);
  return claimed.step.has_value() ? claimed.step
                                  : Run(job, claimed.summary, look).Next();
}

}  // namespace reckon
