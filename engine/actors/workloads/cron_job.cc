// Starts a CronJob's Jobs, and keeps its status and history.

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/actors/workloads/model.h"
#include "engine/kinds/cron.h"
#include "model/base/timestamp.h"
#include "model/object.h"

namespace reckon {
namespace {

// A Job that someone made by hand from the CronJob lacks it.
constexpr char kScheduledAt[] =
    "batch.kubernetes.io/cronjob-scheduled-timestamp";

bool IsActive(const Value& job) {
  return AnnotationsOf(job).Has(kScheduledAt) && !IsDeleting(job) &&
         !ConditionHolds(job, "Complete") && !ConditionHolds(job, "Failed");
}

Value ReferenceTo(const Value& job, const Value& listed) {
  for (const Value& reference : listed.items()) {
    if (reference["uid"] == UidOf(job)) return reference;
  }
  return Value::Object({{"apiVersion", "batch/v1"},
                        {"kind", "Job"},
                        {"name", NameOf(job)},
                        {"namespace", NamespaceOf(job)},
                        {"resourceVersion", job["metadata"]["resourceVersion"]},
                        {"uid", UidOf(job)}});
}

Value StatusOf(const Value& cron_job, const std::vector<Value>& jobs) {
  Value status = cron_job["status"];
  const auto raise = [&](absl::string_view field, const Value& time) {
    if (TimeOf(time) > TimeOf(status[field]))
      status = status.With(field, FormatTimestamp(TimeOf(time)));
  };
  std::vector<Value> active;
  for (const Value& job : jobs) {
    if (IsActive(job)) active.push_back(ReferenceTo(job, status["active"]));
    raise("lastScheduleTime", AnnotationsOf(job)[kScheduledAt]);
    raise("lastSuccessfulTime", job["status"]["completionTime"]);
  }
  return status.With("active", Value::Array(std::move(active)));
}

Step TrimHistory(const Value& spec, const std::vector<Value>& jobs,
                 const Look& look) {
  for (const auto& [condition, limit] :
       {std::pair("Complete", "successfulJobsHistoryLimit"),
        std::pair("Failed", "failedJobsHistoryLimit")}) {
    std::vector<Value> ended;
    for (const Value& job : jobs) {
      if (ConditionHolds(job, condition) && !IsDeleting(job))
        ended.push_back(job);
    }
    if (std::ssize(ended) <= spec[limit].as_int()) continue;
    const auto oldest = std::min_element(
        ended.begin(), ended.end(), [](const Value& a, const Value& b) {
          return TimeOf(a["status"]["startTime"]) <
                 TimeOf(b["status"]["startTime"]);
        });
    return DeleteStep(look, kJobs, *oldest, Propagation::kBackground);
  }
  return std::nullopt;
}

// The latest turn that has come and has not been taken.
std::optional<absl::Time> DueTurn(const Value& cron_job,
                                  const CronSchedule& schedule, Look& look) {
  const Value& last = cron_job["status"]["lastScheduleTime"];
  absl::Time after = std::max(
      TimeOf(last.is_null() ? cron_job["metadata"]["creationTimestamp"] : last),
      look.schedules_from);
  if (const Value& seconds = cron_job["spec"]["startingDeadlineSeconds"];
      !seconds.is_null())
    after = std::max(after, look.now - absl::Seconds(seconds.as_int()));
  const std::optional<absl::Time> due = schedule.Latest(after, look.now);
  look.Reached(schedule.Next(due.value_or(after)));
  return due;
}

Value NewJob(const Value& cron_job, absl::Time turn, absl::TimeZone zone) {
  const Value& job_template = cron_job["spec"]["jobTemplate"];
  const bool is_utc = zone.At(turn).offset == 0;
  const Value metadata = Value::Object(
      {{"annotations",
        AnnotationsOf(job_template)
            .With(kScheduledAt,
                  is_utc ? FormatTimestamp(turn)
                         : absl::FormatTime(absl::RFC3339_sec, turn, zone))},
       {"labels", LabelsOf(job_template)},
       {"name",
        absl::StrCat(NameOf(cron_job), "-", absl::ToUnixSeconds(turn) / 60)},
       {"namespace", NamespaceOf(cron_job)},
       {"ownerReferences", Value::Array({ControllerReference(cron_job)})}});
  return Value::Object(
      {{"metadata", metadata}, {"spec", job_template["spec"]}});
}

}  // namespace

Step NextForCronJob(const ObjectKey& key, Look& look) {
  const Value& cron_job = look.state.Get(key);
  if (cron_job.is_null() || IsDeleting(cron_job)) return std::nullopt;
  const Value& spec = cron_job["spec"];
  std::vector<Value> jobs;
  for (const Index::Item& item : look.index.ControlledBy(cron_job, kJobs))
    jobs.push_back(look.state.Get(item.key));
  // The status comes first, so that a turn is on record before its Job goes.
  if (Step step = StatusStep(look, kCronJobs, cron_job,
                             cron_job.With("status", StatusOf(cron_job, jobs))))
    return step;
  if (Step step = TrimHistory(spec, jobs, look)) return step;

  if (spec["suspend"].as_bool() ||
      look.schedules_from == absl::InfiniteFuture())
    return std::nullopt;
  const std::optional<CronSchedule> schedule = CronSchedule::Parse(
      spec["schedule"].as_string(), spec["timeZone"].as_string());
  if (!schedule.has_value()) return std::nullopt;
  const std::optional<absl::Time> turn = DueTurn(cron_job, *schedule, look);
  if (!turn.has_value()) return std::nullopt;
  const Value job = NewJob(cron_job, *turn, schedule->zone());
  if (!look.state.Get({kJobs, key.ns, std::string(NameOf(job))}).is_null())
    return std::nullopt;
  const auto active = std::find_if(jobs.begin(), jobs.end(), IsActive);
  if (active == jobs.end() || spec["concurrencyPolicy"] == "Allow")
    return CreateStep(look, kJobs, job);
  return spec["concurrencyPolicy"] == "Replace"
             ? DeleteStep(look, kJobs, *active, Propagation::kBackground)
             : std::nullopt;
}

}  // namespace reckon
