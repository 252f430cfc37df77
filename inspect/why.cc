#include "inspect/why.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "engine/actors/cleanup.h"
#include "engine/catalog_cache.h"
#include "engine/history/unknown.h"
#include "inspect/inquiry.h"
#include "inspect/readiness.h"
#include "inspect/survey.h"
#include "inspect/why_deleted.h"
#include "model/base/check.h"
#include "model/event_key.h"
#include "model/object.h"
#include "model/readiness/readiness.h"

namespace reckon {
namespace {

using Reasons = std::vector<Reason>;
using Objects = std::vector<const Lifetime*>;

constexpr size_t kOthersShown = 3;
// More than a rollout takes.
constexpr size_t kHotLoopWrites = 100;
constexpr size_t kMostExplained = 50;

std::string Times(const Streak& streak) {
  return streak.count > 1 ? absl::StrCat(" (", streak.count, " times in a row)")
                          : "";
}

// Whether a condition stands in the way, by the API's conventions.
bool IsAdverse(const Value& condition) {
  const absl::string_view type = condition["type"].as_string();
  for (const char* bad : {"Reconciling", "Stalled", "Failed", "Failure",
                          "Degraded", "Error", "Pressure", "Unavailable"}) {
    if (absl::EndsWith(type, bad)) return condition["status"] == "True";
  }
  return condition["status"] != "True";
}

bool Blocks(const Lifetime& dependent, const Lifetime& owner) {
  const auto references = OwnerReferencesOf(dependent.object).items();
  return std::any_of(
      references.begin(), references.end(), [&](const Value& reference) {
        return reference["uid"].as_string() == UidOf(owner.object) &&
               reference["blockOwnerDeletion"].as_bool();
      });
}

class Explainer {
 public:
  Explainer(Inquiry& inquiry, const Catalog& catalog)
      : inquiry_(inquiry), catalog_(catalog) {}

  Explanation Of(const ObjectKey& key) {
    const Lifetime* life = lifetimes_.Find(key);
    Explanation explanation;
    Reasons& reasons = explanation.reasons;
    if (life == nullptr) {
      explanation.status = "NotFound";
      explanation.message = last_event_.has_audit()
                                ? "the audit log has no state of it so far"
                                : "it has never been created";
      AddRefusals(key, reasons);
    } else if (life->removed != 0) {
      explanation.status = "Deleted";
      reasons = OfRemoved(*life);
    } else {
      const Readiness readiness = ReadinessOf(*life);
      explanation.status = std::string(VerdictName(readiness.verdict));
      explanation.message = readiness.reason;
      reasons = OfPresent(*life);
    }
    if (const Lifetime* earlier = lifetimes_.Find(key, 1)) {
      reasons.push_back({"Recreated",
                         "an earlier object had this name",
                         key,
                         earlier->created,
                         {ExplainDeletion(inquiry_, *earlier)}});
    }
    AddDoubts(life, key, reasons);
    for (const uint64_t finding : lifetimes_.AttemptsOn(key).findings) {
      const proto::Finding found = inquiry_.EventAt(finding).finding();
      reasons.push_back({"Finding",
                         absl::StrCat("the simulator found ", found.name(),
                                      ": ", found.message()),
                         key, found.event() != 0 ? found.event() : finding});
    }
    return explanation;
  }

 private:
  Readiness ReadinessOf(const Lifetime& life) const {
    return JudgeStored(catalog_, life.key, life.object, now_);
  }

  // What an imported log does not say of it.
  void AddDoubts(const Lifetime* life, const ObjectKey& key, Reasons& reasons) {
    if (life != nullptr && life->removed == 0 &&
        !UnknownOf(life->object).empty())
      reasons.push_back({"Unknown", std::string(UnknownOf(life->object)), key,
                         life->rapid_writes.last});
    const uint64_t gap = last_event_.audit().last_gap();
    if (gap > (life == nullptr ? 0 : life->rapid_writes.last))
      reasons.push_back(
          {"Gap", "the audit log has a gap, in which it may have changed", key,
           gap});
  }

  Reason OfCreation(const Lifetime& life) {
    const proto::Observed first =
        inquiry_.EventAt(life.created).write().observed();
    if (first.includes_earlier() ||
        first.evidence() != proto::Observed::REQUEST)
      return {
          "FirstSeen",
          "who created it is unknown; this is the first that the log has of it",
          life.key, life.created};
    return {"Created", inquiry_.Who(life.created) + " created it", life.key,
            life.created};
  }

