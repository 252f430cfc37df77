#include "inspect/why_deleted.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "inspect/reconcile.h"
#include "inspect/survey.h"
#include "model/event_key.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr int kMostOwners = 8;
// A controller can wake itself for ever.
constexpr int kMostReconciles = 2;
constexpr size_t kWakesShown = 2;

Reason About(Inquiry& inquiry, const std::string& type, const std::string& lead,
             const FoldedEvent& folded) {
  return {type, lead + inquiry.What(folded.event, folded.change_or_null()),
          ToObjectKey(folded.event.key()), folded.event.sequence()};
}

// What went wrong within a reconcile before one of its writes.
void AddMishaps(Inquiry& inquiry, const Reconcile& reconcile, uint64_t write,
                std::vector<Reason>& causes) {
  for (const Reconcile::Entry& entry : reconcile.entries) {
    const proto::Event& event = entry.what.event;
    if (event.sequence() >= write) break;
    if (event.has_fault())
      causes.push_back(About(inquiry, "Fault", "", entry.what));
    if (!event.has_read() || !entry.view || entry.view->missed.count == 0)
      continue;
    causes.push_back(
        About(inquiry, "StaleRead", "its view was behind: ", entry.what));
    for (const FoldedEvent& missed :
         absl::MakeSpan(entry.view->missed.first).subspan(0, kWakesShown)) {
      causes.back().causes.push_back(
          About(inquiry, "MissedWrite", "it had not seen that ", missed));
    }
    if (const uint64_t fault = inquiry.lives().LastDisturbance(
            entry.view->missed.first[0].event.sequence(), event.sequence())) {
      causes.back().causes.push_back(
          About(inquiry, "Fault", "meanwhile ", {inquiry.EventAt(fault)}));
    }
  }
}

// Nothing if the log does not say which reconcile made the write.
std::vector<Reason> ExplainWrite(Inquiry& inquiry, uint64_t write, int depth) {
  if (depth == kMostReconciles || inquiry.EventAt(write).reconcile() == 0)
    return {};
  const Reconcile reconcile = inquiry.ReconcileAt(write);
  std::vector<Reason> causes = {
      About(inquiry, "Reconcile", "", {reconcile.first})};
  std::vector<Reason>& wakes = causes.back().causes;
  for (const Reconcile::Wake& wake : reconcile.wakes) {
    if (!wake.write || wakes.size() == kWakesShown) continue;
    wakes.push_back(About(inquiry, "Wake", "", *wake.write));
    if (wakes.size() > 1) continue;
    wakes[0].causes = ExplainWrite(inquiry, wakes[0].event, depth + 1);
  }
  AddMishaps(inquiry, reconcile, write, causes);
  return causes;
}

// For a log that marks no reconciles.
std::vector<Reason> GuessPrompt(Inquiry& inquiry, const Lifetime& life) {
  constexpr char kLead[] = "perhaps because ";
  if (life.owner_changed != 0) {
    return {
        About(inquiry, "Guess", kLead, {inquiry.EventAt(life.owner_changed)})};
  }
  std::vector<Reason> guesses;
  for (const Reconcile::Wake& wake : inquiry.ReconcileAt(life.deleted).wakes) {
    if (wake.write)
      guesses.push_back(About(inquiry, "Guess", kLead, *wake.write));
  }
  return guesses;
}

// The life that had this name, and was being deleted, at an event.
const Lifetime* DeletedBefore(const ObjectLifetimes& lives,
                              const ObjectKey& key, uint64_t event) {
  for (size_t back = 0; const Lifetime* life = lives.Find(key, back); ++back) {
    if (life->created >= event) continue;
    const bool going = life->deleted != 0 && life->deleted < event &&
                       (life->removed == 0 || life->removed > event);
    return going ? life : nullptr;
  }
  return nullptr;
}

Reason Deletion(Inquiry& inquiry, const Lifetime& life, const std::string& type,
                const std::string& called, int depth);

std::optional<Reason> LostOwner(Inquiry& inquiry, const Lifetime& life,
                                const Value& reference, uint64_t event,
                                int depth) {
  const Lifetime* owner = inquiry.lives().FindUid(reference["uid"].as_string());
  const auto invalid = [&](absl::string_view fault) {
    return Reason{
        "InvalidOwner",
        absl::StrCat("its owner reference to ", reference["kind"].as_string(),
                     " ", reference["name"].as_string(), " ", fault),
        life.key};
  };
  if (owner == nullptr || owner->created > event) {
    // An audit log need not have every object.
    if (inquiry.EventAt(life.created).has_audit()) return std::nullopt;
    return invalid(absl::StrCat("has the UID ", reference["uid"].as_string(),
                                ", which no object had"));
  }
  if (!owner->key.ns.empty() && owner->key.ns != life.key.ns) {
    return invalid(absl::StrCat(
        "leads to ", inquiry.Name(owner->key),
        ", but an owner must be in the same namespace or in none"));
  }
  if (reference["name"].as_string() != owner->key.name) {
    return invalid("has the UID of " + inquiry.Name(owner->key));
  }
  if (owner->deleted == 0 || owner->deleted >= event) return std::nullopt;
  return Deletion(inquiry, *owner, "OwnerDeleted",
                  "its owner " + inquiry.Name(owner->key), depth + 1);
}

Reason Deletion(Inquiry& inquiry, const Lifetime& life, const std::string& type,
                const std::string& called, int depth) {
  Reason reason{type,
                absl::StrCat(inquiry.Who(life.deleted), " deleted ", called),
                life.key, life.deleted};
  if (depth > kMostOwners) return reason;
  reason.causes = ExplainWrite(inquiry, life.deleted, 0);
  for (const Value& reference : OwnerReferencesOf(life.object).items()) {
    if (auto lost = LostOwner(inquiry, life, reference, life.deleted, depth)) {
      reason.causes.push_back(*std::move(lost));
    }
  }
  if (!reason.causes.empty()) return reason;
  const ObjectLifetimes& lives = inquiry.lives();
  if (const Lifetime* ns =
          DeletedBefore(lives, {"namespaces", "", life.key.ns}, life.deleted)) {
    reason.causes = {Deletion(inquiry, *ns, "NamespaceDeleted",
                              "its namespace " + ns->key.name, depth + 1)};
  } else if (const Lifetime* definition = DeletedBefore(
                 lives, {kDefinitions, "", life.key.resource}, life.deleted)) {
    reason.causes = {Deletion(inquiry, *definition, "DefinitionDeleted",
                              "its definition " + definition->key.name,
                              depth + 1)};
  } else if (!inquiry.EventAt(life.deleted - 1).has_step()) {
    reason.causes = GuessPrompt(inquiry, life);
  }
  return reason;
}

}  // namespace

Reason ExplainDeletion(Inquiry& inquiry, const Lifetime& life) {
  return Deletion(inquiry, life, "Deleted", "it", 0);
}

std::optional<Reason> ExplainLostOwner(Inquiry& inquiry, const Lifetime& life,
                                       const Value& reference, uint64_t event) {
  return LostOwner(inquiry, life, reference, event, 0);
}

}  // namespace reckon
