#include "sim/search/flags.h"

#include <map>
#include <utility>

#include "sim/search/options.h"
#include "sim/search/shards.h"

namespace reckon::sim {
namespace {

// Besides the search's options.
constexpr SearchFlag kFlags[] = {
    {"--shards", "N",
     "Like --shard in an Indexed Job: N is its completions, and I is "
     "JOB_COMPLETION_INDEX",
     "TEST_TOTAL_SHARDS"},
    {"--log", "LOG", "Save the first finding's log here"},
    {"--logs", "DIR", "Save every finding's log in this directory",
     "TEST_UNDECLARED_OUTPUTS_DIR"},
    {"--json", "FILE", "Write the report to this file, as JSON"},
    {"--junit", "FILE", "Write JUnit XML to this file", "XML_OUTPUT_FILE"},
};

}  // namespace

std::vector<SearchFlag> SearchFlags() {
  std::vector<SearchFlag> flags;
  for (const SearchOption& option : AllSearchOptions()) {
    flags.push_back({option.flag, option.value_name, option.help});
  }
  flags.insert(flags.end(), std::begin(kFlags), std::end(kFlags));
  return flags;
}

absl::StatusOr<SearchJob> ReadSearchFlags(
    const std::function<std::string(const char* name)>& typed,
    SearchOptions defaults) {
  std::map<std::string, std::string> values;
  for (const SearchFlag& flag : SearchFlags()) {
    std::string& value = values[flag.name] = typed(flag.name);
    if (!value.empty() && flag.value_name == nullptr) value = "1";
    if (value.empty() && flag.variable != nullptr)
      value = Variable(flag.variable);
  }
  SearchJob job = {std::move(defaults), values["--log"], values["--logs"],
                   values["--json"], values["--junit"]};
  RECKON_RETURN_IF_ERROR(ReadSearchVariables(job.options));
  if (!values["--shards"].empty() && values["--shard"].empty()) {
    RECKON_ASSIGN_OR_RETURN(job.options.shard,
                            ShardOfJob("--shards", values["--shards"]));
  }
  RECKON_RETURN_IF_ERROR(ReadSearchOptions(
      &SearchOption::flag, [&](const char* name) { return values[name]; },
      job.options));
  const bool saves = !job.log.empty() || !job.logs.empty();
  if (!saves && !values["--keep"].empty())
    return absl::InvalidArgumentError(
        "--keep needs --log or --logs, to say where to save the log");
  if (saves && job.options.seeds == 1 && !job.options.keep_seed)
    job.options.keep_seed = job.options.first_seed;
  return job;
}

}  // namespace reckon::sim
