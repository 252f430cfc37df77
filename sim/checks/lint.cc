// LINT: a single request breaks a general rule.

#include "sim/checks/lint.h"

#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/actor_parts.h"
#include "engine/catalog.h"
#include "engine/owners.h"
#include "model/object.h"
#include "model/patch/merge_patch.h"
#include "sim/checks/check.h"
#include "sim/checks/history.h"
#include "sim/run/field_changes.h"

namespace reckon::sim {
namespace {

// Only a simulation knows processes.
absl::string_view ProcessOf(const Caller& caller) {
  return caller.origin.process.empty() && caller.reconcile == 0
             ? WithoutPart(caller.actor)
             : caller.origin.process;
}

class Linter {
 public:
  Linter(const Trace& trace, CheckResults& results)
      : trace_(trace), results_(results) {}

  void Lint() {
    for (const ReconcileRecord& reconcile : trace_.reconciles) {
      if (!reconcile.trusted) UnsyncedRead(reconcile);
    }
    for (const Exchange& exchange : trace_.exchanges) {
      if (!exchange.author.is_controller() || !exchange.ok() ||
          IsBookkeeping(exchange.key.resource)) {
        continue;
      }
      DeposedWrite(exchange);
      UnknownField(exchange);
      if (!exchange.changed) {
        FutileWrite(exchange);
      } else if (SendsObject(exchange.verb)) {
        ForeignFinalizer(exchange);
        for (const Value& reference :
             OwnerReferencesOf(exchange.after).items()) {
          if (OwnerReferencesOf(exchange.before).Contains(reference)) continue;
          InvalidOwner(exchange, reference);
          RebuiltInDeletion(exchange, reference);
        }
      }
    }
  }

 private:
  // The message is the actor, `before`, the object and `after`.
  Finding& Report(absl::string_view lint, const Exchange& exchange,
                  absl::string_view before, absl::string_view after) {
    Finding& finding = results_.Add(
        Finding::Of(Check::kLint, {lint},
                    absl::StrCat(exchange.author.actor, " ", before, " ",
                                 NameIn(trace_, exchange.key), after),
                    exchange.key, exchange.sequence));
    finding.actor = exchange.author.actor;
    return finding;
  }

  void UnsyncedRead(const ReconcileRecord& reconcile) {
    for (const ReconcileRecord::Read& read : reconcile.reads) {
      if (read.as_of != 0) continue;
      results_
          .Add(Finding::Of(
              Check::kLint, {"unsynced-read"},
              absl::StrCat(reconcile.actor, " read ", read.key.resource,
                           " from a cache that had not filled"),
              read.key, read.sequence))
          .actor = reconcile.actor;
    }
  }

  void DeposedWrite(const Exchange& exchange) {
    if (!exchange.author.origin.deposed || !exchange.changed) return;
    Report("deposed-write", exchange, "wrote",
           " after another replica had taken its lease");
  }

  void UnknownField(const Exchange& exchange) {
    for (const std::string& path : UnknownFields(trace_, exchange)) {
      if (absl::EndsWith(path, "creationTimestamp")) continue;
      Finding& finding = Report("unknown-field", exchange, "wrote",
                                absl::StrCat(" with the unknown field \"", path,
                                             "\", which the server dropped"));
      finding.Soften("it may be meant for another version of the API");
      finding.field = path;
      for (const absl::string_view step : absl::StrSplit(path, '.'))
        finding.path.steps.push_back({std::string(step)});
    }
  }

  // At rest, a write asks for a change that the server undoes, every time.
  void FutileWrite(const Exchange& exchange) {
    if (exchange.phase == Phase::kScenario || !exchange.subresource.empty())
      return;
    Value asked = exchange.body();
    // The stored object may be of another version.
    if (asked.is_null() ||
        exchange.version !=
            GroupVersion::Parse(exchange.before["apiVersion"].as_string())
                .version)
      return;
    if (exchange.verb == Verb::kPatch &&
        exchange.patch_type == PatchType::kMerge) {
      asked = ApplyMergePatch(exchange.before, asked);
    } else if (exchange.verb != Verb::kUpdate) {
      return;
    }
    for (const FieldChange& field : ChangedFields(exchange.before, asked)) {
      // Typed clients send empty values for what they leave unset, and leave
      // out the empty ones that they were sent.
      const auto is_empty = [](const Value& value) {
        return value == 0 || value == false ||
               (!value.is_number() && !value.is_bool() && value.empty());
      };
      if (field.before.is_null() ||
          (is_empty(field.before) && is_empty(field.after)) ||
          IsUnder(field.field, "metadata") || IsUnder(field.field, "status"))
        continue;
      if (++futile_[exchange.key] < 2) return;
      return Report("futile-write", exchange, "writes",
                    absl::StrCat(" on every pass to change ", field.field,
                                 ", which the server puts back"))
          .Soften("that costs a request, and changes nothing");
    }
  }

