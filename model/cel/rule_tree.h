// A schema's rules, compiled, in a tree of just the nodes that lead to one.

#ifndef RECKON_MODEL_CEL_RULE_TREE_H_
#define RECKON_MODEL_CEL_RULE_TREE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/cel/program.h"
#include "model/cel/shape.h"
#include "model/crd/custom_schema.h"
#include "model/value.h"

namespace reckon::cel {

inline constexpr absl::string_view kRulesKeyword = "x-kubernetes-validations";

// An expression over self and oldSelf. With neither a program nor an error, the
// rule has none.
struct RuleExpression {
  std::optional<Program> program;
  std::string error;
  uint64_t estimated_cost = 0;
  bool uses_old_self = false;
};

struct Rule {
  Value source;
  RuleExpression condition;
  RuleExpression message;
  // As errors print it; absent if fieldPath leads nowhere.
  std::optional<std::string> field_path;
};

// Views the schema and its shape.
struct RuleNode {
  enum class Place { kProperty, kValues, kItems };

  const CustomSchema* schema = nullptr;
  const Shape* shape = nullptr;
  Place place = Place::kProperty;  // In its parent.
  absl::string_view name;          // Of a property.
  std::vector<Rule> rules;
  std::vector<RuleNode> children;
  // Whether a rule here mentions oldSelf, and whether one here or below does.
  bool has_transition = false;
  bool has_transition_within = false;
  // For metadata that the resource's shape leaves out.
  std::unique_ptr<const Shape> own_shape;
};

// Whether the schema or any below it has a rule.
bool HasRules(const CustomSchema& schema);

RuleNode CompileRules(const CustomSchema& schema, const Shape& shape,
                      Dialect dialect, PatternSet& patterns);

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_RULE_TREE_H_
