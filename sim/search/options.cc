#include "sim/search/options.h"

#include <cstdlib>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "model/base/check.h"
#include "model/json.h"
#include "sim/search/shards.h"

namespace reckon::sim {
namespace {

using Text = absl::string_view;

template <typename Number>
const char* SetCount(Text text, Number& count) {
  return text[0] != '-' && absl::SimpleAtoi(text, &count) ? nullptr
                                                          : "a whole number";
}

const char* SetSwitch(Text text, bool& on) {
  return absl::SimpleAtob(text, &on) ? nullptr : "1 or 0";
}

const char* SetEvent(Text text, uint64_t& sequence) {
  return absl::SimpleAtoi(absl::StripPrefix(text, "@"), &sequence)
             ? nullptr
             : "an event, such as @120";
}

// In the order in which they are applied.
constexpr SearchOption kOptions[] = {
    {"time", "RECKON_TIME", "--time", "TIME",
     "Stop after this long, such as 30s (default: no time limit)",
     [](Text text, SearchOptions& options) -> const char* {
       options.seeds = uint64_t{1} << 62;
       return absl::ParseDuration(text, &options.time)
                  ? nullptr
                  : "a duration such as 30s";
     }},
    {"seeds", "RECKON_SEEDS", "--seeds", "N",
     "How many schedules of faults to try, one per seed (default: 50 for "
     "`reckon explore`, otherwise 1000; no limit with --time)",
     [](Text text, SearchOptions& options) {
       return SetCount(text, options.seeds);
     }},
    {"firstSeed", "RECKON_FIRST_SEED", "--first-seed", "N",
     "The seed to start from (default: 0)",
     [](Text text, SearchOptions& options) {
       return SetCount(text, options.first_seed);
     }},
    {"stopAtFirst", "RECKON_STOP_AT_FIRST", "--stop-at-first", nullptr,
     "Stop at the first failure",
     [](Text text, SearchOptions& options) {
       return SetSwitch(text, options.stop_at_first);
     }},
    {"strict", "RECKON_STRICT", "--strict", nullptr, "Fail on a warning too",
     [](Text text, SearchOptions& options) {
       return SetSwitch(text, options.strict);
     }},
    {"keep", "RECKON_KEEP", "--keep", "SEED",
     "Save this seed's log too, even if it passes; needs --log or --logs",
     [](Text text, SearchOptions& options) {
       return SetCount(text, options.keep_seed.emplace());
     }},
    {"workers", "RECKON_WORKERS", "--workers", "N",
     "How many schedules to run in parallel (default: one per core)",
     [](Text text, SearchOptions& options) {
       return SetCount(text, options.workers);
     }},
    {"shard", "RECKON_SHARD", "--shard", "I/N",
     "Run shard I of N: every Nth seed, from I, which counts from 0",
     [](Text text, SearchOptions& options) -> const char* {
       const absl::StatusOr<Shard> shard = Shard::Parse(text);
       options.shard = shard.value_or(Shard());
       return shard.ok() ? nullptr : "I/N, with I from 0 to N-1";
     }},
    {"kubernetesVersion", "RECKON_KUBERNETES_VERSION", "--kubernetes-version",
     "VERSION",
     "The Kubernetes version (default: the scenario's, or the newest)",
     [](Text text, SearchOptions& options) -> const char* {
       static const std::string& known = *new std::string(
           absl::StrCat("a release from ", Release::All().front().version(),
                        " to ", Release().version()));
       options.cluster.version = std::string(text);
       return Release::Parse(text).ok() ? nullptr : known.c_str();
     }},
    {"featureGates", "RECKON_FEATURE_GATES", "--feature-gates", "GATES",
     "Feature gates to set, as A=true,B=false",
     [](Text text, SearchOptions& options) -> const char* {
       options.cluster =
           options.cluster.OverriddenBy({.gates = std::string(text)});
       return nullptr;
     }},
};

// Leaves `value` alone if there is no text.
template <typename Value>
absl::Status Read(const char* name, const std::string& text,
                  const char* (*set)(Text, Value&), Value& value) {
  const char* expected = text.empty() ? nullptr : set(text, value);
  if (expected == nullptr) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(name, " takes ", expected, ", and not ", ToJson(text)));
}

template <typename Value>
absl::Status ReadVariable(const char* name, const char* (*set)(Text, Value&),
                          Value& value) {
  return Read(name, Variable(name), set, value);
}

}  // namespace

absl::Span<const SearchOption> AllSearchOptions() { return kOptions; }

absl::Status ReadSearchOptions(
    const char* SearchOption::* name,
    const std::function<std::string(const char*)>& text_of,
    SearchOptions& options) {
  for (const SearchOption& option : kOptions) {
    RECKON_RETURN_IF_ERROR(
        Read(option.*name, text_of(option.*name), option.set, options));
  }
  return absl::OkStatus();
}

absl::Status ReadSearchVariables(SearchOptions& options) {
  if (const std::string count = Variable("RECKON_SHARDS");
      !count.empty() && Variable("RECKON_SHARD").empty()) {
    RECKON_ASSIGN_OR_RETURN(options.shard, ShardOfJob("RECKON_SHARDS", count));
  }
  RECKON_RETURN_IF_ERROR(
      ReadSearchOptions(&SearchOption::variable, Variable, options));
  if (Variable("RECKON_SEED").empty()) return absl::OkStatus();
  options.seeds = 1;
  options.shard = {};
  RECKON_RETURN_IF_ERROR(
      ReadVariable("RECKON_SEED", SetCount<uint64_t>, options.first_seed));
  options.keep_seed = options.first_seed;
  return absl::OkStatus();
}

absl::StatusOr<ReplayVariables> ReadReplayVariables(ReplayVariables replay) {
  if (const std::string log = Variable("RECKON_REPLAY"); !log.empty()) {
    replay.log = log;
  }
  RECKON_RETURN_IF_ERROR(
      ReadVariable("RECKON_GUIDED", SetSwitch, replay.guided));
  RECKON_RETURN_IF_ERROR(
      ReadVariable("RECKON_STOP_AT", SetEvent, replay.stop_at));
  RECKON_RETURN_IF_ERROR(ReadVariable("RECKON_BREAK", SetSwitch, replay.trap));
  RECKON_RETURN_IF_ERROR(
      ReadVariable("RECKON_BREAK_AT", SetEvent, replay.break_at));
  return replay;
}

absl::StatusOr<bool> ReadSwitch(const char* name) {
  bool on = false;
  RECKON_RETURN_IF_ERROR(ReadVariable(name, SetSwitch, on));
  return on;
}

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace reckon::sim
