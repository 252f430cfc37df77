// Reads the text by which the first release's logs name an action, such as
// "widget update pods default/a/status #2". Stored logs depend on it, so it is
// frozen.

#ifndef RECKON_SIM_RUN_ACTION_NAMES_H_
#define RECKON_SIM_RUN_ACTION_NAMES_H_

#include <set>
#include <string>

#include "absl/strings/string_view.h"
#include "model/action_id.h"
#include "model/event.pb.h"

namespace reckon::sim {

class ActionNames {
 public:
  // The text alone leaves open where an actor's name ends, and whether "a/b" is
  // a namespace and a name, or a name and a subresource. The log's events tell.
  void Learn(const proto::Event& event);

  // Empty if the text names no action.
  ActionId Parse(absl::string_view text) const;

 private:
  void ParseTarget(absl::string_view text, bool is_request, ActionId& id) const;

  std::set<std::string> actors_;
  std::set<std::string> cluster_scoped_;  // Resources.
};

}  // namespace reckon::sim

#endif  // RECKON_SIM_RUN_ACTION_NAMES_H_
