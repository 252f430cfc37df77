#include "cli/gotest/packages.h"

#include <filesystem>
#include <system_error>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "cli/gotest/toolchain.h"
#include "re2/re2.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

// What a pattern names, and whether it names all beneath that too.
struct Place {
  fs::path directory;
  bool is_tree = false;
};

Place PlaceOf(const fs::path& start, absl::string_view pattern) {
  const bool is_tree = absl::ConsumeSuffix(&pattern, "/...");
  return {(start / std::string(pattern) / "").lexically_normal(), is_tree};
}

bool IsInside(const fs::path& inner, const fs::path& outer) {
  return absl::StartsWith(inner.string(), outer.string());
}

// Gives the packages of a tree, or only the pattern if none must be left out.
std::vector<std::string> WithoutEndToEnd(const GoTestArguments& given,
                                         const std::string& pattern,
                                         const fs::path& tree,
                                         std::vector<std::string>& left_out) {
  static const LazyRE2 kEndToEnd = {R"((^|[/_-])e2e($|[/_-]))"};
  std::vector<std::string> words = {
      "go", "list",
      "-C", given.directory(),
      "-e", "-find",
      "-f", "{{if or .TestGoFiles .XTestGoFiles}}T{{else}}-{{end}}{{.Dir}}"};
  const std::vector<std::string> flags = given.FlagsThatSelectFiles();
  words.insert(words.end(), flags.begin(), flags.end());
  words.push_back(pattern);
  // If this fails, so will `go test`.
  const std::string listing = OutputOf(words).value_or("");
  const size_t count = left_out.size();
  std::vector<std::string> kept;
  for (const absl::string_view line :
       absl::StrSplit(listing, '\n', absl::SkipEmpty())) {
    std::error_code error;
    const fs::path within =
        fs::relative(std::string(line.substr(1)), tree, error);
    const std::string name =
        fs::path(pattern).parent_path() / (within == "." ? "" : within);
    const bool leaves =
        line[0] == 'T' && RE2::PartialMatch(within.string(), *kEndToEnd);
    (leaves ? left_out : kept).push_back(name);
  }
  if (left_out.size() == count) return {pattern};
  return kept;
}

}  // namespace

GoTestRuns PlanGoTestRuns(const GoTestArguments& given) {
  const std::vector<std::string> patterns = given.Packages();
  std::error_code error;
  const fs::path start = fs::absolute(given.directory(), error);
  const fs::path simulation = PlaceOf(start, kSimulationDirectory).directory;
  const bool is_module = fs::exists(simulation / "go.mod", error);
  GoTestRuns runs;
  std::vector<std::string> packages;
  for (const std::string& pattern : patterns) {
    const Place place = PlaceOf(start, pattern);
    if (is_module && IsInside(simulation, place.directory) &&
        (place.is_tree || place.directory == simulation)) {
      runs.simulation = given.With(simulation, {"./..."});
      if (place.directory == simulation) continue;
    }
    if (!place.is_tree) {
      packages.push_back(pattern);
      continue;
    }
    const std::vector<std::string> kept =
        WithoutEndToEnd(given, pattern, place.directory, runs.left_out);
    packages.insert(packages.end(), kept.begin(), kept.end());
  }
  if (packages == patterns) {
    runs.here = given;
  } else if (!packages.empty()) {
    runs.here = given.With(given.directory(), packages);
  }
  return runs;
}

}  // namespace reckon