  Reasons OfRemoved(const Lifetime& life) {
    Reasons reasons = {ExplainDeletion(inquiry_, life)};
    if (life.removed != life.deleted) {
      reasons.push_back({"Released", inquiry_.Who(life.removed) + " let it go",
                         life.key, life.removed});
    }
    AddRefusals(life.key, reasons);
    AddOthers("Dependent", "it has left behind", inquiry_.DependentsOf(life),
              reasons);
    return reasons;
  }

  Reasons OfPresent(const Lifetime& life) {
    Reasons reasons = {IsDeleting(life.object) ? ExplainDeletion(inquiry_, life)
                                               : OfCreation(life)};
    if (!IsDeleting(life.object)) {
      for (const Value& reference : OwnerReferencesOf(life.object).items()) {
        if (auto lost =
                ExplainLostOwner(inquiry_, life, reference, UINT64_MAX)) {
          reasons.push_back(*std::move(lost));
        }
      }
      for (const Value& finalizer : FinalizersOf(life.object).items()) {
        // Every claim and volume has one of these.
        if (absl::StartsWith(finalizer.as_string(), "kubernetes.io/")) continue;
        reasons.push_back(OfFinalizer(life, finalizer.copy_string()));
      }
    }
    AddObstacles(life, reasons);
    return reasons;
  }

  // What keeps an object from going, or from being ready.
  void AddObstacles(const Lifetime& life, Reasons& reasons) {
    // Owners can form a cycle.
    if (explained_.size() == kMostExplained || !explained_.insert(&life).second)
      return;
    if (IsDeleting(life.object)) {
      AddHolders(life, reasons);
    } else if (IsContentKnown(life.object)) {
      if (ReadinessOf(life).verdict != Verdict::kCurrent)
        AddUnreadiness(life, reasons);
      AddUnreadyDependents(life, reasons);
    }
    AddTroubles(life, reasons);
  }

  void AddHolders(const Lifetime& life, Reasons& reasons) {
    for (const Value& finalizer : FinalizersOf(life.object).items()) {
      reasons.push_back(OfFinalizer(life, finalizer.copy_string()));
    }
    if (life.key.resource == "namespaces") {
      for (const Value& finalizer : life.object["spec"]["finalizers"].items()) {
        reasons.push_back(
            {"Finalizer",
             absl::StrCat("its spec.finalizers has ", finalizer.as_string()),
             life.key});
        if (finalizer != "kubernetes") continue;
        reasons.back().message += ", which stays until it is empty";
        AddOthers("Content", "it contains", Where([&](const Lifetime& other) {
                    return other.key.ns == life.key.name;
                  }),
                  reasons.back().causes);
      }
    }
    const int64_t grace =
        life.object["metadata"]["deletionGracePeriodSeconds"].as_int();
    if (grace > 0) {
      reasons.push_back(
          {"GracePeriod",
           absl::StrCat("it has a grace period of ", grace,
                        "s, and stays until the kubelet of node ",
                        life.object["spec"]["nodeName"].as_string(),
                        " deletes it again"),
           life.key});
    }
  }

  Reason OfFinalizer(const Lifetime& life, const std::string& name) {
    const uint64_t added = life.finalizers.at(name);
    const bool holds = IsDeleting(life.object);
    Reason reason{
        "Finalizer",
        absl::StrCat("the finalizer ", name,
                     holds ? " holds it; " : " would hold a deletion; ",
                     inquiry_.Who(added), " added it"),
        life.key, added};
    if (!holds) return reason;
    Reasons& causes = reason.causes;
    Objects dependents = inquiry_.DependentsOf(life);
    if (name == kForegroundFinalizer) {
      std::erase_if(dependents, [&](const Lifetime* other) {
        return !Blocks(*other, life);
      });
      AddOthers("Dependent", "it is blocked by its dependent", dependents,
                causes);
    } else if (name == kOrphanFinalizer) {
      AddOthers("Dependent", "it has yet to orphan", dependents, causes);
    } else if (name == kClaimFinalizer) {
      AddOthers("User", "it is mounted by", Where([&](const Lifetime& pod) {
                  return pod.key.resource == "pods" &&
                         pod.key.ns == life.key.ns &&
                         HoldsClaim(pod.object, life.key.name);
                }),
                causes);
    } else if (name == kVolumeFinalizer) {
      AddOthers("User", "it is bound to", Where([&](const Lifetime& claim) {
                  return claim.key.resource == "persistentvolumeclaims" &&
                         claim.object["spec"]["volumeName"] == life.key.name;
                }),
                causes);
    } else if (name == kDefinitionFinalizer) {
      AddOthers("Content", "it still defines",
                Where([&](const Lifetime& other) {
                  return other.key.resource == life.key.name;
                }),
                causes);
    } else {
      // One that came with the object does not tell whose it is.
      if (added != life.created)
        AddSilence(added, life.deleted, life.key, causes);
      std::erase_if(dependents, [](const Lifetime* other) {
        return !IsDeleting(other->object);
      });
      AddOthers("Dependent", "it still owns", dependents, causes);
    }
    return reason;
  }

