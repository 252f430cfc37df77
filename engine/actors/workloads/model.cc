#include "engine/actors/workloads/model.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "model/base/timestamp.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

int64_t NumberOf(const Value& revision) {
  return revision["revision"].as_int();
}

}  // namespace

absl::Time TimeOf(const Value& timestamp) {
  return ParseTimestamp(timestamp.as_string()).value_or(absl::InfinitePast());
}

int64_t Scaled(const Value& amount, int64_t total, bool round_up) {
  int64_t percent = 0;
  if (!absl::SimpleAtoi(absl::StripSuffix(amount.as_string(), "%"), &percent))
    return amount.as_int();
  return (percent * total + (round_up ? 99 : 0)) / 100;
}

bool Selects(const Value& selector, const Value& labels) {
  const absl::StatusOr<LabelSelector> parsed =
      LabelSelector::FromValue(selector);
  return parsed.ok() && parsed->Matches(labels);
}

std::vector<Value> PodsSelectedBy(absl::string_view ns, const Value& selector,
                                  const Look& look) {
  std::vector<Value> pods;
  const absl::StatusOr<LabelSelector> parsed =
      LabelSelector::FromValue(selector);
  if (!parsed.ok()) return pods;
  for (const Index::Item& item :
       look.index.PodsLabelled(ns, selector["matchLabels"])) {
    const Value& pod = look.state.Get(item.key);
    if (parsed->Matches(LabelsOf(pod))) pods.push_back(pod);
  }
  return pods;
}

bool IsReady(const Value& pod) { return ConditionHolds(pod, "Ready"); }

absl::Time ReadyTime(const Value& pod) {
  return TimeOf(ConditionOf(pod, "Ready")["lastTransitionTime"]);
}

bool IsAvailable(const Value& pod, const Value& owner, Look& look) {
  const int64_t seconds = owner["spec"]["minReadySeconds"].as_int();
  return IsReady(pod) && (seconds == 0 || look.Reached(ReadyTime(pod) +
                                                       absl::Seconds(seconds)));
}

Step NextOwnershipChange(const Value& owner, absl::string_view storage,
                         const Value& unselected, const Look& look) {
  if (IsDeleting(owner)) return std::nullopt;
  for (const Index::Item& item : look.index.OrphansFor(owner, storage)) {
    if (!unselected.is_null() && NameOf(unselected) < item.key.name) break;
    const Value& orphan = look.state.Get(item.key);
    if (!Selects(owner["spec"]["selector"], LabelsOf(orphan))) continue;
    return PatchStep(look, storage, orphan,
                     WithMetadata(orphan, "ownerReferences",
                                  OwnerReferencesOf(orphan).WithAppended(
                                      ControllerReference(owner))));
  }
  if (unselected.is_null()) return std::nullopt;
  const Value& references = OwnerReferencesOf(unselected);
  return PatchStep(
      look, storage, unselected,
      WithMetadata(unselected, "ownerReferences",
                   references.WithoutItem(&ControllerOf(unselected) -
                                          references.items().data())));
}

Claimed Claim(const Value& owner, absl::string_view storage, const Look& look) {
  Claimed claimed;
  Value unselected;
  for (const Index::Item& item : look.index.ControlledBy(owner, storage)) {
    const Value& object = look.state.Get(item.key);
    if (Selects(owner["spec"]["selector"], LabelsOf(object))) {
      claimed.objects.push_back(object);
    } else if (unselected.is_null() && !IsDeleting(object)) {
      unselected = object;
    }
  }
  claimed.step = NextOwnershipChange(owner, storage, unselected, look);
  std::stable_sort(claimed.objects.begin(), claimed.objects.end(),
                   [](const Value& a, const Value& b) {
                     return a["metadata"]["creationTimestamp"].as_string() <
                            b["metadata"]["creationTimestamp"].as_string();
                   });
  return claimed;
}

