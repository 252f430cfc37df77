// The little that `reckon test` reads of, and adds to, the words for `go test`.

#ifndef RECKON_CLI_GOTEST_ARGUMENTS_H_
#define RECKON_CLI_GOTEST_ARGUMENTS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace reckon {

class GoTestArguments {
 public:
  explicit GoTestArguments(std::vector<std::string> words);

  // That of -C, or ".".
  const std::string& directory() const { return directory_; }

  // The user's own -overlay, from the words or else from `goflags`; or empty.
  std::string Overlay(absl::string_view goflags) const;

  // The words that follow "go". `overlay` takes the place of the user's. Unless
  // the user says otherwise, no result is cached and there is no timeout.
  std::vector<std::string> Complete(const std::string& overlay,
                                    absl::string_view goflags) const;

 private:
  std::string directory_ = ".";
  std::optional<std::string> overlay_;
  // All but -C and -overlay.
  std::vector<std::string> words_;
};

}  // namespace reckon

#endif  // RECKON_CLI_GOTEST_ARGUMENTS_H_
