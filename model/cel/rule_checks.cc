// Whether a definition may have its rules.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "model/base/go_format.h"
#include "model/cel/cost.h"
#include "model/cel/rule_tree.h"
#include "model/cel/rules.h"
#include "model/cel/schema_shape.h"
#include "model/cel/text.h"

namespace reckon::cel {
namespace {

constexpr uint64_t kPerRuleEstimateLimit = 10'000'000;
constexpr uint64_t kPerSchemaEstimateLimit = 100'000'000;
constexpr size_t kCostliestNamed = 4;

constexpr absl::string_view kReasons[] = {
    "FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid",
    "FieldValueRequired"};

FieldPath PathOfChild(const FieldPath& parent, const RuleNode& child) {
  if (child.place == RuleNode::Place::kProperty)
    return parent.Child("properties").Key(child.name);
  return parent.Child(child.place == RuleNode::Place::kItems
                          ? "items"
                          : "additionalProperties");
}

bool HasLineBreak(absl::string_view text) {
  return text.find_first_of("\r\n") != text.npos;
}

void CheckFieldsOf(const Rule& rule, const FieldPath& path,
                   FieldErrors& errors) {
  const auto trimmed = [&](absl::string_view key) {
    return Trimmed(rule.source[key].as_string());
  };
  const auto is_blank = [&](absl::string_view key) {
    return !rule.source[key].empty() && trimmed(key).empty();
  };
  const auto invalid = [&](absl::string_view key, absl::string_view why) {
    errors.push_back(
        FieldError::Invalid(path.Child(key), rule.source[key], why));
  };
  const auto required = [&](absl::string_view key, absl::string_view why) {
    errors.push_back(FieldError::Required(path.Child(key), why));
  };
  if (trimmed("rule").empty()) {
    required("rule", "rule is not specified");
  } else if (is_blank("message")) {
    invalid("message", "must be non-empty if specified");
  } else if (HasLineBreak(trimmed("message"))) {
    invalid("message", "must not contain line breaks");
  } else if (HasLineBreak(trimmed("rule")) && trimmed("message").empty()) {
    required("message",
             "message must be specified if rule contains line breaks");
  }
  if (is_blank("messageExpression"))
    required("messageExpression",
             "messageExpression must be non-empty if specified");
  if (const Value& reason = rule.source["reason"];
      !reason.is_null() &&
      std::count(kReasons, std::end(kReasons), reason.as_string()) == 0) {
    errors.push_back(
        FieldError::NotSupported(path.Child("reason"), reason, kReasons));
  }
  if (is_blank("fieldPath"))
    invalid("fieldPath", "must be non-empty if specified");
  if (HasLineBreak(rule.source["fieldPath"].as_string()))
    invalid("fieldPath", "must not contain line breaks");
  if (!rule.field_path) invalid("fieldPath", "must be a valid path");
}

void CheckFieldsWithin(const RuleNode& node, const FieldPath& path,
                       FieldErrors& errors) {
  for (const RuleNode& child : node.children)
    CheckFieldsWithin(child, PathOfChild(path, child), errors);
  for (size_t i = 0; i < node.rules.size(); ++i) {
    CheckFieldsOf(node.rules[i], path.Child(kRulesKeyword).Index(i), errors);
  }
}

// Quotes the rule as the API server's own structure prints.
FieldError NotCompiled(const FieldPath& path, const Value& rule,
                       const std::string& why) {
  const auto text = [&](absl::string_view key) {
    return GoJson(rule[key].as_string());
  };
  return {FieldError::Type::kInvalid, path.text(),
          absl::StrCat(
              "{\"Rule\":", text("rule"), ",\"Message\":", text("message"),
              ",\"MessageExpression\":", text("messageExpression"),
              ",\"Reason\":", GoJson(rule["reason"]),
              ",\"FieldPath\":", text("fieldPath"),
              ",\"OptionalOldSelf\":", GoJson(rule["optionalOldSelf"]), "}"),
          why};
}

FieldError OverBudget(const FieldPath& path, absl::string_view what,
                      uint64_t cost, uint64_t limit) {
  const double factor = static_cast<double>(cost) / static_cast<double>(limit);
  return FieldError::Forbidden(
      path,
      absl::StrCat(
          what, " exceeds budget by factor of ",
          factor > 100 ? "more than 100x"
                       : absl::StrFormat("%.*fx", factor < 1.5 ? 6 : 1, factor),
          " (try simplifying the rule, or adding maxItems, maxProperties, and "
          "maxLength where arrays, maps, and strings are declared)"));
}

struct Scope {
  FieldPath path;
  // How many values of this node one object can hold, if the schema bounds it.
  std::optional<uint64_t> repeats = 1;
  // The outermost list around it whose items have no identity.
  std::optional<std::string> uncorrelatable;
};

Scope ScopeOfChild(const Scope& scope, const CustomSchema& parent,
                   const RuleNode& child) {
  Scope inner = {PathOfChild(scope.path, child), scope.repeats,
                 scope.uncorrelatable};
  const bool is_item = child.place == RuleNode::Place::kItems;
  if (is_item || parent.source.Has("additionalProperties")) {
    const std::optional<int64_t> most =
        is_item ? parent.item_count.max : parent.member_count.max;
    inner.repeats = most && scope.repeats
                        ? std::optional(CappedProduct(
                              *scope.repeats, std::max<int64_t>(*most, 0)))
                        : std::nullopt;
  }
  if (is_item && parent.list_type != Schema::ListType::kMap &&
      !inner.uncorrelatable) {
    inner.uncorrelatable = scope.path.text();
  }
  return inner;
}

class ExpressionChecker {
 public:
  explicit ExpressionChecker(FieldErrors& errors)
      : errors_(errors), earlier_errors_(errors.size()) {}

