// LINT: a status never arrives, or never says which generation it is for.

#include <map>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/catalog.h"
#include "model/object.h"
#include "sim/checks/check.h"
#include "sim/checks/excuses.h"
#include "sim/checks/history.h"
#include "sim/run/field_changes.h"

namespace reckon::sim {
namespace {

bool HasSubstance(const Value& value) {
  for (const Member& member : value.members()) {
    if (HasSubstance(member.value)) return true;
  }
  if (value.is_object()) return false;
  return !value.empty() || value.as_bool() || value.as_double() != 0;
}

// Whether the request sent a new status to an endpoint that ignores it.
bool DropsStatus(const Trace& trace, const Exchange& exchange) {
  const Kind* kind = trace.catalog->FindStorage(exchange.key.resource);
  const Value sent = exchange.body()["status"];
  if (kind == nullptr || kind->FindSubresource("status") == nullptr)
    return false;
  for (const FieldChange& field :
       ChangedFields(exchange.after["status"], sent)) {
    if (HasSubstance(field.after)) return true;
  }
  return false;
}

void CheckDroppedStatus(const Trace& trace, CheckResults& results) {
  std::map<ObjectKey, const Exchange*> dropped;
  for (const Exchange& exchange : trace.exchanges) {
    if (!exchange.author.is_controller() ||
        exchange.phase != Phase::kScenario) {
      continue;
    }
    if (exchange.subresource == "status") {
      dropped.erase(exchange.key);
    } else if (exchange.subresource.empty() && exchange.ok() &&
               DropsStatus(trace, exchange)) {
      dropped[exchange.key] = &exchange;
    }
  }
  for (const auto& [key, exchange] : dropped) {
    const Value& object = trace.at_rest->Get(key);
    if (object.is_null() || object["status"] == exchange->body()["status"]) {
      continue;
    }
    results
        .Add(Finding::Of(
            Check::kLint, {"status-dropped"},
            absl::StrCat(
                exchange->author.actor, " sent the status of ",
                NameIn(trace, key), " with its ", VerbName(exchange->verb),
                ", where the server drops it, and never wrote to /status"),
            key, exchange->sequence))
        .actor = exchange->author.actor;
  }
}

// Some APIs have it as text. 0 if there is none.
int64_t ObservedGeneration(const Value& status) {
  int64_t generation = status["observedGeneration"].as_int();
  return generation != 0 ||
                 absl::SimpleAtoi(status["observedGeneration"].as_string(),
                                  &generation)
             ? generation
             : 0;
}

// As text it may also be a hash.
bool ReportsGeneration(const Value& status) {
  for (const Value& condition : status["conditions"].items()) {
    if (ObservedGeneration(condition) != 0) return true;
  }
  return ObservedGeneration(status) != 0 ||
         !status["observedGeneration"].empty();
}

void CheckGenerations(const Evidence& evidence, CheckResults& results) {
  const Trace& trace = evidence.trace();
  const Rest& rest = evidence.run.rests().back();
  Excuses excuses;
  excuses.AddFrozen(evidence.baseline, evidence.run, rest);
  for (const Exchange& exchange : trace.exchanges) {
    const Kind* kind = trace.catalog->FindStorage(exchange.key.resource);
    const Value& object = rest.state->Get(exchange.key);
    if (!exchange.author.is_controller() || kind == nullptr ||
        !kind->is_custom() || exchange.subresource != "status" ||
        object["status"].empty() || IsDeleting(object))
      continue;
    const std::string name = NameIn(trace, exchange.key);
    const int64_t observed = ObservedGeneration(object["status"]);
    const bool behind = observed != 0 && observed < GenerationOf(object);
    if (!behind && ReportsGeneration(object["status"])) continue;
    if (const std::string excuse =
            excuses.ReasonFor(evidence.run, exchange.key);
        !excuse.empty()) {
      results.skipped.insert({Check::kLint, name, excuse});
      continue;
    }
    Finding& finding = results.Add(
        behind
            ? Finding::Of(Check::kLint, {"generation-behind"},
                          absl::StrCat(name, " rests at generation ",
                                       GenerationOf(object),
                                       ", but its status reports ", observed),
                          exchange.key,
                          LastWrite(trace, exchange.key, rest.sequence))
            : Finding::Of(
                  Check::kLint, {"generation-unreported"},
                  absl::StrCat("the status of ", name,
                               " never reports its observedGeneration, so no "
                               "client can tell whether it is current"),
                  exchange.key, exchange.sequence));
    finding.actor = exchange.author.actor;
    finding.judged_at = rest.sequence;
    if (behind) {
      const bool catches_up = absl::c_any_of(
          evidence.baseline.fault_free().rests(), [&](const Rest& later) {
            return later.steps > rest.steps &&
                   ObservedGeneration(later.state->Get(
                       exchange.key)["status"]) >= GenerationOf(object);
          });
      if (catches_up)
        finding.Soften(
            "it may report only a generation that it has carried out, as it "
            "does after a later step");
      continue;
    }
    // Only a schema that has the field shows that the author meant to fill it.
    const Schema* status = kind->schema->MemberSchema("status");
    finding.level =
        status != nullptr && status->FindField("observedGeneration") != nullptr
            ? Level::kWarning
            : Level::kNote;
  }
}

}  // namespace

// A fault can rightly cut a status write short, so only a fault-free run is
// held to these. A search ends one at each point of rest.
void CheckStatusLints(const Evidence& evidence, CheckResults& results) {
  if (!evidence.is_fault_free() || !evidence.trace().at_rest) return;
  CheckDroppedStatus(evidence.trace(), results);
  CheckGenerations(evidence, results);
}

}  // namespace reckon::sim
