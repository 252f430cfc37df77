#include "engine/manifests/render.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "model/json.h"

namespace reckon {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::string ContentsOf(const File& file) {
  std::rewind(file.get());
  std::string text;
  char block[1 << 14];
  while (const size_t size = std::fread(block, 1, sizeof block, file.get())) {
    text.append(block, size);
  }
  return text;
}

// Without all that names a cluster: some builds of kubectl ask one for its
// version before they do anything.
std::vector<std::string> EnvironmentWithoutCluster() {
  std::vector<std::string> variables = {"KUBECONFIG=/dev/null"};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!absl::StartsWith(*variable, "KUBE") &&
        !absl::StartsWith(*variable, "HELM_KUBE")) {
      variables.emplace_back(*variable);
    }
  }
  return variables;
}

std::vector<char*> Pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

// Gives its output. The error is NotFound if it is not on the PATH.
absl::StatusOr<std::string> Run(std::vector<std::string> words,
                                absl::string_view input = "") {
  const auto failure = [&](absl::string_view why) {
    return absl::InvalidArgumentError(
        absl::StrCat("`", words[0], " ", words[1], "` failed: ", why));
  };
  // Unlike pipes, files cannot fill up while nobody reads them.
  const File streams[] = {{std::tmpfile(), std::fclose},
                          {std::tmpfile(), std::fclose},
                          {std::tmpfile(), std::fclose}};
  if (!streams[0] || !streams[1] || !streams[2] ||
      std::fwrite(input.data(), 1, input.size(), streams[0].get()) !=
          input.size() ||
      std::fseek(streams[0].get(), 0, SEEK_SET) != 0) {
    return failure(std::strerror(errno));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[stream].get()),
                                     stream);
  }
  std::vector<std::string> variables = EnvironmentWithoutCluster();
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words[0].c_str(), &actions, nullptr,
                   Pointers(words).data(), Pointers(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) return absl::NotFoundError(words[0]);
  if (error != 0) return failure(std::strerror(error));
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return failure(std::strerror(errno));
  }
  if (status == 0) return ContentsOf(streams[STDOUT_FILENO]);
  return failure(
      absl::StripAsciiWhitespace(ContentsOf(streams[STDERR_FILENO])));
}

// Neither tool can take this for a flag, a URL or a repository's name.
std::string Absolute(const std::string& path) {
  std::error_code error;
  return std::filesystem::absolute(path, error);
}

}  // namespace

absl::StatusOr<std::string> RunKustomize(const std::string& directory) {
  absl::StatusOr<std::string> text =
      Run({"kustomize", "build", Absolute(directory)});
  if (absl::IsNotFound(text.status())) {
    text = Run({"kubectl", "kustomize", Absolute(directory)});
  }
  if (!absl::IsNotFound(text.status())) return text;
  return absl::NotFoundError(
      "this is a kustomize directory; install kustomize or kubectl on the PATH "
      "to have it rendered");
}

absl::StatusOr<std::string> RunHelm(const Source& chart) {
  std::vector<std::string> words = {
      "helm", "template", "--include-crds",
      absl::StrCat("--kube-version=", chart.kubernetes.git_version()),
      absl::StrCat("--namespace=", chart.ns.empty() ? "default" : chart.ns)};
  for (const std::string& file : chart.value_files) {
    // The flag's value is read as CSV.
    words.push_back(absl::StrCat(
        "--values=\"", absl::StrReplaceAll(Absolute(file), {{"\"", "\"\""}}),
        "\""));
  }
  if (!chart.values.empty()) words.emplace_back("--values=-");
  words.emplace_back("--");
  if (!chart.release.empty()) words.push_back(chart.release);
  words.push_back(Absolute(chart.path));
  absl::StatusOr<std::string> text = Run(words, ToJson(chart.values));
  if (!absl::IsNotFound(text.status())) return text;
  return absl::NotFoundError(
      "this is a Helm chart; install helm on the PATH to have it rendered");
}

}  // namespace reckon
