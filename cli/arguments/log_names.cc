#include "cli/arguments/log_names.h"

#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "cli/arguments/naming.h"
#include "inspect/survey.h"
#include "log/open_log.h"

namespace reckon {

LogNames::LogNames(const std::string& path) {
  const auto log = OpenLogReadOnly(path);
  if (!log.ok()) return;
  Survey survey;
  if (!survey.CatchUp(**log).ok()) return;
  catalog_ = survey.catalog();
  keys_ = survey.written();
  actors_ = survey.actors();
}

LogNames::Names LogNames::Kinds(absl::string_view start) const {
  if (catalog_ == nullptr) return {};
  Names used;
  Names all;
  for (const auto& kind : catalog_->kinds()) {
    const auto first = keys_.lower_bound({.resource = kind->storage});
    if (first != keys_.end() && first->resource == kind->storage &&
        absl::StartsWith(kind->plural, start)) {
      used.insert(kind->plural);
    }
    all.insert({kind->plural, kind->storage});
    all.insert(kind->short_names.begin(), kind->short_names.end());
  }
  return used.empty() ? all : used;
}

LogNames::Names LogNames::Objects(absl::string_view kinds,
                                  absl::string_view ns) const {
  Names names;
  if (catalog_ == nullptr) return names;
  for (const absl::string_view typed : absl::StrSplit(kinds, ',')) {
    for (const Kind* kind :
         ResolveKinds(*catalog_, typed).value_or(std::vector<const Kind*>())) {
      for (auto key = keys_.lower_bound({.resource = kind->storage});
           key != keys_.end() && key->resource == kind->storage; ++key) {
        if (ns.empty() || key->ns.empty() || key->ns == ns) {
          names.insert(key->name);
        }
      }
    }
  }
  return names;
}

LogNames::Names LogNames::Namespaces() const { return Objects("ns", ""); }

}  // namespace reckon
