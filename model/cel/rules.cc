// Runs rules on objects and defaults.

#include "model/cel/rules.h"

#include <algorithm>
#include <list>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/cel/expression.h"
#include "model/cel/rule_tree.h"
#include "model/cel/schema_shape.h"
#include "model/cel/text.h"
#include "model/crd/correlation.h"
#include "model/crd/trail.h"

namespace reckon::cel {

// The specs and statuses that lately passed without a warning, by identity, and
// what that cost. That a subtree is the old one is not enough to skip it: the
// rules may be newer than it. What is remembered never shows in a result.
class PassedValues {
 public:
  std::optional<uint64_t> CostOf(const RuleNode& node, const Value& value) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(value.members().data());
    if (found == entries_.end() || found->second.node != &node)
      return std::nullopt;
    return found->second.cost;
  }

  void Add(const RuleNode& node, const Value& value, const Value* replaced,
           uint64_t cost) {
    const std::lock_guard lock(mutex_);
    if (replaced != nullptr) entries_.erase(replaced->members().data());
    if (entries_.size() == kCapacity) entries_.clear();
    entries_[value.members().data()] = {&node, value, cost};
  }

 private:
  static constexpr size_t kCapacity = 1 << 15;

  struct Entry {
    const RuleNode* node;
    Value value;  // Keeps its address from being used again.
    uint64_t cost;
  };

  std::mutex mutex_;
  std::unordered_map<const Member*, Entry> entries_;
};

namespace {

constexpr uint64_t kPerObjectCostLimit = 10'000'000;
constexpr size_t kMaxMessageBytes = 5 * 1024;
constexpr size_t kRememberedSchemas = 256;
constexpr absl::string_view kNoFurther =
    "no further validation rules will be run";

// The nearest value around a failure that has a counterpart in the old object.
class Anchor {
 public:
  Anchor() = default;  // There is none.
  Anchor(const Value& value, const Value& old, const CustomSchema& schema)
      : value_(&value), old_(&old), schema_(&schema), is_unchanged_() {}

  bool IsUnchanged() const {
    if (!is_unchanged_)
      is_unchanged_ = reckon::IsUnchanged(*value_, *old_, *schema_);
    return *is_unchanged_;
  }

 private:
  const Value* value_ = nullptr;
  const Value* old_ = nullptr;
  const CustomSchema* schema_ = nullptr;
  mutable std::optional<bool> is_unchanged_ = false;
};

// A value, with the rules that are its own.
struct Site {
  FieldError Invalid(absl::string_view detail, const FieldPath& path) const {
    return FieldError::Invalid(path, node.schema->source["type"].as_string(),
                               detail);
  }
  FieldError Invalid(absl::string_view detail) const {
    return Invalid(detail, trail.path());
  }

  const RuleNode& node;
  const Value& value;
  const Value* old;  // Null if there is none.
  const Trail& trail;
};

// How messages name a rule.
absl::string_view Title(const Rule& rule) {
  return Trimmed(
      rule.source[rule.source["message"].empty() ? "rule" : "message"]
          .as_string());
}

FieldError Failure(const Site& site, const Rule& rule, const FieldPath& path,
                   const Datum& computed, Release release) {
  std::string message(
      computed.kind() == Kind::kString ? Trimmed(computed.text()) : "");
  if (message.empty() || message.size() > kMaxMessageBytes ||
      absl::StrContains(message, '\n')) {
    message = absl::StrCat(
        rule.source["message"].empty() ? "failed rule: " : "", Title(rule));
  }
  const absl::string_view reason = rule.source["reason"].as_string();
  if (reason == "FieldValueForbidden")
    return FieldError::Forbidden(path, message);
  if (reason == "FieldValueRequired")
    return FieldError::Required(path, message);
  // The first release shows the type, and later ones a value that is a scalar.
  const Value& type = site.node.schema->source["type"];
  const Value shown = release.Since(35) ? site.value : Value(type.as_string());
  FieldError error = reason == "FieldValueDuplicate"
                         ? FieldError::Duplicate(path, shown)
                         : FieldError::Invalid(path, shown, message);
  if (release.Since(35) && (type == "object" || type == "array"))
    error.value.reset();
  return error;
}

std::string DescribeError(const Outcome& outcome, const Rule& rule) {
  const absl::string_view error = outcome.result.text();
  if (outcome.passed_limit) {
    return absl::StrCat(
        "'", error, "': ", kNoFurther,
        " due to call cost exceeds limit for rule: ", Title(rule));
  }
  if (absl::StartsWith(error, "no such overload")) {
    return absl::StrCat("'", error,
                        "': call arguments did not match a supported operator, "
                        "function or macro signature for rule: ",
                        Title(rule));
  }
  return absl::StrCat(error, " evaluating rule: ", Title(rule));
}

// One pass over a value, on one budget.
class Walk {
 public:
  // Without `warnings` nothing is ratcheted.
  Walk(FieldErrors& errors, std::vector<std::string>* warnings,
       PassedValues* passed, Release release)
      : release_(release),
        errors_(errors),
        warnings_(warnings),
        passed_(passed) {}

