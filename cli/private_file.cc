#include "cli/private_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace reckon {
namespace {

bool WriteAll(int file, absl::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written < 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

absl::Status WritePrivateFile(const std::string& path,
                              absl::string_view bytes) {
  std::string draft = path + ".XXXXXX";
  const int file = mkstemp(draft.data());
  const bool done = file >= 0 && WriteAll(file, bytes) &&
                    std::rename(draft.c_str(), path.c_str()) == 0;
  const int cause = errno;
  if (file >= 0) close(file);
  if (done) return absl::OkStatus();
  if (file >= 0) unlink(draft.c_str());
  return absl::InternalError(
      absl::StrCat("cannot write ", path, ": ", std::strerror(cause)));
}

}  // namespace reckon
