// One table of a search's options, for every way of giving them: a driver's
// greeting, the environment, and a command line, each of which overrides the
// one before.

#ifndef RECKON_SIM_SEARCH_OPTIONS_H_
#define RECKON_SIM_SEARCH_OPTIONS_H_

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "sim/search/search.h"

namespace reckon::sim {

struct SearchOption {
  const char* field;  // Of a greeting.
  const char* variable;
  const char* flag;
  const char* value_name;  // Null for a switch.
  const char* help;
  // Says what it takes, unless the text is that.
  const char* (*set)(absl::string_view text, SearchOptions& options);
};
absl::Span<const SearchOption> AllSearchOptions();

// Sets each option for which `text_of`, given that one of its names, has text.
absl::Status ReadSearchOptions(
    const char* SearchOption::* name,
    const std::function<std::string(const char*)>& text_of,
    SearchOptions& options);
// From the environment. RECKON_SEED stands for a budget of that one seed, whose
// log is kept, and RECKON_SHARDS for --shards.
absl::Status ReadSearchVariables(SearchOptions& options);

// What the environment asks of a replay.
struct ReplayVariables {
  std::string log;  // Empty for no replay.
  bool guided = false;
  uint64_t stop_at = 0;
  bool trap = false;
  uint64_t break_at = 0;
};
// `replay` holds the defaults.
absl::StatusOr<ReplayVariables> ReadReplayVariables(
    ReplayVariables replay = {});

// False if that variable is not set.
absl::StatusOr<bool> ReadSwitch(const char* name);

// Empty if it is not set.
std::string Variable(const char* name);

}  // namespace reckon::sim

#endif  // RECKON_SIM_SEARCH_OPTIONS_H_
