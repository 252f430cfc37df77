// CEL as admission runs it: a policy's expressions, and a webhook's conditions.

#ifndef RECKON_MODEL_CEL_ADMISSION_H_
#define RECKON_MODEL_CEL_ADMISSION_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "model/builtin/release.h"
#include "model/cel/authorization.h"
#include "model/value.h"

namespace reckon::cel {

class Program;

struct AdmissionExpression {
  std::string text;
  // Why it did not compile, in the API's words. The code is kInternal where
  // Kubernetes blames itself.
  absl::Status status;
  std::shared_ptr<const Program> program;
  // The policy's variables that it names, by their place.
  std::vector<size_t> variables;
};

// Compiles the expressions of one policy, or of one webhook configuration. It
// must outlive them, and is thread-safe once they are all compiled.
class AdmissionCompiler {
 public:
  // Each use has its own result type, and its own variables in scope.
  enum class Use {
    kMatchCondition,
    kValidation,
    kMessage,
    kAuditValue,
    kApplyConfiguration,
    kJsonPatch
  };

  AdmissionCompiler(bool has_params, Release release);
  ~AdmissionCompiler();

  // What is compiled afterwards sees `variables.NAME`.
  absl::Status DeclareVariable(absl::string_view name, absl::string_view text);
  AdmissionExpression Compile(absl::string_view text, Use use);

 private:
  friend class AdmissionRun;
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

struct AdmissionInputs {
  Value object;
  Value old_object;
  Value params;
  Value request;
  Value namespace_object;
  // Without one, an expression that uses `authorizer` fails.
  Authorizer authorizer;
};

// Evaluates expressions on one budget, and each variable once at most.
class AdmissionRun {
 public:
  static constexpr int64_t kBudget = 10'000'000;
  static constexpr int64_t kMatchConditionBudget = 2'500'000;

  AdmissionRun(const AdmissionCompiler& compiler, AdmissionInputs inputs,
               int64_t budget);
  ~AdmissionRun();

  // An error is in the API's words. Once the budget is spent, it is
  // kResourceExhausted, and no earlier result counts.
  absl::StatusOr<Value> Evaluate(const AdmissionExpression& expression);
  // For a mutation: its result as plain JSON.
  absl::StatusOr<Value> EvaluatePatch(const AdmissionExpression& expression);
  int64_t budget() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_ADMISSION_H_
