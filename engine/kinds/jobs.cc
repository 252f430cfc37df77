// Jobs and CronJobs.

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/cron.h"
#include "engine/kinds/defaults.h"
#include "engine/kinds/job_status.h"
#include "engine/kinds/pod_spec.h"
#include "engine/kinds/rules.h"
#include "model/meta/selector.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kUidLabel[] = "batch.kubernetes.io/controller-uid";

// Also on the way to storage, so for generated labels after the checks.
Value WithTemplateLabels(const Value& job) {
  if (!LabelsOf(job).empty()) return job;
  return WithMetadata(job, "labels", LabelsOf(job["spec"]["template"]));
}

Value DefaultJob(const Value& job, const Value& canonical) {
  Value spec = job["spec"];
  if (!spec.Has("parallelism")) {
    spec = WithDefault(spec, "completions", 1).With("parallelism", 1);
  }
  if (!spec.SameAs(canonical["spec"])) {
    spec = WithDefault(spec, "backoffLimit",
                       spec.Has("backoffLimitPerIndex") ? 2147483647 : 6);
    spec = WithDefault(spec, "completionMode", "NonIndexed");
    spec = WithDefault(spec, "suspend", false);
    spec = WithDefault(spec, "manualSelector", false);
    spec = WithDefault(
        spec, "podReplacementPolicy",
        spec.Has("podFailurePolicy") ? "Failed" : "TerminatingOrFailed");
    spec = spec.WithPathOrWithout(
        {"podFailurePolicy"},
        WithEachItem(spec["podFailurePolicy"], "rules", [](const Value& rule) {
          return WithEachItem(rule, "onPodConditions",
                              [](const Value& pattern) {
                                return pattern["status"].empty()
                                           ? pattern.With("status", "True")
                                           : pattern;
                              });
        }));
  }
  return WithTemplateLabels(job.With("spec", spec));
}

Value GeneratedLabels(const Value& job) {
  return Value::Object({{kUidLabel, UidOf(job)},
                        {"batch.kubernetes.io/job-name", NameOf(job)},
                        {"controller-uid", UidOf(job)},
                        {"job-name", NameOf(job)}});
}

ApiStatus PrepareJob(Mutation& mutation) {
  Value job = mutation.object;
  if (!mutation.is_create() || job["spec"]["manualSelector"].as_bool())
    return {};
  const Value& sent = LabelsOf(mutation.object["spec"]["template"]);
  const Value labels = WithDefaultMembers(sent, GeneratedLabels(job));
  // Labels that the Job took from its template are one map with those, unless
  // the server copied the Job to name it.
  if (!sent.empty() && LabelsOf(job).SameAs(sent) &&
      !job["metadata"].Has("generateName")) {
    job = WithMetadata(job, "labels", labels);
  }
  const Value matched = WithDefault(job["spec"]["selector"]["matchLabels"],
                                    kUidLabel, UidOf(job));
  mutation.object =
      job.WithPath({"spec", "template", "metadata", "labels"}, labels)
          .WithPath({"spec", "selector", "matchLabels"}, matched);
  return {};
}

void ValidateCompletionMode(Field spec) {
  const Field mode = spec["completionMode"];
  const Field per_index = spec["backoffLimitPerIndex"];
  const Field max_failed = spec["maxFailedIndexes"];
  mode.OneOf({"NonIndexed", "Indexed"});
  if (mode != "Indexed") {
    for (const Field field : {per_index, max_failed}) {
      if (field) field.Invalid("requires indexed completion mode");
    }
    return;
  }
  spec["completions"].Require("when completion mode is Indexed");
  if (spec["parallelism"].number() > 100000) {
    spec["parallelism"].Invalid(
        "must be less than or equal to 100000 when completion mode is Indexed");
  }
  if (spec["completions"] &&
      max_failed.number() > spec["completions"].number()) {
    max_failed.Invalid("must be less than or equal to completions");
  }
}

void ValidateExitCodes(Field codes, const Value& pod_spec) {
  if (codes["operator"].empty()) {
    codes["operator"].Required(R"(valid values: ["In" "NotIn"])");
  } else {
    codes["operator"].OneOf({"In", "NotIn"});
  }
  if (const Field name = codes["containerName"]) {
    bool known = false;
    for (absl::string_view list : {"containers", "initContainers"}) {
      for (const Value& container : pod_spec[list].items()) {
        known |= container["name"] == name.value();
      }
    }
    if (!known) {
      name.Invalid(
          "must be one of the container or initContainer names in the pod "
          "template");
    }
  }
  const Field values = codes["values"];
  if (values.empty()) values.Invalid("at least one value is required");
  values.MaxItems(255);
  std::set<int64_t> seen;
  bool ordered = true;
  for (const Field value : values.items()) {
    if (codes["operator"] == "In" && value.number() == 0) {
      value.Invalid("must not be 0 for the In operator");
    }
    if (!seen.insert(value.number()).second) value.Duplicate();
    ordered &= value.number() == *seen.rbegin();
  }
  if (!ordered) values.Invalid("must be ordered");
}

