// The little that `reckon test` reads of, and adds to, the words for `go test`.

#ifndef RECKON_CLI_GOTEST_ARGUMENTS_H_
#define RECKON_CLI_GOTEST_ARGUMENTS_H_

#include <optional>
#include <string>
#include <utility>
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

  // The words that name packages.
  std::vector<std::string> Packages() const;

  // Such as -tags, for `go list` to see the files that `go test` will.
  std::vector<std::string> FlagsThatSelectFiles() const;

  // The same flags, for other packages.
  GoTestArguments With(std::string directory,
                       const std::vector<std::string>& packages) const;

  // The words that follow "go". `overlay` takes the place of the user's. Unless
  // the user says otherwise, no result is cached and there is no timeout.
  std::vector<std::string> Complete(const std::string& overlay,
                                    absl::string_view goflags) const;

 private:
  // Where the packages stand in words_. Go takes only one run of them.
  std::pair<size_t, size_t> PackageRange() const;

  std::string directory_ = ".";
  std::optional<std::string> overlay_;
  // All but -C and -overlay.
  std::vector<std::string> words_;
};

}  // namespace reckon

#endif  // RECKON_CLI_GOTEST_ARGUMENTS_H_
