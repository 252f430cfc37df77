#include "model/cel/expression.h"

#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/cel/program.h"

namespace reckon::cel {
namespace {

absl::StatusOr<Datum> Run(const Program& program,
                          absl::Span<const Value> values, uint64_t cost_limit) {
  std::vector<Datum> views;
  for (const Value& value : values) views.push_back(Datum::View(value));
  Outcome outcome = program.Run(std::move(views), cost_limit);
  if (outcome.passed_limit)
    return absl::ResourceExhaustedError(outcome.result.text());
  if (outcome.result.is_error())
    return absl::InvalidArgumentError(outcome.result.text());
  return std::move(outcome.result);
}

}  // namespace

absl::StatusOr<Expression> Expression::Compile(
    absl::string_view text, std::vector<std::string> variables) {
  PatternSet patterns;
  return Compile(text, std::move(variables), patterns);
}

absl::StatusOr<Expression> Expression::Compile(
    absl::string_view text, std::vector<std::string> variables,
    PatternSet& patterns) {
  std::vector<Variable> declared;
  for (std::string& name : variables)
    declared.push_back({std::move(name), Kind::kDyn});
  RECKON_ASSIGN_OR_RETURN(
      Program program,
      Program::Compile(text, std::move(declared), {.lists = true}, patterns));
  RECKON_RETURN_IF_ERROR(program.Prepare(patterns));
  return Expression(std::make_shared<const Program>(std::move(program)));
}

absl::StatusOr<Value> Expression::Evaluate(absl::Span<const Value> values,
                                           uint64_t cost_limit) const {
  RECKON_ASSIGN_OR_RETURN(const Datum result,
                          Run(*program_, values, cost_limit));
  return result.ToValue();
}

absl::StatusOr<bool> Expression::Test(absl::Span<const Value> values,
                                      uint64_t cost_limit) const {
  RECKON_ASSIGN_OR_RETURN(const Datum result,
                          Run(*program_, values, cost_limit));
  if (result.kind() == Kind::kBool) return result.is_true();
  return absl::InvalidArgumentError(
      absl::StrCat("the result must be a bool, not ", KindName(result.kind())));
}

const std::string& Expression::text() const { return program_->text(); }

std::string Expression::result_type() const {
  return program_->root().type.ToString();
}

bool Expression::Uses(absl::string_view variable) const {
  return program_->Uses(variable);
}

}  // namespace reckon::cel
