#include "cli/init/bundle.h"

#include <string>

#include "absl/strings/strip.h"

namespace reckon {

Files BundledDirectory(absl::string_view directory) {
  Files files;
  for (BundledFile file : BundledFiles()) {
    if (absl::ConsumePrefix(&file.path, directory) &&
        absl::ConsumePrefix(&file.path, "/")) {
      files.emplace(file.path, file.text);
    }
  }
  return files;
}

}  // namespace reckon