  void Visit(const Site& site, const Anchor& around, int depth = 0) {
    if (site.value.is_null() || stopped_) return;
    const bool is_correlated = site.old != nullptr && warnings_ != nullptr;
    const Anchor own = is_correlated
                           ? Anchor(site.value, *site.old, *site.node.schema)
                           : Anchor();
    // These two differ between versions without anyone having changed them.
    const bool is_type = depth == 1 && (site.node.name == "apiVersion" ||
                                        site.node.name == "kind");
    const Anchor none;
    const Anchor& anchor = is_type ? none : is_correlated ? own : around;

    const bool is_memorable =
        passed_ != nullptr && depth == 1 && site.value.is_object() &&
        (!site.node.has_transition_within ||
         (site.old != nullptr && site.old->SameAs(site.value)));
    if (const auto cost = is_memorable ? passed_->CostOf(site.node, site.value)
                                       : std::nullopt;
        cost && *cost < budget_) {
      budget_ -= *cost;
      return;
    }
    const uint64_t budget_before = budget_;
    const size_t failures_before = failures_;
    RunRules(site, anchor);
    for (const RuleNode& child : site.node.children)
      VisitChild(site, child, anchor, depth + 1);
    if (is_memorable && failures_ == failures_before) {
      passed_->Add(site.node, site.value, site.old, budget_before - budget_);
    }
  }

 private:
  void VisitChild(const Site& parent, const RuleNode& node,
                  const Anchor& anchor, int depth) {
    const auto old_member = [&](absl::string_view key) {
      return parent.old == nullptr ? nullptr : parent.old->Find(key);
    };
    if (node.place == RuleNode::Place::kProperty) {
      Visit({node, parent.value[node.name], old_member(node.name),
             parent.trail.Child(node.name)},
            anchor, depth);
    } else if (node.place == RuleNode::Place::kValues) {
      for (const Member& member : parent.value.members()) {
        Visit({node, member.value, old_member(member.key()),
               parent.trail.Key(member.key())},
              anchor, depth);
      }
    } else {
      OldItems old_items(*parent.node.schema, parent.old);
      const absl::Span<const Value> items = parent.value.items();
      for (size_t i = 0; i < items.size(); ++i) {
        Visit({node, items[i], old_items.Find(items[i], i),
               parent.trail.Index(i)},
              anchor, depth);
      }
    }
  }

  void RunRules(const Site& site, const Anchor& anchor) {
    if (site.node.rules.empty()) return;
    const Datum self = Datum::View(site.value, site.node.shape);
    const bool has_old =
        site.node.has_transition && site.old != nullptr && !site.old->is_null();
    const Datum old = has_old ? Datum::View(*site.old, site.node.shape)
                              : Datum::Error("no such attribute(s): oldSelf");
    for (const Rule& rule : site.node.rules) {
      if (stopped_) return;
      if (!rule.condition.error.empty())
        Report(site.Invalid("rule compile error: " + rule.condition.error));
      const bool is_optional = rule.source["optionalOldSelf"].as_bool();
      if (!rule.condition.program ||
          (rule.condition.uses_old_self && !has_old && !is_optional))
        continue;
      const Outcome outcome =
          rule.condition.program->Run({self, !is_optional ? old
                                             : has_old    ? Datum::Some(old)
                                                          : Datum::None()},
                                      kPerCallCostLimit);
      if (!Spend(outcome)) {
        Report(site.Invalid(absl::StrCat(
            "validation failed due to running out of cost budget, ",
            kNoFurther)));
      } else if (outcome.result.is_error()) {
        Report(site.Invalid(DescribeError(outcome, rule)));
      } else if (!outcome.result.is_true()) {
        FieldError error =
            Explain(site, rule, self,
                    is_optional && release_.Since(35) ? NoSuchOverload() : old);
        Report(std::move(error),
               !rule.condition.uses_old_self && anchor.IsUnchanged());
      }
    }
  }

