#include "sim/step.h"

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "model/meta/propagation.h"
#include "model/object.h"

namespace reckon::sim {

bool Step::orphans() const {
  return kPropagationNames.Find(propagation) == Propagation::kOrphan;
}

std::vector<Value> Step::objects() const {
  std::vector<Value> all = others;
  if (is_request()) all.insert(all.begin(), object);
  return all;
}

std::string Step::ToString() const {
  std::string text(kStepNames[kind]);
  if (kind == Kind::kWait) {
    absl::StrAppend(&text, " ", absl::FormatDuration(duration));
  } else if (is_request()) {
    absl::StrAppend(&text, " ", object["kind"].as_string(), " ",
                    selector.empty() ? NameOf(object) : "with " + selector);
  } else if (kind != Kind::kSettle) {
    absl::StrAppend(&text, " ", condition.name);
  }
  if (!others.empty()) absl::StrAppend(&text, " and ", others.size(), " more");
  if (!propagation.empty()) absl::StrAppend(&text, " (", propagation, ")");
  return text;
}

size_t FirstDerived(const std::vector<Step>& steps) {
  return absl::c_find_if(
             steps, [](const Step& each) { return each.derived.has_value(); }) -
         steps.begin();
}

}  // namespace reckon::sim