  // Who last put this finalizer on the object; null if it was there at first.
  const Caller* AdderOf(const Exchange& exchange, absl::string_view finalizer) {
    const Caller* adder = nullptr;
    for (const Effect& effect : trace_.effects) {
      if (effect.change.sequence >= exchange.sequence) break;
      if (effect.change.key == exchange.key &&
          HasFinalizer(effect.change.object, finalizer) &&
          !HasFinalizer(effect.change.previous, finalizer)) {
        adder = &effect.author;
      }
    }
    return adder;
  }

  void ForeignFinalizer(const Exchange& exchange) {
    const Value sent = exchange.body()["metadata"];
    // With a precondition, the writer has seen what it removes.
    if (!sent.Has("finalizers") || sent.Has("resourceVersion") ||
        exchange.patch_type != PatchType::kMerge) {
      return;
    }
    for (const Value& finalizer : FinalizersOf(exchange.before).items()) {
      if (sent["finalizers"].Contains(finalizer) ||
          FinalizersOf(exchange.after).Contains(finalizer))
        continue;
      const Caller* adder = AdderOf(exchange, finalizer.as_string());
      if (adder == nullptr || adder->actor == exchange.author.actor ||
          (IsDeleting(exchange.before) &&
           (adder->origin.role == Role::kUser ||
            ProcessOf(*adder) == ProcessOf(exchange.author)))) {
        continue;
      }
      Report("foreign-finalizer", exchange, "overwrote the finalizers of",
             absl::StrCat(", and so removed ", finalizer.as_string(),
                          ", which ", adder->actor, " had added"));
    }
  }

  void InvalidOwner(const Exchange& exchange, const Value& reference) {
    const Kind* kind = OwnerKind(reference, *trace_.catalog);
    if (kind == nullptr || !kind->namespaced) return;
    if (reference["uid"] ==
        UidOf(trace_.start.Get(
            kind->KeyOf(exchange.key.ns, reference["name"].as_string()))))
      return;
    std::optional<ObjectKey> owner;
    const auto consider = [&](const Value& object) {
      if (reference["uid"] != UidOf(object)) return;
      owner = kind->KeyOf(NamespaceOf(object), NameOf(object));
    };
    trace_.start.ForEach(kind->storage, "", consider);
    for (const Effect& effect : trace_.effects) consider(effect.change.object);
    if (!owner || owner->ns == exchange.key.ns) return;
    Report("invalid-owner", exchange, "gave",
           absl::StrCat(" the owner ", NameIn(trace_, *owner),
                        ", but a namespaced owner can only own objects in its "
                        "own namespace"));
  }

  // The garbage collector clears the dependents of an owner that waits for
  // them, and a reconcile that knows of the deletion puts one back.
  void RebuiltInDeletion(const Exchange& exchange, const Value& reference) {
    const std::optional<ObjectKey> owner =
        OwnerKey(reference, exchange.key, *trace_.catalog);
    const ReconcileRecord* reconcile =
        trace_.FindReconcile(exchange.author.reconcile);
    if (!owner || reconcile == nullptr || !exchange.before.is_null()) return;
    uint64_t marked = 0;
    bool collected = false;
    for (const Effect& effect : trace_.effects) {
      const Change& change = effect.change;
      if (change.sequence >= exchange.sequence) break;
      if (marked == 0 && reference["uid"] == UidOf(change.object) &&
          HasFinalizer(change.object, kForegroundFinalizer)) {
        marked = change.resource_version;
      }
      collected |= marked != 0 && change.key == exchange.key &&
                   effect.author.origin.role == Role::kBuiltIn;
    }
    if (!collected) return;
    for (const ReconcileRecord::Read& read : reconcile->reads) {
      if (read.key != *owner) continue;
      if (read.as_of < marked) return;
      Report("rebuilt-in-deletion", exchange, "recreated",
             absl::StrCat(" though it had read that the owner, ",
                          NameIn(trace_, *owner), ", is being deleted"));
      return;
    }
  }

  const Trace& trace_;
  CheckResults& results_;
  std::map<ObjectKey, int> futile_;
};

}  // namespace

void LintRequests(const Trace& trace, CheckResults& results) {
  Linter(trace, results).Lint();
}

void CheckLints(const Evidence& evidence, CheckResults& results) {
  LintRequests(evidence.trace(), results);
}

}  // namespace reckon::sim
