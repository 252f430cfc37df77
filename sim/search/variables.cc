#include "sim/search/variables.h"

#include <cstdlib>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "model/base/check.h"
#include "model/json.h"

namespace reckon::sim {

std::string Variable(const char* name, absl::string_view otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : std::string(otherwise);
}

absl::Status ReadNumber(const char* name, uint64_t& number) {
  const std::string text = Variable(name);
  if (text.empty() || absl::SimpleAtoi(absl::StripPrefix(text, "@"), &number)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat(name, " must be a number, and not ", ToJson(text)));
}

absl::Status ReadSeedVariables(SearchOptions& options) {
  RECKON_RETURN_IF_ERROR(ReadNumber("RECKON_SEEDS", options.seeds));
  if (!Variable("RECKON_SEED").empty()) {
    options.seeds = 1;
    options.shard = {};
    return ReadNumber("RECKON_SEED", options.first_seed);
  }
  if (const std::string shard = Variable("RECKON_SHARD"); !shard.empty()) {
    RECKON_ASSIGN_OR_RETURN(options.shard, Shard::Parse(shard));
  }
  return absl::OkStatus();
}

}  // namespace reckon::sim