void ValidateFailurePolicy(Field spec) {
  const Field rules = spec["podFailurePolicy"]["rules"];
  rules.MaxItems(20);
  for (const Field rule : rules.items()) {
    const Field action = rule["action"];
    if (action == "FailIndex" && !spec["backoffLimitPerIndex"]) {
      action.Invalid("requires the backoffLimitPerIndex to be set");
    } else if (
        action.Require(
            R"(valid values: ["Count" "FailIndex" "FailJob" "Ignore"])")) {
      action.OneOf({"Count", "FailIndex", "FailJob", "Ignore"});
    }
    const Field codes = rule["onExitCodes"];
    const Field patterns = rule["onPodConditions"];
    if (codes) ValidateExitCodes(codes, spec.value()["template"]["spec"]);
    for (const Field pattern : patterns.items()) {
      pattern["type"].Must(CheckQualifiedName);
      if (!pattern["status"].empty())
        pattern["status"].OneOf({"False", "True", "Unknown"});
    }
    if (codes && !patterns.empty()) {
      rule.InvalidUnshown(
          "specifying both OnExitCodes and OnPodConditions is not supported");
    } else if (!codes && patterns.empty()) {
      rule.InvalidUnshown(
          "specifying one of OnExitCodes and OnPodConditions is required");
    }
  }
}

void ValidateSuccessPolicy(Field spec) {
  const Field policy = spec["successPolicy"];
  if (!policy) return;
  if (spec["completionMode"] != "Indexed") {
    return policy.Invalid("requires indexed completion mode");
  }
  policy["rules"].Require(
      "at least one rules must be specified when the successPolicy is "
      "specified");
  policy["rules"].MaxItems(20);
  const int64_t completions = spec["completions"].number();
  for (const Field rule : policy["rules"].items()) {
    if (rule.empty()) {
      rule.Required(
          "at least one of succeededCount or succeededIndexes must be "
          "specified");
    }
    ValidateIndexes(rule["succeededIndexes"], completions);
    const Field count = rule["succeededCount"];
    count.NonNegative();
    if (count.number() > completions) {
      count.Invalid(absl::StrCat("must be less than or equal to ", completions,
                                 " (the number of specified completions)"));
    }
  }
}

// What a Job and a CronJob's template have in common.
void ValidateJobSpec(Field spec) {
  for (absl::string_view count :
       {"parallelism", "completions", "activeDeadlineSeconds", "backoffLimit",
        "ttlSecondsAfterFinished", "backoffLimitPerIndex",
        "maxFailedIndexes"}) {
    spec[count].NonNegative();
  }
  if (spec["maxFailedIndexes"]) {
    spec["backoffLimitPerIndex"].Require("when maxFailedIndexes is specified");
  }
  if (spec["managedBy"]) ValidateDomainPrefixedPath(spec["managedBy"]);
  spec["managedBy"].MaxBytes(63);
  ValidateCompletionMode(spec);
  ValidateFailurePolicy(spec);
  ValidateSuccessPolicy(spec);
  if (spec["podFailurePolicy"]) {
    spec["podReplacementPolicy"].OneOf({"Failed"});
  } else {
    spec["podReplacementPolicy"].OneOf({"Failed", "TerminatingOrFailed"});
  }
  ValidatePodTemplate(spec["template"]);
  const Field restart = spec["template"]["spec"]["restartPolicy"];
  if (restart == "Always") {
    restart.Required(R"(valid values: "OnFailure", "Never")");
  } else if (restart == "OnFailure" && spec["podFailurePolicy"]) {
    restart.Invalid(
        R"(only "Never" is supported when podFailurePolicy is specified)");
  } else {
    restart.OneOf({"OnFailure", "Never"});
  }
}

void ValidateGeneratedSelector(Field job) {
  const Field selector = job["spec"]["selector"];
  if (job["spec"]["manualSelector"].flag() || !selector) return;
  const Field labels = job["spec"]["template"]["metadata"]["labels"];
  const Value expected = GeneratedLabels(job.value());
  for (absl::string_view key : {"controller-uid", "job-name", kUidLabel,
                                "batch.kubernetes.io/job-name"}) {
    const Field label = labels.Key(key);
    if (label.value() == expected[key]) continue;
    const std::string why =
        absl::StrCat("must be '", expected[key].as_string(), "'");
    if (label.Require(why)) label.Invalid(labels.value(), why);
  }
  const auto parsed = LabelSelector::FromValue(selector.value());
  if (parsed.ok() && !parsed->Matches(expected)) {
    selector.Invalid("`selector` not auto-generated");
  }
}

// A suspended Job that has never started may still be steered.
// Whether it is suspended, and no Pod runs.
bool IsHalted(const Value& job) {
  return job["spec"]["suspend"].as_bool() &&
         job["status"]["active"].as_int() == 0 &&
         (!job["status"].Has("startTime") || ConditionHolds(job, "Suspended"));
}

// `spec` with the resources that the containers of `other` have.
Value WithResourcesOf(Value spec, const Value& other) {
  for (absl::string_view list : {"containers", "initContainers"}) {
    if (spec[list].size() != other[list].size()) continue;
    size_t index = 0;
    spec = WithEachItem(spec, list, [&](const Value& container) {
      const Value& twin = other[list].item(index++);
      return twin["name"] == container["name"]
                 ? container.With("resources", twin["resources"])
                 : container;
    });
  }
  return spec;
}