  void Run(const RuleNode& root, const FieldPath& path) {
    Visit(root, {path});
    if (total_ <= kPerSchemaEstimateLimit) return;
    for (const auto& [cost, culprit] : costliest_) {
      errors_.push_back(FieldError::Forbidden(
          culprit,
          "contributed to estimated rule cost total exceeding cost limit for "
          "entire OpenAPIv3 schema"));
    }
    errors_.push_back(OverBudget(path,
                                 "x-kubernetes-validations estimated rule cost "
                                 "total for entire OpenAPIv3 schema",
                                 total_, kPerSchemaEstimateLimit));
  }

 private:
  void Visit(const RuleNode& node, const Scope& scope) {
    for (const RuleNode& child : node.children)
      Visit(child, ScopeOfChild(scope, *node.schema, child));
    if (node.rules.empty() ||
        std::any_of(errors_.begin(), errors_.begin() + earlier_errors_,
                    [&](const FieldError& error) {
                      return absl::StartsWith(error.path,
                                              scope.path.text() + ".");
                    })) {
      return;
    }
    const FieldPath path = scope.path.Child(kRulesKeyword);
    if (!node.shape->type) {
      errors_.push_back({FieldError::Type::kInternal, path.text(), std::nullopt,
                         "internal error: failed to construct type information "
                         "for x-kubernetes-validations rules: unable to "
                         "convert structural schema to CEL declarations"});
      return;
    }
    const uint64_t repeats = scope.repeats.value_or(
        kMaxRequestBytes / (node.shape->min_json_bytes + 1));
    for (size_t i = 0; i < node.rules.size(); ++i) {
      const Rule& rule = node.rules[i];
      Check(rule, rule.condition, "rule", repeats, path.Index(i));
      Check(rule, rule.message, "messageExpression", 1, path.Index(i));
      CheckOldSelf(rule, scope, path.Index(i));
    }
  }

  void Check(const Rule& rule, const RuleExpression& expression,
             absl::string_view keyword, uint64_t repeats,
             const FieldPath& rule_path) {
    const FieldPath path = rule_path.Child(keyword);
    if (!expression.error.empty())
      errors_.push_back(NotCompiled(path, rule.source, expression.error));
    const uint64_t cost = CappedProduct(expression.estimated_cost, repeats);
    if (cost > kPerRuleEstimateLimit) {
      errors_.push_back(OverBudget(path,
                                   absl::StrCat("estimated ", keyword, " cost"),
                                   cost, kPerRuleEstimateLimit));
    }
    total_ = CappedSum(total_, cost);
    if (cost < kPerSchemaEstimateLimit / 100) return;
    costliest_.emplace(
        std::find_if(costliest_.begin(), costliest_.end(),
                     [&](const auto& other) { return other.first < cost; }),
        cost, path);
    if (costliest_.size() > kCostliestNamed) costliest_.pop_back();
  }

  void CheckOldSelf(const Rule& rule, const Scope& scope,
                    const FieldPath& path) {
    const Value& is_optional = rule.source["optionalOldSelf"];
    if (rule.condition.uses_old_self && scope.uncorrelatable) {
      errors_.push_back(
          FieldError::Invalid(path.Child("rule"), rule.source["rule"],
                              "oldSelf cannot be used on the uncorrelatable "
                              "portion of the schema within " +
                                  *scope.uncorrelatable));
    } else if (!rule.condition.uses_old_self && !is_optional.is_null()) {
      errors_.push_back(
          FieldError::Invalid(path.Child("optionalOldSelf"), is_optional,
                              "may not be set if oldSelf is not used in rule"));
    }
  }

  FieldErrors& errors_;
  const ptrdiff_t earlier_errors_;
  uint64_t total_ = 0;
  std::vector<std::pair<uint64_t, FieldPath>> costliest_;
};

}  // namespace

void Rules::CheckFields(const FieldPath& path, FieldErrors& errors) const {
  if (root_ != nullptr) CheckFieldsWithin(*root_, path, errors);
}

void Rules::CheckExpressions(const FieldPath& path, FieldErrors& errors) const {
  if (root_ != nullptr) ExpressionChecker(errors).Run(*root_, path);
}

}  // namespace reckon::cel
