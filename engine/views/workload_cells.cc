#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/views/cells.h"
#include "model/base/timestamp.h"
#include "model/object.h"

namespace reckon::cells {
namespace {

std::string Fraction(int64_t part, int64_t whole) {
  return absl::StrCat(part, "/", whole);
}

// An init container that keeps running.
bool IsSidecar(const Value& pod, const Value& name) {
  const absl::Span<const Value> all = pod["spec"]["initContainers"].items();
  return std::any_of(all.begin(), all.end(), [&](const Value& container) {
    return container["name"] == name && container["restartPolicy"] == "Always";
  });
}

// The statuses of init containers, up to the one that holds up the rest.
struct InitProgress {
  std::vector<Value> reached;
  bool blocked = false;
};

InitProgress InitProgressOf(const Value& pod) {
  InitProgress progress;
  for (const Value& status : pod["status"]["initContainerStatuses"].items()) {
    progress.reached.push_back(status);
    progress.blocked =
        status["state"]["terminated"]["exitCode"] != 0 &&
        !(status["started"].as_bool() && IsSidecar(pod, status["name"]));
    if (progress.blocked) break;
  }
  return progress;
}

bool IsInitializing(const Value& pod, const InitProgress& progress) {
  return progress.blocked && !ConditionHolds(pod, "Initialized");
}

// Why a container waits or has ended; empty if it runs or does not say.
std::string StoppedReason(const Value& status) {
  const Value& ended = status["state"]["terminated"];
  if (ended.is_null()) return TextOf(status["state"]["waiting"]["reason"]);
  if (!ended["reason"].empty()) return TextOf(ended["reason"]);
  return ended.Has("signal") ? "Signal:" + TextOf(ended["signal"])
                             : "ExitCode:" + TextOf(ended["exitCode"]);
}

bool IsServing(const Value& status) {
  return status["ready"].as_bool() && status["state"].Has("running");
}

// The first stopped container speaks for the Pod, unless it merely completed.
std::string ContainersReason(const Value& pod, std::string reason) {
  const absl::Span<const Value> all =
      pod["status"]["containerStatuses"].items();
  const auto* const stopped = std::find_if(
      all.begin(), all.end(),
      [](const Value& status) { return !StoppedReason(status).empty(); });
  if (stopped != all.end()) reason = StoppedReason(*stopped);
  if (reason != "Completed" ||
      std::none_of(all.begin(), all.end(), IsServing)) {
    return reason;
  }
  return ConditionHolds(pod, "Ready") ? "Running" : "NotReady";
}

std::string Percent(const Value& number, absl::string_view otherwise) {
  return number.is_null() ? std::string(otherwise) : TextOf(number) + "%";
}

// "cpu: 40%/80%", "3/10 (avg)".
std::string MetricProgress(const Value& metric, const Value& status) {
  std::string source = TextOf(metric["type"]);
  if (!source.empty()) source[0] = absl::ascii_tolower(source[0]);
  const Value& target = metric[source]["target"];
  const Value& current = status[source]["current"];
  const bool averaged = target.Has("averageValue");
  const bool is_resource = metric[source].Has("name");
  const std::string label =
      is_resource ? TextOf(metric[source]["name"]) + ": " : "";
  if (is_resource && !averaged) {
    return absl::StrCat(label,
                        Percent(current["averageUtilization"], "<unknown>"),
                        "/", Percent(target["averageUtilization"], "<auto>"));
  }
  const absl::string_view field = averaged ? "averageValue" : "value";
  return absl::StrCat(
      label, current.Has(field) ? TextOf(current[field]) : "<unknown>", "/",
      TextOf(target[field]),
      averaged && !is_resource && source != "pods" ? " (avg)" : "");
}

}  // namespace

Value Images(const Value& containers) {
  return absl::StrJoin(Pluck(containers, "image"), ",");
}

Value PodReady(const Value& pod) {
  int64_t total = std::ssize(pod["spec"]["containers"].items());
  for (const Value& container : pod["spec"]["initContainers"].items()) {
    if (container["restartPolicy"] == "Always") ++total;
  }
  int64_t ready = 0;
  const InitProgress progress = InitProgressOf(pod);
  for (const Value& status : progress.reached) {
    if (status["ready"].as_bool() && status["started"].as_bool() &&
        status["state"]["terminated"]["exitCode"] != 0 &&
        IsSidecar(pod, status["name"])) {
      ++ready;
    }
  }
  if (!IsInitializing(pod, progress)) {
    const auto statuses = pod["status"]["containerStatuses"].items();
    ready += std::count_if(statuses.begin(), statuses.end(), IsServing);
  }
  return Fraction(ready, total);
}

Value PodStatus(const Value& pod) {
  const Value& status = pod["status"];
  if (IsDeleting(pod)) {
    if (status["reason"] == "NodeLost") return "Unknown";
    if (!HasEnded(pod)) return "Terminating";
  }
  std::string reason =
      TextOf(status[status.Has("reason") ? "reason" : "phase"]);
  if (ConditionOf(pod, "PodScheduled")["reason"] == "SchedulingGated") {
    reason = "SchedulingGated";
  }
  const InitProgress progress = InitProgressOf(pod);
  if (progress.blocked) {
    reason = StoppedReason(progress.reached.back());
    if (reason.empty() || reason == "PodInitializing") {
      reason = Fraction(std::ssize(progress.reached) - 1,
                        std::ssize(pod["spec"]["initContainers"].items()));
    }
    reason.insert(0, "Init:");
  }
  return IsInitializing(pod, progress) ? reason : ContainersReason(pod, reason);
}

Value PodStatusWithFailures(const Value& pod) {
  Value status = PodStatus(pod);
  if (status != "Completed" && status != "NotReady") return status;
  for (const Value& container : pod["status"]["containerStatuses"].items()) {
    if (container["state"]["terminated"]["exitCode"].as_int() != 0)
      return StoppedReason(container);
  }
  return status;
}

Value PodRestarts(const Value& pod, absl::Time now) {
  const InitProgress progress = InitProgressOf(pod);
  std::vector<Value> counted = progress.reached;
  if (!IsInitializing(pod, progress)) {
    std::erase_if(counted, [&](const Value& status) {
      return !IsSidecar(pod, status["name"]);
    });
    const auto statuses = pod["status"]["containerStatuses"].items();
    counted.insert(counted.end(), statuses.begin(), statuses.end());
  }
  int64_t restarts = 0;
  absl::string_view latest;  // Canonical times sort as text.
  for (const Value& status : counted) {
    restarts += status["restartCount"].as_int();
    latest = std::max(
        latest, status["lastState"]["terminated"]["finishedAt"].as_string());
  }
  if (restarts == 0 || latest.empty()) return absl::StrCat(restarts);
  return absl::StrCat(restarts, " (", TextOf(Age(latest, now)), " ago)");
}

Value PodReadinessGates(const Value& pod) {
  const std::vector<std::string> gates =
      Pluck(pod["spec"]["readinessGates"], "conditionType");
  if (gates.empty()) return "<none>";
  return Fraction(std::count_if(gates.begin(), gates.end(),
                                [&](const std::string& gate) {
                                  return ConditionHolds(pod, gate);
                                }),
                  std::ssize(gates));
}

Value WorkloadReady(const Value& workload) {
  return Fraction(workload["status"]["readyReplicas"].as_int(),
                  workload["spec"]["replicas"].as_int());
}

Value JobStatus(const Value& job) {
  for (const char* outcome : {"Complete", "Failed"}) {
    if (ConditionHolds(job, outcome)) return outcome;
  }
  if (IsDeleting(job)) return "Terminating";
  for (const char* state :
       {"Suspended", "FailureTarget", "SuccessCriteriaMet"}) {
    if (ConditionHolds(job, state)) return state;
  }
  return "Running";
}

Value JobCompletions(const Value& job) {
  const Value& spec = job["spec"];
  const std::string done = Fraction(job["status"]["succeeded"].as_int(),
                                    spec["completions"].as_int(1));
  if (spec.Has("completions") || spec["parallelism"].as_int() <= 1) return done;
  return absl::StrCat(done, " of ", spec["parallelism"].as_int());
}

Value JobDuration(const Value& job, absl::Time now) {
  const Value& status = job["status"];
  if (!status.Has("startTime")) return "";
  return Age(
      status["startTime"],
      ParseTimestamp(status["completionTime"].as_string()).value_or(now));
}

Value RevisionController(const Value& revision) {
  const Value& owner = ControllerOf(revision);
  if (owner.is_null()) return "<none>";
  const absl::string_view group =
      GroupVersion::Parse(owner["apiVersion"].as_string()).group;
  return absl::StrCat(absl::AsciiStrToLower(owner["kind"].as_string()),
                      group.empty() ? "" : ".", group, "/",
                      owner["name"].as_string());
}

Value AutoscalerTargets(const Value& autoscaler) {
  const Value& spec = autoscaler["spec"];
  const Value& status = autoscaler["status"];
  // Only autoscaling/v1 has no list of metrics.
  if (!spec.Has("metrics")) {
    return absl::StrCat(
        "cpu: ",
        Percent(status["currentCPUUtilizationPercentage"], "<unknown>"), "/",
        Percent(spec["targetCPUUtilizationPercentage"], "80%"));
  }
  std::vector<std::string> metrics;
  for (const Value& metric : spec["metrics"].items()) {
    metrics.push_back(
        MetricProgress(metric, status["currentMetrics"].item(metrics.size())));
  }
  return Abridged(std::move(metrics), 2, ", ");
}

Value ResourceClaimState(const Value& claim) {
  std::vector<absl::string_view> states;
  if (IsDeleting(claim)) states.emplace_back("deleted");
  if (claim["status"].Has("allocation")) {
    states.emplace_back("allocated");
    if (claim["status"].Has("reservedFor")) states.emplace_back("reserved");
  }
  return states.empty() ? "pending" : absl::StrJoin(states, ",");
}

}  // namespace reckon::cells
