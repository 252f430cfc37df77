// What the user of a scenario does, and asserts.

#ifndef RECKON_SIM_STEP_H_
#define RECKON_SIM_STEP_H_

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "model/base/enum_table.h"
#include "model/value.h"
#include "sim/client/client.h"

namespace reckon::sim {

struct Assertion {
  std::string name;
  // In C++: the client reads the cluster at the moment that is checked.
  std::function<bool(const Client&)> holds;
  // Or in CEL, over `objects` and, with `each`, every `object` of that type.
  std::string rule;
  std::optional<Type> each;
  std::string place;  // As a step's.
  // If it has a name, `object` is that one of the type alone, and must exist.
  NamespacedName only;
};

// The things that users also do, which a search adds to a scenario.
enum class VariantKind {
  kDelete,
  kRecreate,
  kNamespace,
  kInput,
  kDrift,
  kRevert,
  kSecondParent,
  kEdit,
};

inline constexpr auto kVariantNames =
    MakeEnumTable<VariantKind>({{VariantKind::kDelete, "delete"},
                                {VariantKind::kRecreate, "recreate"},
                                {VariantKind::kNamespace, "namespace"},
                                {VariantKind::kInput, "input"},
                                {VariantKind::kDrift, "drift"},
                                {VariantKind::kRevert, "revert"},
                                {VariantKind::kSecondParent, "second-parent"},
                                {VariantKind::kEdit, "edit"}});

// In the fault-free run each request waits until the system has settled. A
// search also lands it earlier, but never past a step that is no request,
// unless that waits for a condition which has been met.
struct Step {
  enum class Kind {
    kApply,
    kPatch,
    kDelete,
    kFail,
    kEvict,
    kSettle,
    kWait,
    kWaitFor,
    kCheck,
  };

  // As `kubectl apply --server-side --force-conflicts`.
  static Step Apply(Value object) { return {Kind::kApply, object}; }
  // A merge patch that names its object. Status goes to its subresource.
  static Step Patch(Value patch) { return {Kind::kPatch, patch}; }
  static Step Delete(Value object, std::string propagation = "") {
    return {Kind::kDelete, object, std::move(propagation)};
  }
  static Step Settle() { return {Kind::kSettle}; }
  static Step Wait(absl::Duration duration) {
    return {.kind = Kind::kWait, .duration = duration};
  }

  bool is_request() const { return !object.is_null(); }
  // Whether it changes nothing and takes no time of its own.
  bool only_looks() const {
    return kind == Kind::kSettle || kind == Kind::kCheck;
  }
  // Whether it deletes its object and keeps the dependents.
  bool orphans() const;
  // `object`, and then `others`.
  std::vector<Value> objects() const;
  // "apply Widget a", "wait 30s".
  std::string ToString() const;

  Kind kind = Kind::kSettle;
  Value object;
  std::string propagation;  // As it is sent; the server checks it.
  // Of a wait, or the longest that a condition may take.
  absl::Duration duration;
  std::string place;  // "scenario.yaml:12: ", or empty. It starts an error.
  // More objects, which get the same request at once.
  std::vector<Value> others;
  // What an apply was written as, if that names files.
  Value files;
  // If set, a patch sends these operations, and `object` only names its target.
  Value json_patch;
  // If set, the targets are those of the kind with these labels, in order of
  // name, and at most `limit` unless that is 0.
  std::string selector;
  size_t limit = 0;
  // If set, the request must be refused, with this text in the message.
  std::optional<std::string> refusal;
  // What it checks, or waits for.
  Assertion condition;
  // Set if a search added it. What follows is judged by what a controller owes
  // in that case, and the step may be refused.
  std::optional<VariantKind> derived;
};

// As a scenario file spells them.
inline constexpr auto kStepNames =
    MakeEnumTable<Step::Kind>({{Step::Kind::kApply, "apply"},
                               {Step::Kind::kPatch, "patch"},
                               {Step::Kind::kDelete, "delete"},
                               {Step::Kind::kFail, "fail"},
                               {Step::Kind::kEvict, "evict"},
                               {Step::Kind::kSettle, "settle"},
                               {Step::Kind::kWait, "wait"},
                               {Step::Kind::kWaitFor, "waitFor"},
                               {Step::Kind::kCheck, "check"}});

// The place of the first step that a search added, or the number of steps.
size_t FirstDerived(const std::vector<Step>& steps);

}  // namespace reckon::sim

#endif  // RECKON_SIM_STEP_H_
