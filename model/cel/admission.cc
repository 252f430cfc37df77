#include "model/cel/admission.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/cel/declared_types.h"
#include "model/cel/expression.h"
#include "model/cel/library/library.h"
#include "model/cel/program.h"
#include "model/meta/field_error.h"

namespace reckon::cel {
namespace {

using Use = AdmissionCompiler::Use;

// A variable's type as later expressions see it.
Type Widened(Type type) {
  if (type.kind > Kind::kMap) return Kind::kDyn;
  for (Type& parameter : type.parameters) parameter = Widened(parameter);
  return type;
}

absl::Status CheckResult(const Type& type, Use use) {
  const bool is_text = type.kind == Kind::kString;
  const auto demand = [&](bool met, absl::string_view wanted) {
    return met ? absl::OkStatus()
               : absl::InvalidArgumentError(absl::StrCat(
                     "must evaluate to ", wanted, " but got ",
                     type.kind == Kind::kNull ? "null_type" : type.ToString()));
  };
  if (use == Use::kMessage) return demand(is_text, "string");
  if (use == Use::kAuditValue) {
    return demand(is_text || type.kind == Kind::kNull,
                  "one of [string null_type]");
  }
  const absl::string_view wanted = use == Use::kApplyConfiguration ? "Object"
                                   : use == Use::kJsonPatch ? "list(JSONPatch)"
                                                            : "bool";
  return demand(type.ToString() == wanted, wanted);
}

// Takes the names of types out of a result. Within an Object, each must spell
// the path to its place, which is `wanted`.
absl::StatusOr<Value> WithoutTypes(const Value& value, std::string wanted) {
  const absl::string_view type = value[kTypeField].as_string();
  const bool is_object = absl::StartsWith(type, "Object");
  if (is_object && wanted.empty()) wanted = std::string(type);
  if (is_object && type != wanted) {
    return absl::InvalidArgumentError(
        absl::StrCat("type mismatch: unexpected type name ", Quoted(type),
                     ", expected ", Quoted(wanted),
                     ", which matches field name path from root Object type"));
  }
  if (value.is_array()) {
    std::vector<Value> items;
    for (const Value& item : value.items()) {
      RECKON_ASSIGN_OR_RETURN(items.emplace_back(), WithoutTypes(item, wanted));
    }
    return Value::Array(std::move(items));
  }
  if (!value.is_object()) return value;
  std::vector<Member> members;
  for (const Member& member : value.members()) {
    if (member.key() == kTypeField && (is_object || type == "JSONPatch"))
      continue;
    RECKON_ASSIGN_OR_RETURN(
        members.emplace_back(member).value,
        WithoutTypes(member.value, is_object
                                       ? absl::StrCat(wanted, ".", member.key())
                                       : wanted));
  }
  return Value::Object(std::move(members));
}

using Places = std::map<std::string, size_t, std::less<>>;

// `slot` is that of `variables`.
void FindVariables(const Node& node, size_t slot, const Places& places,
                   std::set<size_t>& found) {
  const auto is_variables = [&](const Node& each) {
    return each.form == Node::Form::kIdent && each.slot == slot;
  };
  if (is_variables(node)) {
    for (const auto& [name, place] : places) found.insert(place);
  } else if (node.field.kind() == Kind::kString && node.children.size() == 1 &&
             is_variables(node.children[0])) {
    const auto named = places.find(node.field.text());
    if (named != places.end()) found.insert(named->second);
  } else {
    for (const Node& child : node.children)
      FindVariables(child, slot, places, found);
  }
}

}  // namespace

struct AdmissionCompiler::Impl {
  // With no use, it is a variable's.
  AdmissionExpression Compile(absl::string_view text, std::optional<Use> use) {
    std::vector<Variable> scope = {{"object", Kind::kDyn},
                                   {"oldObject", Kind::kDyn},
                                   {"request", RequestType()},
                                   {"namespaceObject", NamespaceType()}};
    if (has_params) scope.push_back({"params", Kind::kDyn});
    if (use != Use::kMessage) {
      scope.push_back({"authorizer", Kind::kAuthorizer});
      scope.push_back({"authorizer.requestResource", Kind::kResourceCheck});
    }
    const bool sees_variables =
        !use || (use != Use::kMatchCondition && !variables.empty());
    if (sees_variables) scope.push_back({"variables", TypeOfObject(shape)});
    const size_t last_slot = scope.size() - 1;

    AdmissionExpression expression{.text = std::string(text)};
    dialect.patches = use == Use::kApplyConfiguration || use == Use::kJsonPatch;
    absl::StatusOr<Program> program =
        Program::Compile(text, std::move(scope), dialect, patterns);
    if (!program.ok()) {
      expression.status = absl::InvalidArgumentError(
          absl::StrCat("compilation failed: ", program.status().message()));
      return expression;
    }
    if (use) expression.status = CheckResult(program->root().type, *use);
    if (!expression.status.ok()) return expression;
    if (const absl::Status status = program->Prepare(patterns); !status.ok()) {
      expression.status = absl::InternalError(
          absl::StrCat("program instantiation failed: ", status.message()));
      return expression;
    }
    std::set<size_t> named;
    if (sees_variables)
      FindVariables(program->root(), last_slot, places, named);
    expression.variables.assign(named.begin(), named.end());
    expression.program = std::make_shared<const Program>(*std::move(program));
    return expression;
  }