  // What became of the actor of `earlier`, who should have answered `awaited`.
  void AddSilence(uint64_t earlier, uint64_t awaited, const ObjectKey& key,
                  Reasons& reasons) {
    const proto::Event event = inquiry_.EventAt(earlier);
    const proto::Observed& observed = event.write().observed();
    if (observed.includes_earlier() ||
        observed.evidence() != proto::Observed::REQUEST)
      return;
    const std::string& actor = event.actor();
    const ActorTrace trace = lifetimes_.TraceOf(actor);
    const uint64_t reconciled = lifetimes_.AttemptsOn(key).reconciled;
    const bool was_reconciled = reconciled > awaited;
    if (trace.stopped != 0) {
      reasons.push_back(
          {"ActorStopped", inquiry_.What(trace.stopped), {}, trace.stopped});
    } else if (trace.last_refusal > awaited &&
               trace.last_refusal !=
                   lifetimes_.AttemptsOn(key).refused_writes.last) {
      reasons.push_back(
          {"Refused", "since then, " + inquiry_.What(trace.last_refusal),
           ToObjectKey(inquiry_.EventAt(trace.last_refusal).key()),
           trace.last_refusal});
    } else if (was_reconciled) {
      reasons.push_back({"Reconcile",
                         inquiry_.Who(reconciled) +
                             " has reconciled it since, and left it so",
                         key, reconciled});
    } else if (trace.last_request <= awaited) {
      reasons.push_back(
          {"ActorSilent",
           actor + (event.has_audit()
                        ? " has no request in the audit log since then"
                        : " has made no request since then"),
           {},
           trace.last_request});
    } else if (reconciled != 0) {
      reasons.push_back(
          {"Reconcile",
           "no reconcile of it has begun since then; the last was " +
               inquiry_.Who(reconciled),
           key, reconciled});
    }
  }

  void AddUnreadiness(const Lifetime& life, Reasons& reasons) {
    const Value& observed = life.object["status"]["observedGeneration"];
    if (life.status_changed == 0) {
      if (life.object["status"]["conditions"].empty() &&
          OfCreation(life).type == "Created") {
        reasons.push_back(
            {"NoStatus", "nobody has written its status", life.key});
      }
    } else if (observed.is_int() && observed != GenerationOf(life.object)) {
      Reason reason{
          "Generation",
          absl::StrCat(inquiry_.Who(life.spec_changed), " made generation ",
                       GenerationOf(life.object)),
          life.key,
          life.spec_changed,
          {{"Status",
            absl::StrCat(inquiry_.Who(life.status_changed),
                         " last changed its status, which is of generation ",
                         observed.as_int()),
            life.key, life.status_changed}}};
      AddSilence(life.status_changed, life.spec_changed, life.key,
                 reason.causes);
      reasons.push_back(std::move(reason));
    }
    for (const Value& condition : life.object["status"]["conditions"].items()) {
      const auto set = life.conditions.find(condition["type"].as_string());
      if (!IsAdverse(condition) || set == life.conditions.end()) continue;
      reasons.push_back(
          {"Condition",
           absl::StrCat(inquiry_.Who(set->second), " reported that ",
                        DescribeCondition(condition)),
           life.key, set->second});
    }
  }

  // Also where their owner reports no trouble.
  void AddUnreadyDependents(const Lifetime& life, Reasons& reasons) {
    Objects unready = inquiry_.DependentsOf(life);
    std::erase_if(unready, [&](const Lifetime* other) {
      return ReadinessOf(*other).verdict == Verdict::kCurrent;
    });
    AddOthers("Dependent", "it owns", unready, reasons);
  }

