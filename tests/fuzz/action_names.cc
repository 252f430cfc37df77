// An input is an action as an older log names it.

#include "sim/run/action_names.h"

#include "tests/fuzz/target.h"

namespace reckon::fuzz {

bool Try(absl::string_view input) {
  const sim::ActionNames names;
  const ActionId id = names.Parse(input);
  proto::ActionId message;
  id.ToProto(message);
  RECKON_CHECK(ActionId::FromProto(message) == id);
  RECKON_CHECK(id.process.empty() || id.actor.empty());
  return !id.empty();
}

}  // namespace reckon::fuzz
