// An input is [openAPIV3Schema, object, old object]. It reaches the checks of a
// definition, defaults, pruning, formats, and typed CEL with its cost estimate.

#include <memory>
#include <string>
#include <vector>

#include "model/cel/rules.h"
#include "model/crd/canonical.h"
#include "model/crd/schema_checks.h"
#include "model/crd/validation.h"
#include "tests/fuzz/target.h"

namespace reckon::fuzz {
namespace {

std::string Verdict(const std::shared_ptr<const CustomSchema>& schema,
                    const Value& object, const Value& old) {
  FieldErrors errors;
  std::vector<std::string> warnings;
  ValidateValue(object, old.is_null() ? nullptr : &old, *schema, {}, errors);
  ValidateUniqueLists(object, old, *schema, errors);
  ValidateEmbeddedResources(object, *schema, {}, errors);
  cel::Rules::Of(schema)->Validate(object, old, errors, warnings);
  return errors.empty() ? "" : JoinErrors(errors);
}

}  // namespace

bool Try(absl::string_view input) {
  const Value parts = PartsOf(input);
  if (!parts.item(0).is_object() || !parts.item(1).is_object()) return false;
  FieldErrors faults;
  CheckSchema(parts.item(0), /*has_status=*/false, "schema", faults);
  if (!faults.empty()) return false;
  const std::shared_ptr<const CustomSchema> schema =
      CompileSchema(parts.item(0));

  const absl::StatusOr<Value> object =
      DecodeCustomObject(parts.item(1), *schema, nullptr, nullptr);
  if (!object.ok()) return false;
  const Value copy = Json(ToJson(*object));
  CheckEqual("decoding is idempotent",
             DecodeCustomObject(copy, *schema, nullptr, nullptr).value(),
             *object);
  CheckEqual("what was stored reads unchanged",
             ReadCustomObject(copy, *schema, nullptr), *object);

  const Value stored = ReadCustomObject(copy, *schema, nullptr);
  Verdict(schema, *object, nullptr);
  CheckEqual("sharing changes no verdict", Verdict(schema, stored, stored),
             Verdict(schema, stored, Json(ToJson(stored))));
  if (parts.item(2).is_object())
    Verdict(schema, *object, ReadCustomObject(parts.item(2), *schema, nullptr));
  return true;
}

}  // namespace reckon::fuzz