  // Failures that nothing has made good.
  void AddTroubles(const Lifetime& life, Reasons& reasons) {
    const ObjectKey& key = life.key;
    AddRefusals(key, reasons);
    if (const Streak& refused = life.refused_dependents; refused.last != 0) {
      reasons.push_back({"DependentRefused",
                         inquiry_.What(refused.last) + Times(refused), key,
                         refused.last});
    }
    if (const Streak failed = lifetimes_.AttemptsOn(key).failed_reconciles;
        failed.last > life.created) {
      reasons.push_back({"ReconcileFailed",
                         inquiry_.What(failed.last) + Times(failed), key,
                         failed.last});
    }
    if (life.rapid_writes.count >= kHotLoopWrites) {
      reasons.push_back(
          {"HotLoop",
           absl::StrCat("it was written ", life.rapid_writes.count,
                        " times in quick succession, last by ",
                        inquiry_.Who(life.rapid_writes.last)),
           key, life.rapid_writes.last});
    }
    if (life.status_dropped != 0) {
      reasons.push_back({"StatusDropped",
                         inquiry_.Who(life.status_dropped) +
                             " sent a status with the object, and the server "
                             "dropped it: it belongs in the status subresource",
                         key, life.status_dropped});
    }
    if (life.warning > std::max(life.spec_changed, life.deleted)) {
      const Lifetime* warning =
          lifetimes_.Find(ToObjectKey(inquiry_.EventAt(life.warning).key()));
      if (warning == nullptr) return;
      reasons.push_back(
          {"Warning",
           absl::StrCat(inquiry_.Who(life.warning),
                        " warned: ", warning->object["reason"].as_string(),
                        ": ", warning->object["message"].as_string()),
           key, life.warning});
    }
  }

  void AddRefusals(const ObjectKey& key, Reasons& reasons) {
    const Streak refused = lifetimes_.AttemptsOn(key).refused_writes;
    if (refused.last == 0) return;
    reasons.push_back({"Refused", inquiry_.What(refused.last) + Times(refused),
                       key, refused.last});
  }

  void AddOthers(const std::string& type, absl::string_view relation,
                 const Objects& others, Reasons& reasons) {
    for (size_t i = 0; i < std::min(others.size(), kOthersShown); ++i) {
      const Lifetime& other = *others[i];
      const Readiness readiness = ReadinessOf(other);
      Reason reason{type, absl::StrCat(relation, " ", inquiry_.Name(other.key)),
                    other.key};
      if (readiness.verdict != Verdict::kCurrent) {
        absl::StrAppend(&reason.message, ", which is ",
                        VerdictName(readiness.verdict));
        if (!IsDeleting(other.object))
          absl::StrAppend(&reason.message, ": ", readiness.reason);
      }
      AddObstacles(other, reason.causes);
      reasons.push_back(std::move(reason));
    }
    if (others.size() <= kOthersShown) return;
    reasons.push_back(
        {"More", absl::StrCat("and ", others.size() - kOthersShown, " more")});
  }

  // Those that are being deleted come first, as the likelier to be stuck.
  Objects Where(absl::FunctionRef<bool(const Lifetime&)> wanted) const {
    Objects found;
    inquiry_.moment().state.ForAll([&](const ObjectKey& key, const Value&) {
      if (const Lifetime* life = lifetimes_.Find(key); wanted(*life))
        found.push_back(life);
    });
    std::stable_partition(found.begin(), found.end(), [](const Lifetime* life) {
      return IsDeleting(life->object);
    });
    return found;
  }

  Inquiry& inquiry_;
  const Catalog& catalog_;  // Of the moment.
  const ObjectLifetimes& lifetimes_ = inquiry_.lives();
  const proto::Event last_event_ = inquiry_.EventAt(inquiry_.moment().sequence);
  const absl::Time now_ = absl::FromUnixMicros(last_event_.time_micros());
  std::set<const Lifetime*> explained_;
};

}  // namespace

absl::StatusOr<Explanation> Explain(const EventLog& log, const Survey& survey,
                                    const ObjectKey& key, uint64_t event) {
  Inquiry inquiry(log, survey);
  RECKON_RETURN_IF_ERROR(inquiry.Read(event));
  CatalogCache catalogs(survey.catalog()->release());
  return Explain(inquiry, *catalogs.For(inquiry.moment().state), key);
}

absl::StatusOr<Explanation> Explain(Inquiry& inquiry, const Catalog& catalog,
                                    const ObjectKey& key) {
  Explanation explanation = Explainer(inquiry, catalog).Of(key);
  if (!inquiry.status().ok()) return inquiry.status();
  return explanation;
}

}  // namespace reckon
