// What the flags that envtest gives kube-apiserver mean for reckon.

#ifndef RECKON_SERVER_ENVTEST_FLAGS_H_
#define RECKON_SERVER_ENVTEST_FLAGS_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/settings.h"

namespace reckon {

// Names and values, of "--a=b", "--a b" and "--a" (which is "true"). Any name
// is taken, since a test may pass any of the real programs' hundreds.
using GoFlags = std::vector<std::pair<std::string, std::string>>;
absl::StatusOr<GoFlags> SplitFlags(absl::Span<const std::string> arguments);

// The last value of a flag.
std::string FlagValue(const GoFlags& flags, absl::string_view name,
                      absl::string_view otherwise = "");

struct ApiServerFlags {
  std::string address = "127.0.0.1";
  int port = 6443;
  // Paths. The last three may be empty.
  std::string certificate_file;
  std::string key_file;
  std::string client_authority_file;
  std::string signing_key_file;
  std::string token_file;
  Settings settings;
  // One for each flag that has no effect, where a suite may look for one.
  std::vector<std::string> warnings;
};

// Refuses, by name, the flags that would change the real server's answers and
// that reckon cannot honour. Those in `ignored` only draw a warning.
absl::StatusOr<ApiServerFlags> ReadApiServerFlags(
    const GoFlags& flags, absl::Span<const std::string> ignored);

}  // namespace reckon

#endif  // RECKON_SERVER_ENVTEST_FLAGS_H_
