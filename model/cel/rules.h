// The x-kubernetes-validations of a definition's schema.

#ifndef RECKON_MODEL_CEL_RULES_H_
#define RECKON_MODEL_CEL_RULES_H_

#include <memory>
#include <string>
#include <vector>

#include "model/builtin/release.h"
#include "model/crd/custom_schema.h"
#include "model/meta/field_error.h"
#include "model/value.h"

namespace reckon::cel {

struct RuleNode;
struct Shape;
class PassedValues;

// Thread-safe.
class Rules {
 public:
  // Compiles every rule, unless those of this very schema are still remembered.
  // A rule that does not compile fails wherever it is used.
  static std::shared_ptr<const Rules> Of(
      std::shared_ptr<const CustomSchema> schema, Release release = {});

  explicit Rules(std::shared_ptr<const CustomSchema> schema,
                 Release release = {});
  ~Rules();

  // Checks an object that is being written; `old` is null for a create.
  // `errors` arrives with the schema's own, some of which keep rules from
  // running. A failure on a value that has not changed is only a warning,
  // unless the rule mentions oldSelf.
  void Validate(const Value& object, const Value& old, FieldErrors& errors,
                std::vector<std::string>& warnings) const;

  // The next three check the definition. `path` is that of the schema.

  // That the default of `node`, whose own path is `path`, passes the rules.
  void CheckDefault(const CustomSchema& node, const FieldPath& path,
                    FieldErrors& errors) const;
  // Each rule's message, reason and fieldPath.
  void CheckFields(const FieldPath& path, FieldErrors& errors) const;
  // That the rules compile, can find their oldSelf and are affordable. Passes
  // over a node with one of `errors` at or below it.
  void CheckExpressions(const FieldPath& path, FieldErrors& errors) const;

  // Of the constant patterns, as PatternSet counts them.
  size_t pattern_instructions() const { return pattern_instructions_; }

 private:
  const std::shared_ptr<const CustomSchema> schema_;
  const Release release_;
  std::unique_ptr<const Shape> shape_;
  std::unique_ptr<const RuleNode> root_;  // Null if there are no rules.
  const std::unique_ptr<PassedValues> passed_;
  size_t pattern_instructions_ = 0;
};

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_RULES_H_
