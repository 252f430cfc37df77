#include "sim/scenario.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/meta/propagation.h"
#include "model/object.h"

namespace reckon::sim {

bool Step::orphans() const {
  return kPropagationNames.Find(propagation) == Propagation::kOrphan;
}

std::string Step::ToString() const {
  std::string text(kStepNames[kind]);
  if (kind == Kind::kWait) {
    absl::StrAppend(&text, " ", absl::FormatDuration(duration));
  } else if (is_request()) {
    absl::StrAppend(&text, " ", object["kind"].as_string(), " ",
                    NameOf(object));
  }
  if (!propagation.empty()) absl::StrAppend(&text, " (", propagation, ")");
  return text;
}

bool Scenario::Waives(absl::string_view finding) const {
  return std::any_of(waivers.begin(), waivers.end(), [&](const auto& waiver) {
    return finding == waiver || absl::StartsWith(finding, waiver + "/");
  });
}

}  // namespace reckon::sim
