#include "ui/line_blame.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "model/event.pb.h"
#include "ui/line_match.h"
#include "ui/readable_yaml.h"

namespace reckon::ui {

void LineBlame::Add(const proto::Event& event, const Change& change,
                    Blame& blame) {
  // This runs for every write of a log, and few of them set a file.
  if (change.type == Change::Type::kAdded ||
      absl::c_none_of(event.write().edits(), [](const proto::Edit& edit) {
        return absl::StrContains(edit.json(), "\\n");
      })) {
    return blame.Add(event, change);
  }
  std::map<std::string, BlamedField> earlier;
  for (const BlamedField& field : blame.Fields()) {
    if (absl::StrContains(field.value.as_string(), '\n'))
      earlier.emplace(field.path.ToString(), field);
  }
  blame.Add(event, change);
  for (const BlamedField& field : blame.Fields()) {
    if (field.origin.sequence != change.sequence) continue;
    const auto found = earlier.find(field.path.ToString());
    if (found == earlier.end()) continue;
    const auto& [path, old] = *found;
    const Origins* old_origins = Of(old);
    const auto old_origin = std::make_shared<const Authorship>(old.origin);
    const auto origin = std::make_shared<const Authorship>(field.origin);
    File file = {change.sequence};
    for (const std::optional<size_t> was :
         MatchLines(FileLines(old.value), FileLines(field.value))) {
      file.origins.push_back(!was                     ? origin
                             : old_origins != nullptr ? (*old_origins)[*was]
                                                      : old_origin);
    }
    files_[path] = std::make_shared<const File>(std::move(file));
  }
}

const LineBlame::Origins* LineBlame::Of(const BlamedField& field) const {
  if (files_.empty()) return nullptr;
  const auto found = files_.find(field.path.ToString());
  return found != files_.end() &&
                 found->second->written == field.origin.sequence
             ? &found->second->origins
             : nullptr;
}

}  // namespace reckon::ui
