// The CEL of an admission policy or a webhook, and what it is evaluated on.

#ifndef RECKON_ENGINE_ADMISSION_EXPRESSIONS_H_
#define RECKON_ENGINE_ADMISSION_EXPRESSIONS_H_

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/admission/webhook_review.h"
#include "model/cel/admission.h"
#include "model/value.h"

namespace reckon {

struct CompiledExpressions {
  CompiledExpressions(const Value& spec, Release release);

  // One that is false outweighs those that cannot be evaluated.
  absl::StatusOr<bool> MeetsConditions(cel::AdmissionInputs inputs) const;

  cel::AdmissionCompiler compiler;
  std::vector<cel::AdmissionExpression> conditions;
  std::vector<cel::AdmissionExpression> validations;
  std::vector<std::optional<cel::AdmissionExpression>> messages;  // Of those.
  std::vector<cel::AdmissionExpression> audit_values;
  std::vector<cel::AdmissionExpression> mutations;
};

// Of a policy's spec or a webhook. Recent results are remembered.
std::shared_ptr<const CompiledExpressions> CompileExpressions(
    const Value& spec, const Admission& admission);

// All but the namespace, which match conditions do not see. The view's
// admission must outlive the result.
cel::AdmissionInputs InputsOf(const WebhookView& view, const Value& params);

}  // namespace reckon

#endif  // RECKON_ENGINE_ADMISSION_EXPRESSIONS_H_
