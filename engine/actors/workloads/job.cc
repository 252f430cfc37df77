#include <algorithm>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/actors/workloads/job_policies.h"
#include "engine/actors/workloads/model.h"
#include "engine/actors/workloads/pod_summary.h"
#include "model/base/timestamp.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kIndex[] = "batch.kubernetes.io/job-completion-index";
// On a Pod: how many before it have failed at its index.
constexpr char kFailures[] = "batch.kubernetes.io/job-index-failure-count";
constexpr char kIgnoredFailures[] =
    "batch.kubernetes.io/job-index-ignored-failure-count";
// How many finished Pods the status lists at once, which bounds its size.
constexpr size_t kMaxListedPods = 20;

int NumberIn(const Value& pod, absl::string_view annotation, int otherwise) {
  int number = 0;
  return absl::SimpleAtoi(AnnotationsOf(pod)[annotation].as_string(), &number)
             ? number
             : otherwise;
}

int IndexOf(const Value& pod) { return NumberIn(pod, kIndex, -1); }

int64_t EarlierTriesOf(const Value& pod) {
  return int64_t{NumberIn(pod, kFailures, 0)} +
         NumberIn(pod, kIgnoredFailures, 0);
}

// Ten seconds after the first failure, doubling up to ten minutes.
absl::Duration BackoffAfter(int64_t failures) {
  return std::min(absl::Seconds(10 << std::clamp<int64_t>(failures - 1, 0, 6)),
                  absl::Minutes(10));
}

// The first version of the models knew no policies.
Value SpecOf(const Value& job, const Look& look) {
  Value spec = job["spec"];
  if (look.config.extended()) return spec;
  for (absl::string_view field : {"backoffLimitPerIndex", "podFailurePolicy",
                                  "podReplacementPolicy", "successPolicy"})
    spec = spec.Without(field);
  return spec;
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
  explicit JobPods(const Value& replacement_policy)
      : waits_for_end(replacement_policy == "Failed") {}

  void Count(const Value& pod, int sign) {
    const bool ended = HasEnded(pod);
    if (pod["status"]["phase"] == "Failed") {
      CountIn(failure_times, ReadyTime(pod), sign);
      failed += sign;
    }
    if (HasFinalizer(pod, kJobTracking))
      CountIn(tries, {IndexOf(pod), EarlierTriesOf(pod)}, sign);
    if (ended || IsDeleting(pod)) {
      if (!ended) terminating += sign;
      if (!ended && waits_for_end) return CountIndex(pod, sign);
      if (!HasFinalizer(pod, kJobTracking)) return;
      ListIn(uncounted, AgeOf(pod), pod, sign);
      ListIn(uncounted_by_uid, std::string(UidOf(pod)), pod, sign);
      return;
    }
    ListIn(active, AgeOf(pod), pod, sign);
    if (IsReady(pod)) ready += sign;
    for (const Value& container : pod["status"]["containerStatuses"].items())
      restarts += sign * container["restartCount"].as_int();
    CountIndex(pod, sign);
  }

  void CountIndex(const Value& pod, int sign) {
    const int index = IndexOf(pod);
    CountIn(by_index, index, sign);
    if (by_index.contains(index)) {
      indexes.Insert(index);
    } else {
      indexes.Erase(index);
    }
  }

  // Whether a Pod that is being deleted keeps its place until it has ended.
  bool waits_for_end;
  std::map<absl::Time, int64_t> failure_times;
  int64_t failed = 0;
  // Of the tracked Pods, by index and EarlierTriesOf.
  std::map<std::pair<int, int64_t>, int64_t> tries;
  int64_t terminating = 0;
  // Finished or being deleted, and still tracked.
  std::map<Age, Value> uncounted;
  std::map<std::string, Value> uncounted_by_uid;

  // The rest are of the active Pods.
  std::map<Age, Value> active;
  int64_t ready = 0;
  int64_t restarts = 0;
  // These two are also of the Pods that keep their place.
  std::map<int, int64_t> by_index;
  IntervalSet indexes;
};

