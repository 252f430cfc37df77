// Getting and listing objects.

#ifndef RECKON_ENGINE_DECIDE_READ_H_
#define RECKON_ENGINE_DECIDE_READ_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/kind.h"
#include "model/api_status.h"
#include "model/meta/selector.h"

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

  // Visits the stored objects that may match, in `ns` unless that is empty, in
  // the order of lists from the place `start`, until `visit` returns false. It
  // looks up a name or namespace that the field selector gives.
  void ForEachCandidate(
      const State& state, absl::string_view ns, absl::string_view start,
      absl::FunctionRef<bool(absl::string_view place, const Value&)> visit)
      const;

  // The value that the field must have; null if any will do.
  const std::string* Required(absl::string_view field) const;

 private:
  explicit Filter(const Kind& kind) : kind_(&kind) {}

  const Kind* kind_;
  LabelSelector labels_;
  std::vector<FieldRequirement> fields_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_DECIDE_READ_H_
