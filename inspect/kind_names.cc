#include "inspect/kind_names.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace reckon {
namespace {

size_t EditDistance(absl::string_view left, absl::string_view right) {
  std::vector<size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter != right[i - 1]);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

// How well a kind answers to a name and a suffix; 0 if it does not.
int Fit(const Kind& kind, const std::string& name, const std::string& suffix) {
  const bool in_full = name == kind.plural || name == kind.singular ||
                       absl::EqualsIgnoreCase(name, kind.kind);
  if (!in_full && !absl::c_linear_search(kind.short_names, name)) return 0;
  if (suffix.empty() || suffix == kind.group ||
      suffix == absl::StrCat(kind.version, ".", kind.group)) {
    return in_full ? 3 : 2;
  }
  // As in "storageclass.storage".
  return absl::StartsWith(kind.group, suffix) ? 1 : 0;
}

}  // namespace

absl::StatusOr<std::vector<const Kind*>> ResolveKinds(const Catalog& catalog,
                                                      absl::string_view typed) {
  const std::string lower = absl::AsciiStrToLower(typed);
  const auto [name, suffix] = std::pair<std::string, std::string>(
      absl::StrSplit(lower, absl::MaxSplits('.', 1)));
  const Kind* best = nullptr;
  int best_fit = 0;
  std::vector<const Kind*> category;
  std::set<std::string> known;
  for (const auto& kind : catalog.kinds()) {
    if (const int fit = Fit(*kind, name, suffix); fit > best_fit) {
      best = kind.get();
      best_fit = fit;
    }
    if (absl::c_linear_search(kind->categories, lower) &&
        catalog.FindStorage(kind->storage) == kind.get()) {
      category.push_back(kind.get());
    }
    known.insert(suffix.empty() ? kind->plural : kind->storage);
  }
  if (best != nullptr) return std::vector{best};
  if (!category.empty()) return category;
  return absl::NotFoundError(absl::StrCat(
      "there is no kind \"", typed, "\"; there are ", Nearest(lower, known)));
}

std::string Nearest(absl::string_view typed,
                    const std::set<std::string>& names) {
  constexpr size_t kShown = 5;
  std::vector<std::pair<size_t, absl::string_view>> ranked;
  for (const std::string& name : names) {
    ranked.emplace_back(EditDistance(typed.substr(0, 256), name), name);
  }
  std::sort(ranked.begin(), ranked.end());
  std::string text;
  for (size_t i = 0; i < std::min(kShown, ranked.size()); ++i) {
    absl::StrAppend(&text, i == 0 ? "" : ", ", ranked[i].second);
  }
  if (ranked.size() <= kShown) return text;
  return absl::StrCat(text, " and ", ranked.size() - kShown, " more");
}

}  // namespace reckon
