#include "model/cel/rule_tree.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "model/cel/cost.h"
#include "model/cel/schema_shape.h"
#include "model/cel/text.h"
#include "model/meta/field_error.h"

namespace reckon::cel {
namespace {

// What tells a rule's two expressions apart.
struct Role {
  absl::string_view keyword;
  Kind result;
  absl::string_view not_compiled, wrong_result, not_prepared;
};

constexpr Role kCondition = {"rule", Kind::kBool, "compilation failed: ",
                             "cel expression must evaluate to a bool",
                             "program instantiation failed: "};
constexpr Role kMessage = {"messageExpression", Kind::kString,
                           "messageExpression compilation failed: ",
                           "messageExpression must evaluate to a string",
                           "messageExpression instantiation failed: "};

RuleExpression CompileExpression(const Value& rule, const Role& role,
                                 const Shape& shape, Dialect dialect,
                                 PatternSet& patterns) {
  const absl::string_view text = rule[role.keyword].as_string();
  if (Trimmed(text).empty() || !shape.type) return {};
  const Type& self = *shape.type;
  const Type old_self =
      rule["optionalOldSelf"].as_bool() ? Type(Kind::kOptional, {self}) : self;
  absl::StatusOr<Program> program = Program::Compile(
      text, {{"self", self}, {"oldSelf", old_self}}, dialect, patterns);
  if (!program.ok())
    return {.error =
                absl::StrCat(role.not_compiled, program.status().message())};
  if (program->root().type.kind != role.result)
    return {.error = std::string(role.wrong_result)};
  RuleExpression expression = {.uses_old_self = program->Uses("oldSelf")};
  if (const absl::Status status = program->Prepare(patterns); !status.ok()) {
    expression.error = absl::StrCat(role.not_prepared, status.message());
    return expression;
  }
  expression.estimated_cost = EstimateCost(program->root(), shape);
  expression.program = *std::move(program);
  return expression;
}

// Reads one step of a fieldPath: .name or ['name'].
std::optional<std::string> ReadStep(absl::string_view& rest) {
  if (absl::ConsumePrefix(&rest, ".") && !rest.empty()) {
    const absl::string_view name = rest.substr(0, rest.find_first_of(".[]", 1));
    rest.remove_prefix(name.size());
    return std::string(name);
  }
  if (!absl::ConsumePrefix(&rest, "['")) return std::nullopt;
  constexpr absl::string_view kLetters = "abfnrtv'\\";
  constexpr absl::string_view kMeanings = "\a\b\f\n\r\t\v'\\";
  std::string name;
  for (; !rest.empty() && rest[0] != '\''; rest.remove_prefix(1)) {
    if (!absl::ConsumePrefix(&rest, "\\")) {
      name += rest[0];
    } else if (!rest.empty() && absl::StrContains(kLetters, rest[0])) {
      name += kMeanings[kLetters.find(rest[0])];
    } else {
      return std::nullopt;
    }
  }
  if (!absl::ConsumePrefix(&rest, "']")) return std::nullopt;
  return name;
}

std::optional<std::string> ResolveFieldPath(absl::string_view rest,
                                            const CustomSchema* schema) {
  FieldPath path;
  while (!rest.empty()) {
    const std::optional<std::string> name = ReadStep(rest);
    if (!name || schema->ForMember(*name) == nullptr) return std::nullopt;
    path = schema->properties.empty() ? path.Key(*name) : path.Child(*name);
    schema = schema->ForMember(*name);
  }
  return path.text();
}

void AddChild(RuleNode& parent, RuleNode::Place place, absl::string_view name,
              const CustomSchema* schema, const Shape* shape, Dialect dialect,
              PatternSet& patterns) {
  if (schema == nullptr || !HasRules(*schema)) return;
  std::unique_ptr<const Shape> own_shape =
      shape == nullptr ? ShapeOf(*schema) : nullptr;
  RuleNode& child = parent.children.emplace_back(CompileRules(
      *schema, shape == nullptr ? *own_shape : *shape, dialect, patterns));
  child.place = place;
  child.name = name;
  child.own_shape = std::move(own_shape);
  parent.has_transition_within |= child.has_transition_within;
}

}  // namespace

bool HasRules(const CustomSchema& schema) {
  return !schema.source[kRulesKeyword].empty() ||
         (schema.elements != nullptr && HasRules(*schema.elements)) ||
         (schema.values != nullptr && HasRules(*schema.values)) ||
         std::any_of(schema.properties.begin(), schema.properties.end(),
                     [](const CustomSchema::Property& property) {
                       return HasRules(*property.schema);
                     });
}

RuleNode CompileRules(const CustomSchema& schema, const Shape& shape,
                      Dialect dialect, PatternSet& patterns) {
  RuleNode node = {.schema = &schema, .shape = &shape};
  for (const Value& source : schema.source[kRulesKeyword].items()) {
    Rule& rule = node.rules.emplace_back();
    rule.source = source;
    rule.condition =
        CompileExpression(source, kCondition, shape, dialect, patterns);
    if (rule.condition.program)
      rule.message =
          CompileExpression(source, kMessage, shape, dialect, patterns);
    rule.field_path =
        ResolveFieldPath(source["fieldPath"].as_string(), &schema);
    node.has_transition |= rule.condition.uses_old_self;
  }
  node.has_transition_within = node.has_transition;
  for (const auto& [name, property] : schema.properties) {
    AddChild(node, RuleNode::Place::kProperty, name, property,
             shape.Member(name), dialect, patterns);
  }
  AddChild(node, RuleNode::Place::kValues, "", schema.values,
           shape.element.get(), dialect, patterns);
  AddChild(node, RuleNode::Place::kItems, "", schema.elements,
           shape.element.get(), dialect, patterns);
  return node;
}

}  // namespace reckon::cel
