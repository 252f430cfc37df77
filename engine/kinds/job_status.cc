#include "engine/kinds/job_status.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "model/object.h"

namespace reckon {
namespace {

bool IsFinished(const Value& job) {
  return ConditionHolds(job, "Complete") || ConditionHolds(job, "Failed");
}

using Intervals = std::vector<std::pair<int64_t, int64_t>>;

// Reads as far as the first mistake, and gives that.
std::string ReadIndexes(absl::string_view text, int64_t completions,
                        Intervals& intervals) {
  int64_t previous = -1;
  for (absl::string_view interval : absl::StrSplit(text, ',')) {
    const std::vector<absl::string_view> ends = absl::StrSplit(interval, '-');
    if (ends.size() > 2) {
      return absl::StrCat(
          "the fragment ", Quoted(interval),
          " violates the requirement that an index interval can "
          "have at most two parts separated by '-'");
    }
    for (absl::string_view end : ends) {
      int64_t index = 0;
      if (!absl::SimpleAtoi(end, &index)) {
        return absl::StrCat("cannot convert string to integer for index: ",
                            Quoted(end));
      }
      if (index >= completions)
        return absl::StrCat("too large index: ", Quoted(end));
      if (index <= previous) {
        return absl::StrCat("non-increasing order, previous: ", previous,
                            ", current: ", index);
      }
      if (end.data() == interval.data()) intervals.emplace_back(index, index);
      intervals.back().second = previous = index;
    }
  }
  return "";
}

void ValidateNoOverlap(Field completed, Field failed, int64_t completions) {
  Intervals all;
  if (!ReadIndexes(completed.text(), completions, all).empty() ||
      !ReadIndexes(failed.text(), completions, all).empty()) {
    return;
  }
  std::sort(all.begin(), all.end());
  for (size_t i = 1; i < all.size(); ++i) {
    if (all[i].first > all[i - 1].second) continue;
    return failed.Invalid(absl::StrCat(
        "failedIndexes and completedIndexes overlap at index: ", all[i].first));
  }
}

void ValidateCounters(Field status) {
  for (absl::string_view count :
       {"active", "succeeded", "failed", "ready", "terminating"}) {
    status[count].NonNegative();
  }
  TextSet seen;
  for (absl::string_view list : {"succeeded", "failed"}) {
    for (const Field uid : status["uncountedTerminatedPods"][list].items()) {
      if (uid.empty()) {
        uid.Invalid("must not be empty");
      } else {
        uid.Unique(seen);
      }
    }
  }
}

void ValidateOutcome(Field job) {
  const Field conditions = job["status"]["conditions"];
  const Field completed = job["status"]["completionTime"];
  const Field started = job["status"]["startTime"];
  const bool complete = ConditionHolds(job.value(), "Complete");
  const bool failed = ConditionHolds(job.value(), "Failed");
  const bool doomed = ConditionHolds(job.value(), "FailureTarget");
  if (complete && failed) {
    conditions.InvalidUnshown(
        "cannot set Complete=True and Failed=true conditions");
  }
  if (complete && doomed) {
    conditions.InvalidUnshown(
        "cannot set Complete=True and FailureTarget=true conditions");
  }
  if (completed && !complete) {
    completed.Invalid(
        "cannot set completionTime when there is no Complete=True condition");
  }
  if (complete)
    completed.Require("completionTime is required for Complete jobs");
  if (completed && completed.text() < started.text()) {
    completed.Invalid("must be equal to or after `startTime`");
  }
  if (failed && !doomed) {
    conditions.InvalidUnshown(
        "cannot set Failed=True condition without the FailureTarget=true "
        "condition");
  }
  if (complete && !ConditionHolds(job.value(), "SuccessCriteriaMet")) {
    conditions.InvalidUnshown(
        "cannot set Complete=True condition without the "
        "SuccessCriteriaMet=true condition");
  }
  if (!complete && !failed) return;
  const Field status = job["status"];
  if (status["active"].number() > 0) {
    status["active"].Invalid("active>0 is invalid for finished job");
  }
  if (!job["spec"]["suspend"].flag() ||
      job["spec"]["completions"].value() != 0) {
    started.Require("startTime is required for finished job");
  }
  if (!status["uncountedTerminatedPods"].empty()) {
    status["uncountedTerminatedPods"].Invalid("must be empty for finished job");
  }
}

void ValidateProgress(Field job) {
  const Field spec = job["spec"];
  const Field status = job["status"];
  const bool indexed = spec["completionMode"] == "Indexed";
  const Field completed = status["completedIndexes"];
  const Field failed = status["failedIndexes"];
  const int64_t completions = spec["completions"].number();
  if (completed.changed() && spec["completions"]) {
    ValidateIndexes(completed, completions);
  }
  if (failed.changed() && spec["backoffLimitPerIndex"]) {
    ValidateIndexes(failed, completions);
  }
  if (completed && !indexed) {
    completed.Invalid(
        "cannot set non-empty completedIndexes when non-indexed completion "
        "mode");
  }
  if (failed && !spec["backoffLimitPerIndex"]) {
    failed.Invalid(
        "cannot set non-null failedIndexes when backoffLimitPerIndex is null");
  }

  ValidateNoOverlap(completed, failed, completions);
  if (IsFinished(job.value()) && status["terminating"].number() > 0) {
    status["terminating"].Invalid("terminating>0 is invalid for finished job");
  }
  if (status["ready"] && status["ready"].number() > status["active"].number()) {
    status["ready"].Invalid("cannot set more ready pods than active");
  }
  if (!ConditionHolds(job.value(), "SuccessCriteriaMet")) return;
  for (absl::string_view other : {"Failed", "FailureTarget"}) {
    if (!ConditionHolds(job.value(), other)) continue;
    status["conditions"].InvalidUnshown(absl::StrCat(
        "cannot set SuccessCriteriaMet=True and ", other, "=true conditions"));
  }
}

void ValidateNoGoingBack(Field job) {
  const Field status = job["status"];
  const auto lost = [&](absl::string_view type) {
    return ConditionHolds(job.old(), type) &&
           !ConditionHolds(job.value(), type);
  };
  for (absl::string_view type : {"Failed", "Complete", "FailureTarget"}) {
    if (!lost(type)) continue;
    status["conditions"].InvalidUnshown(
        absl::StrCat("cannot disable the terminal ", type, "=True condition"));
  }
  for (const Field count : {status["failed"], status["succeeded"]}) {
    // An Indexed Job that is scaled down forgets what succeeded.
    if (count.number() < count.old().as_int() &&
        (count.key() == "failed" ||
         job["spec"]["completionMode"] != "Indexed" ||
         job["spec"]["completions"].value() !=
             job["spec"]["parallelism"].value())) {
      count.Invalid(
          absl::StrCat("cannot decrease the ", count.key(), " counter"));
    }
  }
  if (!status["completionTime"].old().is_null())
    status["completionTime"].Immutable();
  const Field started = status["startTime"];
  if (!started.old().is_null() && started.changed() &&
      !job["spec"]["suspend"].flag() && !lost("Suspended")) {
    if (job.release().Since(35)) {
      started.Invalid("field is immutable for unsuspended job once set");
    } else {
      started.Required("startTime cannot be removed for unsuspended job");
    }
  }
  if (lost("SuccessCriteriaMet")) {
    status["conditions"].InvalidUnshown(
        "cannot disable the SuccessCriteriaMet=True condition");
  }
}

}  // namespace

void ValidateIndexes(Field indexes, int64_t completions) {
  if (indexes.empty()) return;
  Intervals intervals;
  const std::string why = ReadIndexes(indexes.text(), completions, intervals);
  if (!why.empty())
    indexes.Invalid(absl::StrCat("error parsing ", indexes.key(), ": ", why));
}

void ValidateJobStatus(Field job) {
  ValidateCounters(job["status"]);
  ValidateOutcome(job);
  ValidateProgress(job);
  ValidateNoGoingBack(job);
}

}  // namespace reckon