void ValidateTemplateUpdate(Field job) {
  const Field pod = job["spec"]["template"];
  const bool may_resize =
      job.release().Has("MutablePodResourcesForSuspendedJobs") &&
      IsHalted(job.old());
  const bool may_move =
      job.release().Has("MutableSchedulingDirectivesForSuspendedJobs")
          ? IsHalted(job.old())
          : job.old()["spec"]["suspend"].as_bool() &&
                !job.old()["status"].Has("startTime");
  if (!may_move) return pod.Immutable();
  Value rest = pod.value();
  const auto excuse = [&](Value::Path path) {
    rest = rest.WithPathOrWithout(path, pod.old().At(path));
  };
  excuse({"metadata", "labels"});
  excuse({"metadata", "annotations"});
  excuse({"spec", "nodeSelector"});
  excuse({"spec", "tolerations"});
  excuse({"spec", "schedulingGates"});
  excuse({"spec", "affinity", "nodeAffinity"});
  if (rest["spec"]["affinity"].empty() &&
      pod.old()["spec"]["affinity"].empty()) {
    excuse({"spec", "affinity"});
  }
  if (!may_resize) {
    if (pod.Holding(rest).changed()) pod.Immutable();
  } else if (const Value spec =
                 WithResourcesOf(rest["spec"], pod.old()["spec"]);
             pod["spec"].Holding(spec).changed()) {
    pod["spec"].Immutable();
  }
}

void ValidateJobUpdate(Field job) {
  const Field spec = job["spec"];
  const Field completions = spec["completions"];
  if (spec["completionMode"] != "Indexed") {
    completions.Immutable();
  } else if (completions && completions.changed() &&
             completions.number() != spec["parallelism"].number()) {
    completions.Invalid("can only be modified in tandem with spec.parallelism");
  }
  spec["selector"].Immutable();
  ValidateTemplateUpdate(job);
  for (absl::string_view name :
       {"completionMode", "podFailurePolicy", "backoffLimitPerIndex",
        "managedBy", "successPolicy"}) {
    spec[name].Immutable();
  }
}

void ValidateJob(Field job) {
  const Field spec = job["spec"];
  if (!job.updating() || !job.release().Since(37))
    ValidateGeneratedSelector(job);
  ValidateJobSpec(spec);
  spec["selector"].Require();
  spec["selector"].Selector();
  ValidateSelectsTemplate(spec);
  if (spec["completionMode"] == "Indexed" && spec["completions"].number() > 0) {
    const std::string last = absl::StrCat(NameOf(job.value()), "-",
                                          spec["completions"].number() - 1);
    if (!CheckDnsLabel(last).empty()) {
      job["metadata"]["name"].Invalid(
          "will not able to create pod with invalid DNS label: " + last);
    }
  }
  if (job.updating()) ValidateJobUpdate(job);
  WarnOfPodNamePrefix(job);
  if (!job.updating() || spec.changed()) WarnOfPod(spec["template"]);
}

void ValidateCronJob(Field object) {
  const Field spec = object["spec"];
  const Field schedule = spec["schedule"];
  if (schedule.Require(CheckSchedule) &&
      absl::StrContains(schedule.text(), "TZ")) {
    schedule.Invalid(
        "cannot use TZ or CRON_TZ in schedule, use timeZone field instead");
  }
  spec["startingDeadlineSeconds"].NonNegative();
  spec["timeZone"].Check(CheckTimeZone);
  spec["concurrencyPolicy"].OneOf({"Allow", "Forbid", "Replace"});
  const Field job = spec["jobTemplate"]["spec"];
  ValidateJobSpec(job);
  if (job["selector"])
    job["selector"].Invalid("`selector` will be auto-generated");
  if (job["manualSelector"].flag())
    job["manualSelector"].NotSupported({"nil", "false"});
  spec["successfulJobsHistoryLimit"].NonNegative();
  spec["failedJobsHistoryLimit"].NonNegative();
  const Field name = object["metadata"]["name"];
  if (name.size() > 52) name.Invalid("must be no more than 52 characters");
  WarnOfPodNamePrefix(object);
  if (!object.updating() || spec.changed()) WarnOfPod(job["template"]);
}

}  // namespace

void AddJobs(RuleBook& book) {
  book.push_back(
      {.kind = "Job",
       .traits = {.orphans_by_default = true,
                  .orphaning_warning =
                      "child pods are preserved by default when jobs are "
                      "deleted; set "
                      "propagationPolicy=Background to remove them or set "
                      "propagationPolicy=Orphan to suppress this warning"},
       .generation = "spec",
       .selectable = "status.successful=status.succeeded",
       .defaults = DefaultJob,
       .prepare = PrepareJob,
       .validate = ValidateJob,
       .validate_subresource = ValidateJobStatus,
       .to_stored = WithTemplateLabels});
  book.push_back(
      {.kind = "CronJob", .generation = "spec", .validate = ValidateCronJob});
}

}  // namespace reckon