Value NewPod(const Value& owner, const Value& pod_template) {
  Value pod = Value::Object({{"spec", pod_template["spec"]}});
  for (absl::string_view field : {"annotations", "finalizers", "labels"})
    pod = WithMetadata(pod, field, pod_template["metadata"][field]);
  pod = WithMetadata(pod, "generateName", absl::StrCat(NameOf(owner), "-"));
  pod = WithMetadata(pod, "namespace", NamespaceOf(owner));
  return WithMetadata(pod, "ownerReferences",
                      Value::Array({ControllerReference(owner)}));
}

std::string HashOf(const Value& pod_template) {
  Random random(StableHash(0, ToJson(pod_template)));
  std::string hash(10, ' ');
  for (char& c : hash) c = "456789bcdf"[random.Below(10)];
  return hash;
}

Step RemovePod(const Value& pod, const Look& look) {
  Step step = DeleteStep(look, kPods, pod, Propagation::kBackground);
  step->body =
      step->body.Without("propagationPolicy").With("gracePeriodSeconds", 0);
  return step;
}

Step ChangeStep(const Look& look, absl::string_view storage,
                const Value& object, const Value& wanted,
                absl::string_view subresource) {
  const Kind& kind = *look.catalog.FindStorage(storage);
  return PatchStep(
      look, storage, object,
      kind.rules->Decode(kind, wanted, object, nullptr).value_or(wanted),
      subresource);
}

Step StatusStep(const Look& look, absl::string_view storage,
                const Value& object, const Value& wanted) {
  return ChangeStep(look, storage, object, wanted, "status");
}

Value Revisions::Named(absl::string_view name) const {
  const auto found = std::find_if(
      all.begin(), all.end(),
      [&](const Value& revision) { return NameOf(revision) == name; });
  return found != all.end() ? *found : Value();
}

Revisions RevisionsOf(const Value& owner, absl::string_view hash_label,
                      const Look& look) {
  Claimed claimed = Claim(owner, kRevisions, look);
  Revisions revisions{.all = std::move(claimed.objects),
                      .step = std::move(claimed.step)};
  std::stable_sort(
      revisions.all.begin(), revisions.all.end(),
      [](const Value& a, const Value& b) { return NumberOf(a) < NumberOf(b); });
  const Value& pod_template = owner["spec"]["template"];
  const Value data = Value().WithPath({"spec", "template"},
                                      pod_template.With("$patch", "replace"));
  for (const Value& revision : revisions.all) {
    if (revision["data"] == data) revisions.latest = revision;
  }
  if (revisions.step.has_value() || IsDeleting(owner)) return revisions;

  const int64_t next =
      revisions.all.empty() ? 1 : NumberOf(revisions.all.back()) + 1;
  if (revisions.latest.is_null()) {
    const std::string hash = HashOf(pod_template);
    const Value metadata = Value::Object(
        {{"annotations", AnnotationsOf(owner)},
         {"labels", LabelsOf(pod_template).With(hash_label, hash)},
         {"name", absl::StrCat(NameOf(owner), "-", hash)},
         {"namespace", NamespaceOf(owner)},
         {"ownerReferences", Value::Array({ControllerReference(owner)})}});
    revisions.step = CreateStep(
        look, kRevisions,
        Value::Object(
            {{"data", data}, {"metadata", metadata}, {"revision", next}}));
  } else if (NumberOf(revisions.latest) != next - 1) {
    // A rollback renumbers the old revision.
    revisions.step = PatchStep(look, kRevisions, revisions.latest,
                               revisions.latest.With("revision", next));
  }
  return revisions;
}

Step TrimRevisions(const Value& owner, const Revisions& revisions,
                   absl::FunctionRef<bool(const Value&)> is_live,
                   const Look& look) {
  std::vector<Value> unused = revisions.all;
  std::erase_if(unused, [&](const Value& revision) {
    return revision.SameAs(revisions.latest) || IsDeleting(revision) ||
           is_live(revision);
  });
  if (unused.empty() ||
      std::ssize(unused) <= owner["spec"]["revisionHistoryLimit"].as_int())
    return std::nullopt;
  return DeleteStep(look, kRevisions, unused.front(), Propagation::kBackground);
}

}  // namespace reckon
