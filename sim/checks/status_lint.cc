// LINT: a status never arrives, or never says which generation it is for.

#include <map>

#include "absl/strings/str_cat.h"
#include "engine/catalog.h"
#include "model/object.h"
#include "sim/checks/check.h"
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

void CheckDroppedStatus(const Trace& trace, Findings& findings) {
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
    findings.push_back(
        {"LINT/status-dropped",
         absl::StrCat(
             exchange->author.actor, " sent the status of ", NameIn(trace, key),
             " with its ", VerbName(exchange->verb),
             ", where the server drops it, and never wrote to /status"),
         key, exchange->sequence});
  }
}

bool ReportsGeneration(const Value& status) {
  for (const Value& condition : status["conditions"].items()) {
    if (condition["observedGeneration"].as_int() != 0) return true;
  }
  return status["observedGeneration"].as_int() != 0;
}

void CheckGenerations(const Trace& trace, Findings& findings) {
  for (const Exchange& exchange : trace.exchanges) {
    const Kind* kind = trace.catalog->FindStorage(exchange.key.resource);
    const Value& object = trace.at_rest->Get(exchange.key);
    if (!exchange.author.is_controller() || kind == nullptr ||
        !kind->is_custom() || exchange.subresource != "status" ||
        object["status"].empty() || IsDeleting(object)) {
      continue;
    }
    const std::string name = NameIn(trace, exchange.key);
    const int64_t observed = object["status"]["observedGeneration"].as_int();
    if (observed != 0 && observed != GenerationOf(object)) {
      findings.push_back(
          {"LINT/generation-behind",
           absl::StrCat(name, " rests at generation ", GenerationOf(object),
                        ", but its status reports ", observed),
           exchange.key, LastWrite(trace, exchange.key)});
    } else if (!ReportsGeneration(object["status"])) {
      // Only a schema that has the field shows that the author meant to fill
      // it.
      const Schema* status = kind->schema->MemberSchema("status");
      findings.push_back(
          {"LINT/generation-unreported",
           absl::StrCat(
               "the status of ", name,
               " never reports its observedGeneration, so no client can "
               "tell whether it is current"),
           exchange.key, exchange.sequence,
           /*advice=*/status == nullptr ||
               status->FindField("observedGeneration") == nullptr});
    }
  }
}

}  // namespace

// A fault can rightly cut a status write short, so only the plain run is held
// to these.
void CheckStatusLints(const Evidence& evidence, Findings& findings) {
  if (!evidence.is_plain() || !evidence.trace.at_rest) return;
  CheckDroppedStatus(evidence.trace, findings);
  if (!EndsFrozen(evidence.trace)) CheckGenerations(evidence.trace, findings);
}

}  // namespace reckon::sim
