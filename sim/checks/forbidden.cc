// FORBIDDEN: the operator makes a request that its roles do not allow.

#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "model/json.h"
#include "sim/checks/check.h"
#include "sim/checks/history.h"

namespace reckon::sim {
namespace {

// An informer needs both verbs, whichever it asks for first.
bool IsInformers(const Denial& denial) {
  return (denial.verb == Verb::kList || denial.verb == Verb::kWatch) &&
         denial.reconcile == 0;
}

Finding FindingFor(const Denial& denial) {
  const absl::string_view verb = VerbName(denial.verb);
  const std::string& ns = denial.key.ns;
  const absl::string_view subresource =
      absl::string_view(denial.resource)
          .substr(std::min(denial.resource.find('/'), denial.resource.size()));
  Finding finding = Finding::Of(
      Check::kForbidden, {absl::StrCat(denial.key.resource, subresource), verb},
      absl::StrCat(
          denial.actor, " may not ", verb, " ", denial.resource,
          ns.empty() ? " at cluster scope" : " in the namespace " + ns,
          "; its role lacks the rule {apiGroups: [", ToJson(denial.api_group),
          "], resources: [", ToJson(denial.resource), "], verbs: [",
          IsInformers(denial) ? R"("list", "watch")" : ToJson(verb), "]}"),
      {denial.key.resource}, denial.sequence);
  finding.actor = denial.actor;
  if (denial.tolerated) finding.Soften("its framework carries on without it");
  return finding;
}

}  // namespace

void CheckForbidden(const Evidence& evidence, CheckResults& results) {
  const Trace& trace = evidence.trace();
  const size_t derived = FirstDerived(evidence.scenario().steps);
  const auto follows_variant = [&](uint64_t sequence) {
    return derived < trace.steps.size() &&
           sequence > trace.steps[derived].sequence;
  };
  // An informer's list and its watch lack one rule.
  std::map<std::string, Verb> first_of_informer;  // By resource.
  for (const Denial& denial : trace.denials) {
    if (IsInformers(denial) &&
        first_of_informer.try_emplace(denial.key.resource, denial.verb)
                .first->second != denial.verb)
      continue;
    Finding& finding = results.Add(FindingFor(denial));
    if (denial.allowed_elsewhere && follows_variant(denial.sequence))
      finding.Soften("it may be meant for some namespaces or names only");
  }
  // The server's message lists the rules that are missing.
  for (const Exchange& exchange : trace.exchanges) {
    if (exchange.author.origin.role == Role::kUser ||
        !absl::StrContains(exchange.message, "attempting to grant RBAC"))
      continue;
    Finding& finding = results.Add(Finding::Of(
        Check::kForbidden, {exchange.key.resource, "escalate"},
        absl::StrCat(exchange.author.actor, " may not write ",
                     NameIn(trace, exchange.key),
                     ", which grants what its own role lacks: ",
                     absl::StrReplaceAll(exchange.message.substr(
                                             exchange.message.find('\n') + 1),
                                         {{"\n", ", "}})),
        {exchange.key.resource}, exchange.sequence));
    finding.actor = exchange.author.actor;
    if (follows_variant(exchange.sequence))
      finding.Soften("the edit may ask for more than it is meant to grant");
  }
}

void RemoveEffectsOfDenial(CheckResults& results) {
  // Losing an Event changes nothing else.
  uint64_t first = UINT64_MAX;
  for (const Finding& each : results.findings) {
    if (each.check == Check::kForbidden && each.level == Level::kFailure &&
        each.key.resource != "events")
      first = std::min(first, each.sequence);
  }
  if (first == UINT64_MAX) return;
  std::erase_if(results.findings, [&](const Finding& each) {
    // A panic is dated by its reconcile, which may have begun before.
    if (each.check == Check::kForbidden ||
        (each.check != Check::kPanic && each.judged_at != 0 &&
         each.judged_at < first))
      return false;
    results.skipped.insert({each.check, "", "a request was forbidden before"});
    return true;
  });
}

}  // namespace reckon::sim
