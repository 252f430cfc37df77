#include "engine/crd/definition_status.h"

#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "engine/catalog.h"
#include "engine/crd/approval.h"
#include "engine/crd/definitions.h"
#include "model/meta/condition.h"
#include "model/meta/field_error.h"
#include "model/object.h"

namespace reckon {
namespace {

constexpr char kInitialNamesAccepted[] = "the initial names have been accepted";

struct Condition {
  absl::string_view type;
  bool holds;
  absl::string_view reason;
  std::string message;
};

Value WithCondition(const Value& definition, const Condition& condition,
                    absl::Time now) {
  return WithConditionEntry(
      definition,
      ConditionOf(definition, condition.type)
          .With("type", condition.type)
          .With("status", condition.holds ? "True" : "False")
          .With("reason", condition.reason)
          .With("message", condition.message),
      now);
}

// Accepts each requested name that no definition of the group holds.
class NameNegotiation {
 public:
  NameNegotiation(const Value& definition, const State& state)
      : requested_(definition["spec"]["names"]),
        accepted_(definition["status"]["acceptedNames"]) {
    if (requested_ == accepted_) return;
    // A CRD's name is its plural, a dot and its group.
    const absl::string_view group = definition["spec"]["group"].as_string();
    state.collection(kDefinitions)
        .ForEachWithPrefix("", [&](absl::string_view name, const Value& other) {
          if (name.substr(name.find('.') + 1) == group)
            NoteTaken(other["status"]["acceptedNames"]);
        });
    Claim("plural", resources_, "PluralConflict");
    Claim("singular", resources_, "SingularConflict");
    Claim("shortNames", resources_, "ShortNamesConflict");
    Claim("kind", kinds_, "KindConflict");
    Claim("listKind", kinds_, "ListKindConflict");
    Claim("categories", {}, "");
  }

  const Value& accepted() const { return accepted_; }
  const Condition& outcome() const { return outcome_; }

 private:
  using Names = std::vector<absl::string_view>;

  void NoteTaken(const Value& names) {
    resources_.insert(resources_.end(), {names["plural"].as_string(),
                                         names["singular"].as_string()});
    for (const Value& name : names["shortNames"].items()) {
      resources_.push_back(name.as_string());
    }
    kinds_.insert(kinds_.end(),
                  {names["kind"].as_string(), names["listKind"].as_string()});
  }

  // The field holds one name or a list of them.
  void Claim(absl::string_view field, const Names& taken,
             absl::string_view conflict) {
    const Value& wanted = requested_[field];
    const Value held = accepted_[field];
    std::vector<std::string> clashes;
    for (const Value& name :
         wanted.is_string() ? absl::MakeSpan(&wanted, 1) : wanted.items()) {
      if (absl::c_linear_search(taken, name.as_string()) && name != held &&
          !held.Contains(name)) {
        clashes.push_back(Quoted(name.as_string()) + " is already in use");
      }
    }
    if (clashes.empty()) {
      accepted_ = accepted_.WithPathOrWithout({field}, wanted);
    } else {
      outcome_ = {"NamesAccepted", false, conflict, JoinMessages(clashes)};
    }
  }

  const Value& requested_;
  Value accepted_;
  Names resources_;
  Names kinds_;
  Condition outcome_{"NamesAccepted", true, "NoConflicts",
                     "no conflicts found"};
};

Value WithNames(const Value& definition, const State& state, absl::Time now) {
  const NameNegotiation names(definition, state);
  const Value named = WithCondition(
      definition.WithPath({"status", "acceptedNames"}, names.accepted()),
      names.outcome(), now);
  if (named.SameAs(definition) || ConditionHolds(named, "Established")) {
    return named;
  }
  if (names.outcome().holds) {
    return WithCondition(
        named, {"Established", false, "Installing", kInitialNamesAccepted},
        now);
  }
  if (!ConditionOf(named, "Established").is_null()) return named;
  return WithCondition(
      named,
      {"Established", false, "NotAccepted", "not all names are accepted"}, now);
}

Value WithEstablished(const Value& definition, absl::Time now) {
  if (!ConditionHolds(definition, "NamesAccepted") ||
      ConditionHolds(definition, "Established")) {
    return definition;
  }
  return WithCondition(
      definition,
      HasInvalidCaBundle(definition)
          ? Condition{"Established", false, "InvalidCABundle",
                      "The conversion webhook CABundle is invalid"}
          : Condition{"Established", true, "InitialNamesAccepted",
                      kInitialNamesAccepted},
      now);
}

Value WithApproval(const Value& definition, absl::Time now) {
  const Approval approval = ApprovalOf(definition);
  if (approval.state == Approval::State::kNotNeeded) return definition;
  return WithCondition(definition,
                       {"KubernetesAPIApprovalPolicyConformant",
                        approval.state == Approval::State::kApproved,
                        approval.reason, approval.message},
                       now);
}

Value WithCleanupProgress(const Value& definition, absl::Time now) {
  if (!IsDeleting(definition)) return definition;
  return WithCondition(
      definition,
      HasFinalizer(definition, kDefinitionFinalizer)
          ? Condition{"Terminating", true, "InstanceDeletionInProgress",
                      "CustomResource deletion is in progress"}
          : Condition{"Terminating", false, "InstanceDeletionCompleted",
                      "removed all instances"},
      now);
}

}  // namespace

Value MarkTerminating(const Value& definition, absl::Time now) {
  return WithCondition(WithFinalizer(definition, kDefinitionFinalizer),
                       {"Terminating", true, "InstanceDeletionPending",
                        "CustomResourceDefinition marked for deletion; "
                        "CustomResource deletion will begin soon"},
                       now);
}

bool HasInvalidCaBundle(const Value& definition) {
  const Value& bundle = definition.At(
      {"spec", "conversion", "webhook", "clientConfig", "caBundle"});
  std::string pem;
  return !bundle.empty() &&
         !(absl::Base64Unescape(bundle.as_string(), &pem) &&
           absl::StrContains(pem, "-----BEGIN CERTIFICATE-----"));
}

Value WithNextStatus(const Value& definition, const State& state,
                     absl::Time now) {
  // Watchers see the names accepted first, as a write of its own.
  Value named = WithNames(definition, state, now);
  if (!named.SameAs(definition)) return named;
  return WithCleanupProgress(
      WithApproval(WithEstablished(definition, now), now), now);
}

}  // namespace reckon