  // A messageExpression gets the plain oldSelf even under optionalOldSelf, and
  // later releases then fail on it.
  FieldError Explain(const Site& site, const Rule& rule, const Datum& self,
                     const Datum& old) {
    const std::string below = rule.field_path.value_or("");
    const FieldPath path =
        below.empty() ? site.trail.path() : site.trail.path(below);
    if (!rule.message.program)
      return Failure(site, rule, path, Datum(), release_);
    const Outcome outcome =
        rule.message.program->Run({self, old}, kPerCallCostLimit);
    if (!Spend(outcome)) {
      return site.Invalid(absl::StrCat("messageExpression evaluation failed "
                                       "due to running out of cost budget, ",
                                       kNoFurther),
                          path);
    }
    if (!outcome.passed_limit)
      return Failure(site, rule, path, outcome.result, release_);
    return site.Invalid(
        absl::StrCat(kNoFurther,
                     " due to call cost exceeds limit for messageExpression: ",
                     Quoted(rule.message.program->text())),
        path);
  }

  // Whether the budget covered it.
  bool Spend(const Outcome& outcome) {
    const bool is_covered = outcome.cost <= budget_;
    stopped_ = !is_covered || outcome.passed_limit;
    if (is_covered) budget_ -= outcome.cost;
    return is_covered;
  }

  void Report(FieldError error, bool is_ratcheted = false) {
    ++failures_;
    if (is_ratcheted) {
      warnings_->push_back(error.ToString());
    } else {
      errors_.push_back(std::move(error));
    }
  }

  const Release release_;
  FieldErrors& errors_;
  std::vector<std::string>* const warnings_;
  PassedValues* const passed_;
  uint64_t budget_ = kPerObjectCostLimit;
  size_t failures_ = 0;
  bool stopped_ = false;
};

// Rules count on types, required fields and the bounds behind their estimates.
bool BlocksRules(const FieldError& error) {
  using enum FieldError::Type;
  return error.type == kNotSupported || error.type == kRequired ||
         error.type == kTooLong || error.type == kTooMany ||
         error.type == kTypeInvalid;
}

const RuleNode* FindNode(const RuleNode& node, const CustomSchema& schema) {
  if (node.schema == &schema) return &node;
  for (const RuleNode& child : node.children) {
    if (const RuleNode* found = FindNode(child, schema)) return found;
  }
  return nullptr;
}

}  // namespace

std::shared_ptr<const Rules> Rules::Of(
    std::shared_ptr<const CustomSchema> schema, Release release) {
  static std::mutex mutex;
  static auto& recent = *new std::list<std::shared_ptr<const Rules>>;
  const std::lock_guard lock(mutex);
  const auto found =
      std::find_if(recent.begin(), recent.end(), [&](const auto& rules) {
        return rules->schema_ == schema && rules->release_ == release;
      });
  if (found != recent.end()) {
    recent.splice(recent.begin(), recent, found);
  } else {
    recent.push_front(
        std::make_shared<const Rules>(std::move(schema), release));
    if (recent.size() > kRememberedSchemas) recent.pop_back();
  }
  return recent.front();
}

Rules::Rules(std::shared_ptr<const CustomSchema> schema, Release release)
    : schema_(std::move(schema)),
      release_(release),
      passed_(std::make_unique<PassedValues>()) {
  if (!HasRules(*schema_)) return;
  shape_ = ShapeOf(*schema_);
  PatternSet patterns;
  root_ = std::make_unique<const RuleNode>(
      CompileRules(*schema_, *shape_, Dialect::Of(release), patterns));
  pattern_instructions_ = patterns.instructions();
}

Rules::~Rules() = default;

void Rules::Validate(const Value& object, const Value& old, FieldErrors& errors,
                     std::vector<std::string>& warnings) const {
  if (root_ == nullptr) return;
  if (std::any_of(errors.begin(), errors.end(), BlocksRules)) {
    errors.push_back(FieldError::Invalid(
        FieldPath(), nullptr,
        "some validation rules were not checked because the object was "
        "invalid; correct the existing errors to complete validation"));
    return;
  }
  Walk(errors, &warnings, passed_.get(), release_)
      .Visit({*root_, object, old.is_null() ? nullptr : &old, Trail()},
             Anchor());
}

void Rules::CheckDefault(const CustomSchema& node, const FieldPath& path,
                         FieldErrors& errors) const {
  const RuleNode* rules = root_ == nullptr ? nullptr : FindNode(*root_, node);
  const size_t before = errors.size();
  // It must be fit to keep, and to start with.
  for (const Value* old :
       {&node.default_value, static_cast<const Value*>(nullptr)}) {
    if (rules == nullptr || errors.size() > before) return;
    Walk(errors, nullptr, nullptr, release_)
        .Visit({*rules, node.default_value, old, Trail(path.text())}, Anchor());
  }
}

}  // namespace reckon::cel
