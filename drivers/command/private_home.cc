#include "drivers/command/private_home.h"

#include <fcntl.h>
#include <pwd.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "server/temporary.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

// These tools build afresh when the path of their sources changes, as it would
// at each start if it went through the private home.
constexpr std::pair<const char*, const char*> kToolHomes[] = {
    {"GOPATH", "go"}, {"CARGO_HOME", ".cargo"}};

std::string Variable(const char* name) {
  return std::string(absl::NullSafeStringView(std::getenv(name)));
}

std::string AccountsHome() {
  const passwd* const account = getpwuid(getuid());
  return account == nullptr ? "" : account->pw_dir;
}

bool Write(const std::string& path, absl::string_view text) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return false;
  const bool written =
      write(file, text.data(), text.size()) == std::ssize(text);
  close(file);
  return written;
}

std::vector<fs::path> EntriesBesidesKube(const fs::path& directory) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry->path().filename() != ".kube") entries.push_back(entry->path());
  }
  return entries;
}

// The files that a client would read if reckon were not there.
std::vector<std::string> UsersKubeconfigs() {
  std::vector<std::string> files = absl::StrSplit(Variable("KUBECONFIG"), ':');
  for (const std::string& home : {Variable("HOME"), AccountsHome()}) {
    files.push_back(home + "/.kube/config");
  }
  std::erase_if(files, [](const std::string& file) {
    std::error_code error;
    return !fs::is_regular_file(file, error);
  });
  return files;
}

// Changes "FILE" or "NAME=FILE" if it names one of `files`, and says whether.
bool Redirect(std::string& word, const std::vector<std::string>& files,
              const std::string& replacement) {
  for (const size_t start : {size_t{0}, word.find('=') + 1}) {
    if (std::any_of(files.begin(), files.end(), [&](const std::string& file) {
          std::error_code error;
          return fs::equivalent(word.substr(start), file, error);
        })) {
      word.replace(start, std::string::npos, replacement);
      return true;
    }
  }
  return false;
}

// Afterwards, mounts are this process's own.
bool KeepMountsPrivate() {
  return mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0;
}

// As the same user and group.
bool EnterUserNamespace() {
  const std::string user = absl::StrCat(getuid(), " ", getuid(), " 1");
  const std::string group = absl::StrCat(getgid(), " ", getgid(), " 1");
  return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
         Write("/proc/self/setgroups", "deny") &&
         Write("/proc/self/uid_map", user) &&
         Write("/proc/self/gid_map", group) && KeepMountsPrivate();
}

bool EnterMountNamespace() {
  if (unshare(CLONE_NEWNS) == 0) return KeepMountsPrivate();
  // In a user namespace, root could no longer read other users' files.
  if (getuid() == 0) return false;
  // Some systems refuse only partway, and there is no way back.
  const pid_t trial = fork();
  if (trial == 0) _exit(EnterUserNamespace() ? EXIT_SUCCESS : EXIT_FAILURE);
  int status = 0;
  return trial > 0 && waitpid(trial, &status, 0) == trial && status == 0 &&
         EnterUserNamespace();
}

}  // namespace

absl::StatusOr<PrivateHome> PrivateHome::Create(absl::string_view kubeconfig) {
  std::error_code error;
  std::string path = fs::absolute(TemporaryPattern("reckon-kubeconfig"), error);
  const auto failure = [&] {
    return absl::InternalError(absl::StrCat(path, ": ", std::strerror(errno)));
  };
  if (mkdtemp(path.data()) == nullptr) return failure();
  PrivateHome home;
  home.path_ = path;
  if (mkdir((home.path_ / ".kube").c_str(), S_IRWXU) != 0 ||
      !Write(home.kubeconfig_path(), kubeconfig)) {
    absl::Status status = failure();
    home.Remove();
    return status;
  }
  const std::string given = Variable("HOME");
  home.users_home_ =
      fs::canonical(given.empty() ? AccountsHome() : given, error);
  for (const fs::path& entry : EntriesBesidesKube(home.users_home_)) {
    fs::create_symlink(entry, home.path_ / entry.filename(), error);
  }
  return home;
}

void PrivateHome::Enter(std::vector<std::string>& command) const {
  const std::string own = kubeconfig_path();
  const std::vector<std::string> users = UsersKubeconfigs();
  for (std::string& word : command) Redirect(word, users, own);
  std::vector<std::string> variables;
  for (char** each = environ; *each != nullptr; ++each) {
    if (std::string text = *each; Redirect(text, users, own)) {
      variables.push_back(text.substr(0, text.find('=')));
    }
  }
  variables.emplace_back("KUBECONFIG");
  for (const std::string& name : variables) {
    setenv(name.c_str(), own.c_str(), /*replace=*/1);
  }
  setenv("HOME", path_.c_str(), /*replace=*/1);
  for (const auto& [variable, name] : kToolHomes) {
    if (std::error_code error;
        !users_home_.empty() && fs::exists(users_home_ / name, error)) {
      setenv(variable, (users_home_ / name).c_str(), /*replace=*/0);
    }
  }
  // For a path that is built in, or that comes from the password file.
  if (users.empty() || !EnterMountNamespace()) return;
  for (const std::string& file : users) {
    mount(own.c_str(), file.c_str(), nullptr, MS_BIND, nullptr);
  }
}

void PrivateHome::Remove() const {
  std::error_code error;
  for (const fs::path& entry : EntriesBesidesKube(path_)) {
    const fs::path place = users_home_ / entry.filename();
    if (users_home_.empty() || fs::read_symlink(entry, error) == place)
      continue;
    fs::rename(entry, place, error);
    if (!error) continue;
    fs::copy(entry, place,
             fs::copy_options::recursive | fs::copy_options::copy_symlinks |
                 fs::copy_options::overwrite_existing,
             error);
  }
  fs::remove_all(path_, error);
}

}  // namespace reckon
