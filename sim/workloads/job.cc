#include <algorithm>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "model/object.h"
#include "model/timestamp.h"
#include "sim/workloads/model.h"

namespace reckon {
namespace {

// Holds a finished Pod until the Job's status has counted it.
constexpr char kTracking[] = "batch.kubernetes.io/job-tracking";
constexpr char kIndex[] = "batch.kubernetes.io/job-completion-index";

int IndexOf(const Value& pod) {
  int index = 0;
  return absl::SimpleAtoi(AnnotationsOf(pod)[kIndex].as_string(), &index)
             ? index
             : -1;
}

// "0-2,5" and back.
std::set<int> ParseIndexes(absl::string_view text, int64_t end) {
  std::set<int> indexes;
  for (absl::string_view range : absl::StrSplit(text, ',', absl::SkipEmpty())) {
    const std::vector<absl::string_view> bounds = absl::StrSplit(range, '-');
    int first = 0;
    int last = 0;
    if (!absl::SimpleAtoi(bounds.front(), &first) ||
        !absl::SimpleAtoi(bounds.back(), &last))
      continue;
    for (int index = first; index <= last && index < end; ++index)
      indexes.insert(index);
  }
  return indexes;
}

std::string FormatIndexes(const std::set<int>& indexes) {
  std::string text;
  for (const int index : indexes) {
    const bool follows = indexes.contains(index - 1);
    if (follows && indexes.contains(index + 1)) continue;
    absl::StrAppend(&text,
                    text.empty()                             ? ""
                    : follows && indexes.contains(index - 2) ? "-"
                                                             : ",",
                    index);
  }
  return text;
}

Step Untrack(const Value& pod, const Look& look) {
  return PatchStep(look, kPods, pod, WithoutFinalizer(pod, kTracking));
}

// Lets go of the Pods that no Job will count any more.
Step UntrackAbandoned(absl::string_view ns, const Look& look) {
  Step step;
  look.state.ForEach(kPods, ns, [&](const Value& pod) {
    if (step.has_value() || !HasFinalizer(pod, kTracking)) return;
    const Value& job = look.state.Get(
        {kJobs, std::string(ns), ControllerOf(pod)["name"].copy_string()});
    if (job.is_null() || IsDeleting(job) ||
        UidOf(job) != ControllerOf(pod)["uid"].as_string())
      step = Untrack(pod, look);
  });
  return step;
}

class Run {
 public:
  Run(const Value& job, std::vector<Value> pods, Look& look)
      : job_(job),
        spec_(job["spec"]),
        look_(look),
        pods_(std::move(pods)),
        indexed_(spec_["completionMode"] == "Indexed"),
        completed_(ParseIndexes(job["status"]["completedIndexes"].as_string(),
                                spec_["completions"].as_int())) {
    for (const Value& pod : pods_) {
      if (!IsDeleting(pod) && !HasEnded(pod)) active_.push_back(pod);
    }
  }

  // The status is written first, so that each later step follows from it.
  Step Next() {
    if (Step step = StatusStep(look_, kJobs, job_, WithVerdict(WithCounts())))
      return step;
    for (const Value& pod : pods_) {
      if (IsUncounted(pod)) return Untrack(pod, look_);
    }
    const int64_t wanted = WantedPods();
    if (std::ssize(active_) > wanted) {
      // A Pod that the Job itself stops is no failure, unless the Job failed.
      const Value& pod = active_.back();
      if (HasFinalizer(pod, kTracking) &&
          !ConditionHolds(job_, "FailureTarget"))
        return Untrack(pod, look_);
      return DeleteStep(look_, kPods, pod, "Background");
    }
    const bool may_start =
        spec_.Has("completions") || job_["status"]["succeeded"].as_int() == 0;
    if (std::ssize(active_) < wanted && may_start &&
        look_.Reached(EndOfBackoff()))
      return CreateStep(look_, kPods, NewWorker());
    return std::nullopt;
  }

 private:
  static bool IsUncounted(const Value& pod) {
    return HasFinalizer(pod, kTracking) && (HasEnded(pod) || IsDeleting(pod));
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
    absl::Time last = absl::InfinitePast();
    for (const Value& pod : pods_) {
      if (pod["status"]["phase"] == "Failed")
        last = std::max(
            last, TimeOf(ConditionOf(pod, "Ready")["lastTransitionTime"]));
    }
    const int64_t doublings =
        std::clamp<int64_t>(job_["status"]["failed"].as_int() - 1, 0, 6);
    return last + std::min(absl::Seconds(10 << doublings), absl::Minutes(10));
  }

  Value NewWorker() const {
    Value pod = WithFinalizer(NewPod(job_, spec_["template"]), kTracking);
    if (!indexed_) return pod;
    int index = 0;
    const auto has_index = [&](const Value& other) {
      return IndexOf(other) == index;
    };
    while (completed_.contains(index) ||
           std::any_of(active_.begin(), active_.end(), has_index))
      ++index;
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
    std::set<int> completed = completed_;
    for (const Value& pod : pods_) {
      if (!IsUncounted(pod)) continue;
      const absl::string_view outcome =
          pod["status"]["phase"] == "Succeeded" ? "succeeded" : "failed";
      if (indexed_ && outcome == "succeeded") {
        completed.insert(IndexOf(pod));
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
    if (indexed_)
      status = status.With("completedIndexes", FormatIndexes(completed))
                   .With("succeeded", completed.size());
    if (!spec_["suspend"].as_bool() &&
        (!status.Has("startTime") || ConditionHolds(job_, "Suspended")))
      status = status.With("startTime", FormatTimestamp(look_.now));
    const auto terminating = std::count_if(
        pods_.begin(), pods_.end(),
        [](const Value& pod) { return IsDeleting(pod) && !HasEnded(pod); });
    return job_.With("status",
                     status.With("active", active_.size())
                         .With("ready", std::count_if(active_.begin(),
                                                      active_.end(), IsReady))
                         .With("terminating", terminating)
                         .With("uncountedTerminatedPods", listed));
  }

  int64_t Failures(const Value& status) const {
    int64_t restarts = 0;
    for (const Value& pod : active_) {
      for (const Value& container : pod["status"]["containerStatuses"].items())
        restarts += container["restartCount"].as_int();
    }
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
    if (!std::all_of(pods_.begin(), pods_.end(), HasEnded) ||
        std::any_of(pods_.begin(), pods_.end(), IsUncounted))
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
  const std::vector<Value> pods_;
  const bool indexed_;
  const std::set<int> completed_;
  std::vector<Value> active_;
};

}  // namespace

Step NextForJob(const ObjectKey& key, Look& look) {
  if (Step step = UntrackAbandoned(key.ns, look)) return step;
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
    return DeleteStep(look, kJobs, job, "Foreground");
  }
  auto [pods, step] = Claim(job, kPods, look);
  return step.has_value() ? step : Run(job, std::move(pods), look).Next();
}

}  // namespace reckon
