// Getting and listing objects.

#ifndef RECKON_ENGINE_READ_H_
#define RECKON_ENGINE_READ_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/kind.h"
#include "model/api_status.h"
#include "model/selector.h"

namespace reckon {

// Gives the state at an earlier resourceVersion.
using Past = absl::FunctionRef<absl::StatusOr<State>(uint64_t)>;

// Each answers the context's request.
ApiStatusOr<Value> Get(const Kind& kind, Context& context);
ApiStatusOr<Value> List(const Kind& kind, Context& context, Past past);

// A request's selectors, and its name if it has one.
class Filter {
 public:
  static ApiStatusOr<Filter> Parse(const Kind& kind, const Request& request);

  bool Matches(const Value& served) const;

 private:
  explicit Filter(const Kind& kind) : kind_(&kind) {}

  const Kind* kind_;
  LabelSelector labels_;
  std::vector<FieldRequirement> fields_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_READ_H_
