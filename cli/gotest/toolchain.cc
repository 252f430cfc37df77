#include "cli/gotest/toolchain.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/base/check.h"
#include "model/json.h"

namespace reckon {
namespace {

std::string ReadAll(int file) {
  std::string text;
  char block[4096];
  for (ssize_t count = 0; (count = read(file, block, sizeof block)) > 0;) {
    text.append(block, count);
  }
  return text;
}

}  // namespace

absl::StatusOr<std::string> OutputOf(const std::vector<std::string>& words) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    return absl::InternalError(
        absl::StrCat("cannot make a pipe: ", std::strerror(errno)));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  std::vector<const char*> argv;
  argv.reserve(words.size() + 1);
  for (const std::string& word : words) argv.push_back(word.c_str());
  argv.push_back(nullptr);
  pid_t child = 0;
  const int cause =
      posix_spawnp(&child, argv[0], &actions, nullptr,
                   const_cast<char* const*>(argv.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output = ReadAll(ends[0]);
  close(ends[0]);
  if (cause != 0) {
    return absl::NotFoundError(
        absl::StrCat("cannot run ", words[0],
                     ", which must be on the PATH: ", std::strerror(cause)));
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (status == 0) return output;
  return absl::InvalidArgumentError(
      absl::StrCat("`", absl::StrJoin(words, " "), "` failed"));
}

absl::StatusOr<GoToolchain> FindGoToolchain(const std::string& directory) {
  RECKON_ASSIGN_OR_RETURN(
      const std::string output,
      OutputOf({"go", "env", "-C", directory, "-json", "GOVERSION", "GOROOT",
                "GOMODCACHE", "GOFLAGS"}));
  const Value values = ParseJson(output).value_or(Value());
  if (values["GOROOT"].empty()) {
    return absl::InvalidArgumentError("`go env -json` named no GOROOT");
  }
  return GoToolchain{.version = values["GOVERSION"].copy_string(),
                     .root = values["GOROOT"].copy_string(),
                     .module_cache = values["GOMODCACHE"].copy_string(),
                     .flags = values["GOFLAGS"].copy_string()};
}

}  // namespace reckon
