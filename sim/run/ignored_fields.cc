#include "sim/run/ignored_fields.h"

#include "absl/algorithm/container.h"
#include "model/object.h"

namespace reckon::sim {

IgnoredFields::IgnoredFields(const Scenario& scenario) {
  for (const std::string& path : scenario.ignored_fields)
    Add(path, std::nullopt, true);
  for (const std::string& path : scenario.framework_fields)
    Add(path, std::nullopt, false);
  for (const KindTraits& kind : scenario.kinds) {
    for (const std::string& path : kind.varies) Add(path, kind.type, true);
  }
}

void IgnoredFields::Add(const std::string& typed,
                        const std::optional<Type>& type, bool from_user) {
  entries_.push_back({typed, type, from_user, FieldPattern(typed),
                      FieldPattern(typed + ".*")});
}

bool IgnoredFields::Entry::AppliesTo(const Value& object) const {
  return !type || IsOfKind(object, *type);
}

bool IgnoredFields::Covers(const Value& object, const KeyedPath& path) const {
  return absl::c_any_of(entries_, [&](const Entry& entry) {
    return entry.AppliesTo(object) &&
           (entry.exact.Covers(path) || entry.prefix.Covers(path));
  });
}

std::vector<std::string> IgnoredFields::UsersPaths() const {
  std::vector<std::string> paths;
  for (const Entry& entry : entries_) {
    if (entry.from_user) paths.push_back(entry.typed);
  }
  return paths;
}

bool IgnoredFields::IsPresent(const std::string& typed,
                              const Value& object) const {
  return absl::c_any_of(entries_, [&](const Entry& entry) {
    return entry.typed == typed && entry.AppliesTo(object) &&
           !(entry.exact.Find({}, object, nullptr).empty() &&
             entry.prefix.Find({}, object, nullptr).empty());
  });
}

}  // namespace reckon::sim