  bool has_params = false;
  Dialect dialect;
  PatternSet patterns;
  Shape shape{.form = Shape::Form::kObject, .name = "kubernetes.variables"};
  std::vector<std::pair<std::string, AdmissionExpression>> variables;
  Places places;  // Of the latest variable with each name.
};

AdmissionCompiler::AdmissionCompiler(bool has_params, Release release)
    : impl_(std::make_unique<Impl>()) {
  impl_->has_params = has_params;
  impl_->dialect = Dialect::Of(release);
}

AdmissionCompiler::~AdmissionCompiler() = default;

absl::Status AdmissionCompiler::DeclareVariable(absl::string_view name,
                                                absl::string_view text) {
  const AdmissionExpression expression = impl_->Compile(text, std::nullopt);
  DeclareField(impl_->shape, name,
               expression.program ? Widened(expression.program->root().type)
                                  : Kind::kDyn);
  impl_->places[std::string(name)] = impl_->variables.size();
  impl_->variables.emplace_back(name, expression);
  return expression.status;
}

AdmissionExpression AdmissionCompiler::Compile(absl::string_view text,
                                               Use use) {
  return impl_->Compile(text, use);
}

struct AdmissionRun::Impl {
  // Evaluates the variables that the expression needs. Each names only earlier
  // ones, so one pass in order will do.
  void EvaluateVariablesOf(const AdmissionExpression& expression) {
    std::set<size_t> due(expression.variables.begin(),
                         expression.variables.end());
    for (auto place = due.end(); place != due.begin();) {
      --place;
      if (values.contains(*place)) continue;
      const std::vector<size_t>& more =
          compiler.variables[*place].second.variables;
      due.insert(more.begin(), more.end());
    }
    for (const size_t place : due) {
      if (values.contains(place)) continue;
      const auto& [name, variable] = compiler.variables[place];
      const bool compiled = variable.status.ok();
      Datum value =
          compiled ? Run(variable) : Datum::Error(variable.status.message());
      values[place] =
          !value.is_error()
              ? std::move(value)
              : Datum::Error(absl::StrCat(
                    "composited variable ", Quoted(name), " fails to ",
                    compiled ? "evaluate: " : "compile: ", value.text()));
    }
  }

  Datum Run(const AdmissionExpression& expression) {
    if (budget < 0) return {};
    std::vector<Datum> bound;
    for (const Variable& variable : expression.program->variables())
      bound.push_back(ValueOf(variable.name, expression));
    Outcome outcome =
        expression.program->Run(std::move(bound), kPerCallCostLimit);
    budget -= static_cast<int64_t>(std::min<uint64_t>(
        std::max(outcome.cost, outcome.passed_limit ? kPerCallCostLimit : 0),
        kBudget + 1));
    return std::move(outcome.result);
  }

  Datum ValueOf(absl::string_view name,
                const AdmissionExpression& expression) const {
    if (name == "object") return Datum::View(inputs.object);
    if (name == "oldObject") return Datum::View(inputs.old_object);
    if (name == "params") return Datum::View(inputs.params);
    if (name == "request") return Datum::View(inputs.request);
    if (name == "namespaceObject") return Datum::View(inputs.namespace_object);
    if (name == "variables") {
      Datum map = Datum::EmptyMap();
      for (const size_t place : expression.variables) {
        if (map.is_error()) break;
        map = Datum::Insert(std::move(map),
                            Datum::String(compiler.variables[place].first),
                            values.at(place));
      }
      return map;
    }
    if (!inputs.authorizer)
      return Datum::Error(absl::StrCat("no such attribute(s): ", name));
    if (name == "authorizer")
      return PartialQuestion(Kind::kAuthorizer, inputs.authorizer, {});
    const Value& request = inputs.request;
    return PartialQuestion(
        Kind::kResourceCheck, inputs.authorizer,
        {.group = request["requestResource"]["group"].copy_string(),
         .resource = request["requestResource"]["resource"].copy_string(),
         .subresource = request["requestSubResource"].copy_string(),
         .ns = request["namespace"].copy_string(),
         .name = request["name"].copy_string()});
  }

  const AdmissionCompiler::Impl& compiler;
  AdmissionInputs inputs;
  int64_t budget;
  std::map<size_t, Datum> values;  // Of variables, by their place.
};

AdmissionRun::AdmissionRun(const AdmissionCompiler& compiler,
                           AdmissionInputs inputs, int64_t budget)
    : impl_(new Impl{*compiler.impl_, std::move(inputs), budget}) {}

AdmissionRun::~AdmissionRun() = default;

absl::StatusOr<Value> AdmissionRun::Evaluate(
    const AdmissionExpression& expression) {
  if (!expression.status.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("compilation error: ", expression.status.message()));
  }
  impl_->EvaluateVariablesOf(expression);
  const Datum result = impl_->Run(expression);
  if (impl_->budget < 0) {
    return absl::ResourceExhaustedError(
        "validation failed due to running out of cost budget, no further "
        "validation rules will be run");
  }
  if (!result.is_error()) return result.ToValue();
  return absl::InvalidArgumentError(absl::StrCat(
      "expression '", expression.text, "' resulted in error: ", result.text()));
}

absl::StatusOr<Value> AdmissionRun::EvaluatePatch(
    const AdmissionExpression& expression) {
  RECKON_ASSIGN_OR_RETURN(const Value result, Evaluate(expression));
  return WithoutTypes(result, "");
}

int64_t AdmissionRun::budget() const { return impl_->budget; }

}  // namespace reckon::cel
