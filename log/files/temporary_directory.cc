#include "log/files/temporary_directory.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace reckon {
namespace {

void Remove(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

// It keeps standard output and error open, so that whoever reads those to their
// end then finds the directory gone.
[[noreturn]] void Clean(const std::string& path, int pipe) noexcept {
  prctl(PR_SET_NAME, "cleaner");
  dup2(pipe, STDIN_FILENO);
  closefrom(STDERR_FILENO + 1);
  char byte = 0;
  while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
  }
  Remove(path);
  _exit(EXIT_SUCCESS);
}

// What is aimed at this process's group or terminal must miss the cleaner.
pid_t StartCleaner(const std::string& path, int pipe) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t cleaner = fork();
  if (cleaner == 0) Clean(path, pipe);
  if (cleaner > 0) setpgid(cleaner, cleaner);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return cleaner;
}

absl::Status SystemError() {
  return absl::UnavailableError(std::strerror(errno));
}

}  // namespace

absl::StatusOr<std::unique_ptr<TemporaryDirectory>> TemporaryDirectory::Create(
    std::string pattern) {
  if (mkdtemp(pattern.data()) == nullptr) return SystemError();
  std::unique_ptr<TemporaryDirectory> made(
      new TemporaryDirectory(std::move(pattern)));
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return SystemError();
  made->pipe_ = ends[1];
  made->cleaner_ = StartCleaner(made->path_, ends[0]);
  close(ends[0]);
  if (made->cleaner_ < 0) return SystemError();
  return made;
}

TemporaryDirectory::~TemporaryDirectory() {
  Remove(path_);
  if (cleaner_ > 0) {
    kill(cleaner_, SIGKILL);
    while (waitpid(cleaner_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
  if (pipe_ >= 0) close(pipe_);
}

}  // namespace reckon