class Run {
 public:
  Run(const Value& job, const JobPods& pods, Look& look)
      : job_(job),
        spec_(SpecOf(job, look)),
        look_(look),
        pods_(pods),
        active_(pods.active),
        indexed_(spec_["completionMode"] == "Indexed"),
        completed_(ParseIndexes(job["status"]["completedIndexes"].as_string(),
                                spec_["completions"].as_int())),
        failed_(ParseIndexes(job["status"]["failedIndexes"].as_string(),
                             spec_["completions"].as_int())),
        to_replace_(PodsToReplace()),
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
    const int64_t places_taken =
        std::ssize(active_) + (pods_.waits_for_end ? pods_.terminating : 0);
    if (places_taken >= wanted || !may_start ||
        (!LimitsEachIndex() && !look_.Reached(EndOfBackoff())))
      return std::nullopt;
    const Value pod =
        WithFinalizer(NewPod(job_, spec_["template"]), kJobTracking);
    if (!indexed_) return CreateStep(look_, kPods, pod);
    const std::optional<int64_t> index = NextIndex();
    return index ? CreateStep(look_, kPods, AtIndex(pod, *index))
                 : std::nullopt;
  }

 private:
  bool LimitsEachIndex() const { return spec_.Has("backoffLimitPerIndex"); }
  bool IsEnding() const {
    return ConditionHolds(job_, "FailureTarget") ||
           ConditionHolds(job_, "SuccessCriteriaMet");
  }

  // A Pod that was listed as failed while it stopped may yet succeed.
  bool HasSucceeded(const Value& pod) const {
    return pod["status"]["phase"] == "Succeeded" &&
           !job_["status"]["uncountedTerminatedPods"]["failed"].Contains(
               UidOf(pod));
  }

  // Of a Pod that has failed.
  bool FailsItsIndex(const Value& pod) const {
    if (!LimitsEachIndex()) return false;
    const Value action = ActionFor(spec_, pod).action;
    return action == "FailIndex" ||
           (action != "Ignore" && NumberIn(pod, kFailures, 0) >=
                                      spec_["backoffLimitPerIndex"].as_int());
  }

  // By index. Only a failed Pod knows how often its index has failed, so it is
  // kept until the next Pod there has taken that over.
  std::map<int64_t, Value> PodsToReplace() const {
    std::map<int64_t, Value> pods;
    if (!LimitsEachIndex() || IsEnding()) return pods;
    for (const auto& [age, pod] : pods_.uncounted) {
      const int index = IndexOf(pod);
      if (index >= 0 && index < spec_["completions"].as_int() &&
          !HasSucceeded(pod) && !FailsItsIndex(pod) &&
          ActionFor(spec_, pod).action != "FailJob" &&
          completed_.NextAbsent(index) == index &&
          failed_.NextAbsent(index) == index &&
          !pods_.tries.contains({index, EarlierTriesOf(pod) + 1}))
        pods[index] = pod;
    }
    return pods;
  }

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
      const auto kept = to_replace_.find(IndexOf(entry.second));
      if (kept == to_replace_.end() || !kept->second.SameAs(entry.second))
        pods.insert(entry);
    }
    return pods;
  }

  int64_t WantedPods() const {
    if (spec_["suspend"].as_bool() || IsEnding()) return 0;
    const int64_t parallelism = spec_["parallelism"].as_int();
    if (!spec_.Has("completions")) return parallelism;
    return std::min(parallelism, spec_["completions"].as_int() -
                                     job_["status"]["succeeded"].as_int());
  }

  absl::Time EndOfBackoff() const {
    const absl::Time last = pods_.failure_times.empty()
                                ? absl::InfinitePast()
                                : pods_.failure_times.rbegin()->first;
    // A failure that the policy ignores is not counted, but backs off too.
    const int64_t seen = spec_.Has("podFailurePolicy") ? pods_.failed : 0;
    return last +
           BackoffAfter(std::max(job_["status"]["failed"].as_int(), seen));
  }

  // The lowest that has no Pod, is not done with, and is not backing off.
  std::optional<int64_t> NextIndex() const {
    for (int64_t index = 0; index < spec_["completions"].as_int();) {
      const int64_t free = failed_.NextAbsent(
          completed_.NextAbsent(pods_.indexes.NextAbsent(index)));
      if (std::exchange(index, free) != free) continue;
      const auto former = to_replace_.find(index);
      if (former == to_replace_.end() ||
          look_.Reached(ReadyTime(former->second) +
                        BackoffAfter(EarlierTriesOf(former->second) + 1)))
        return index;
      ++index;
    }
    return std::nullopt;
  }

  Value WithFailuresAt(Value pod, int64_t index) const {
    const auto former = to_replace_.find(index);
    if (former == to_replace_.end()) return WithAnnotation(pod, kFailures, "0");
    const Value& last = former->second;
    const absl::string_view raised = ActionFor(spec_, last).action == "Ignore"
                                         ? kIgnoredFailures
                                         : kFailures;
    for (absl::string_view name : {kFailures, kIgnoredFailures})
      pod = WithAnnotation(pod, name, AnnotationsOf(last)[name]);
    return WithAnnotation(pod, raised,
                          absl::StrCat(int64_t{NumberIn(last, raised, 0)} + 1));
  }

  Value AtIndex(Value pod, int64_t index) const {
    if (LimitsEachIndex()) pod = WithFailuresAt(pod, index);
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
    IntervalSet failed = failed_;
    for (const auto& [age, pod] : counting_) {
      const bool succeeded = HasSucceeded(pod);
      const absl::string_view outcome = succeeded ? "succeeded" : "failed";
      const int index = IndexOf(pod);
      if (!succeeded && index >= 0 && completed.NextAbsent(index) == index &&
          FailsItsIndex(pod))
        failed.Insert(index);
      if (indexed_ && succeeded) {
        if (index >= 0 && failed.NextAbsent(index) == index)
          completed.Insert(index);
      } else if (succeeded || ActionFor(spec_, pod).action != "Ignore") {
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
      status = status.With("completedIndexes", FormatIndexes(completed))
                   .With("succeeded", CountOf(completed));
    }
    if (LimitsEachIndex())
      status = status.With("failedIndexes", FormatIndexes(failed));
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

  // The message of a rule that fails the whole Job; empty if none does.
  std::string FatalFailure() const {
    for (const auto& [age, pod] : counting_) {
      if (pod["status"]["phase"] != "Failed") continue;
      FailureAction failure = ActionFor(spec_, pod);
      if (failure.action == "FailJob") return std::move(failure.message);
    }
    return "";
  }

  // A Job first announces its end, and ends once its Pods have.
  Value WithVerdict(Value job) const {
    const Value status = job["status"];
    const auto set = [&](absl::string_view type, bool holds,
                         absl::string_view reason, absl::string_view message) {
      job = WithCondition(job, type, holds, reason, message, look_.now);
    };
    const bool suspended = spec_["suspend"].as_bool();
    if (!IsEnding()) {
      const int64_t completions = spec_["completions"].as_int(1);
      const int64_t succeeded = status["succeeded"].as_int();
      const int64_t failed_indexes = CountOf(
          ParseIndexes(status["failedIndexes"].as_string(), completions));
      const Value& deadline = spec_["activeDeadlineSeconds"];
      if (const std::string fatal = FatalFailure(); !fatal.empty()) {
        set("FailureTarget", true, "PodFailurePolicy", fatal);
      } else if (Failures(status) > spec_["backoffLimit"].as_int()) {
        set("FailureTarget", true, "BackoffLimitExceeded",
            "Job has reached the specified backoff limit");
      } else if (!deadline.is_null() && !suspended &&
                 look_.Reached(TimeOf(status["startTime"]) +
                               absl::Seconds(deadline.as_int()))) {
        set("FailureTarget", true, "DeadlineExceeded",
            "Job was active longer than specified deadline");
      } else if (failed_indexes >
                 spec_["maxFailedIndexes"].as_int(completions)) {
        set("FailureTarget", true, "MaxFailedIndexesExceeded",
            "Job has exceeded the specified maximal number of failed indexes");
      } else if (failed_indexes > 0 &&
                 failed_indexes + succeeded >= completions) {
        set("FailureTarget", true, "FailedIndexes", "Job has failed indexes");
      } else if (const std::optional<size_t> rule = MetSuccessRule(
                     spec_, ParseIndexes(status["completedIndexes"].as_string(),
                                         completions))) {
        set("SuccessCriteriaMet", true, "SuccessPolicy",
            absl::StrCat("Matched rules at index ", *rule));
      } else if (active_.empty() && succeeded >= completions) {
        set("SuccessCriteriaMet", true, "CompletionsReached",
            "Reached expected number of succeeded pods");
      } else if (suspended != ConditionHolds(job, "Suspended")) {
        set("Suspended", suspended, suspended ? "JobSuspended" : "JobResumed",
            suspended ? "Job suspended" : "Job resumed");
      }
    }
    if (!active_.empty() || pods_.terminating > 0 || !pods_.uncounted.empty())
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
  const Value spec_;
  Look& look_;
  const JobPods& pods_;
  const std::map<Age, Value>& active_;
  const bool indexed_;
  const IntervalSet completed_;
  const IntervalSet failed_;
  const std::map<int64_t, Value> to_replace_;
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
  const ClaimedPods<JobPods> claimed = ClaimPods<JobPods>(
      key, job, SpecOf(job, look)["podReplacementPolicy"], look);
  return claimed.step.has_value() ? claimed.step
                                  : Run(job, claimed.summary, look).Next();
}

}  // namespace reckon
