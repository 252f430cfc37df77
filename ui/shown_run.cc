#include "ui/shown_run.h"

#include "engine/actor_names.h"
#include "model/base/printable.h"

namespace reckon::ui {

void ShownRun::Show(Range events) {
  range = events;
  std::vector<bool> active(index->actors.size());
  for (uint64_t at = range.first; at <= range.last; ++at) {
    active[index->entry(at).lane] = true;
  }
  // Causes mostly run downwards: from the user, in order of appearance.
  const auto rank = [](const std::string& actor) {
    return actor == kUserActor ? 0 : actor == kSimulatorActor ? 2 : 1;
  };
  lanes.assign(active.size(), -1);
  actors.clear();
  for (const int wanted : {0, 1, 2}) {
    for (size_t lane = 0; lane < active.size(); ++lane) {
      if (!active[lane] || rank(index->actors[lane]) != wanted) continue;
      lanes[lane] = static_cast<int>(actors.size());
      actors.push_back(Printable(index->actors[lane]));
    }
  }
}

}  // namespace reckon::ui
