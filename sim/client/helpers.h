// What controller-runtime keeps in controllerutil and apimachinery in meta.

#ifndef RECKON_SIM_CLIENT_HELPERS_H_
#define RECKON_SIM_CLIENT_HELPERS_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "model/api_status.h"
#include "model/object.h"
#include "model/value.h"
#include "sim/client/client.h"

namespace reckon::sim {

enum class Operation {
  kUnchanged,
  kCreated,
  kCreatedWithStatus,
  kUpdated,
  kUpdatedWithStatus,
  kStatusOnly,
};

inline bool WasCreated(Operation operation) {
  return operation == Operation::kCreated ||
         operation == Operation::kCreatedWithStatus;
}

// Gives the wanted object, from the current one or from the caller's if there
// is none. It may not change the name or the namespace.
using Mutate = absl::FunctionRef<Value(const Value&)>;

// Creates the object that `object` names, or merge-patches what `mutate`
// changes. Status is kept too: where it is a subresource it follows in a patch
// of its own, after a create as well. Only success changes `object`.
ApiStatusOr<Operation> CreateOrPatch(const Client& client, Value& object,
                                     Mutate mutate);

// The same with one create or one update, which carries the resourceVersion
// that was read. It never writes to /status.
ApiStatusOr<Operation> CreateOrUpdate(const Client& client, Value& object,
                                      Mutate mutate);

// Makes `owner` the controller of `object`, in place of any other.
[[nodiscard]] Value WithController(const Value& object, const Value& owner);
bool IsControlledBy(const Value& object, const Value& owner);

struct Condition {
  std::string type;
  bool status = false;
  std::string reason;
  std::string message;
};

// Sets an entry of status.conditions, for the object's generation. Its
// lastTransitionTime moves only if its status does.
[[nodiscard]] Value WithCondition(const Value& object,
                                  const Condition& condition, absl::Time now);

}  // namespace reckon::sim

#endif  // RECKON_SIM_CLIENT_HELPERS_H_
