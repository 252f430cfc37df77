#include "cli/arguments/command.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "cli/output/terminal.h"
#include "model/base/check.h"

namespace reckon {
namespace {

constexpr char kUsageMark[] = "reckon/usage";

}  // namespace

std::string Arguments::Get(absl::string_view name,
                           absl::string_view otherwise) const {
  return Has(name) ? All(name).back() : std::string(otherwise);
}

const std::vector<std::string>& Arguments::All(absl::string_view name) const {
  const auto found = values_.find(name);
  RECKON_CHECK(found != values_.end());
  return found->second;
}

absl::Status UsageError(absl::string_view message) {
  absl::Status status = absl::InvalidArgumentError(message);
  status.SetPayload(kUsageMark, absl::Cord());
  return status;
}

Exit ExitFor(const absl::Status& status) {
  if (status.GetPayload(kUsageMark).has_value()) return Exit::kUsage;
  switch (status.code()) {
    case absl::StatusCode::kOk:
      return Exit::kSuccess;
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kNotFound:
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kOutOfRange:
      return Exit::kRefused;
    default:
      return Exit::kFailure;
  }
}

int Finish(const absl::StatusOr<Exit>& result) {
  if (!result.ok()) {
    PrintError(result.status().message());
    return static_cast<int>(ExitFor(result.status()));
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    PrintError(absl::StrCat("cannot write the output: ", std::strerror(errno)));
    return static_cast<int>(Exit::kFailure);
  }
  return static_cast<int>(*result);
}

}  // namespace reckon
