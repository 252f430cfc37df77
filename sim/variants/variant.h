// A scenario's steps up to a point of rest, and then what a user also does.

#ifndef RECKON_SIM_VARIANTS_VARIANT_H_
#define RECKON_SIM_VARIANTS_VARIANT_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/step.h"

namespace reckon::sim {

struct Variant {
  // Marks the steps that it adds.
  static Variant Of(VariantKind kind, std::vector<Step> steps,
                    std::vector<Step> added) {
    for (Step& step : added) {
      step.derived = kind;
      steps.push_back(std::move(step));
    }
    return {kind, std::move(steps)};
  }

  VariantKind kind = VariantKind::kDelete;
  std::vector<Step> steps;
  // Of an edit, as a place in Variants::fields. Not set if it adds or removes
  // an object that has fields of its own.
  std::optional<size_t> field;
};

// A field of a custom kind: {"Widget", "spec.ports[].name"}.
struct SpecField {
  std::string kind;
  std::string path;
};

struct Variants {
  // In the order to try them.
  std::vector<Variant> all;
  // Also those for which no valid edit was found.
  std::vector<SpecField> fields;
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_VARIANTS_VARIANT_H_
