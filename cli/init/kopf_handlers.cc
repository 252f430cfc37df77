#include "cli/init/kopf_handlers.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"

namespace reckon {
namespace {

namespace fs = std::filesystem;

bool HasHandlers(const std::string& text) {
  static const LazyRE2 kDecorator = {
      R"((?m)^[ \t]*@(kopf\.(on\.\w+|timer|daemon|index)|on\.\w+)\()"};
  return Imports(text, "kopf") && RE2::PartialMatch(text, *kDecorator);
}

// The file whose path ends most like that one in an image, or empty.
std::string FileLike(const std::string& named, const PythonSources& sources) {
  for (size_t start = 0; start != std::string::npos;
       start = named.find('/', start + 1)) {
    const std::string end =
        named[start] == '/' ? named.substr(start) : "/" + named;
    for (const auto& [path, text] : sources) {
      if (absl::EndsWith("/" + path, end)) return path;
    }
  }
  return "";
}

void AddModule(const std::string& module, const PythonSources& sources,
               KopfHandlers& handlers) {
  for (const char* suffix : {".py", "/__init__.py"}) {
    const std::string end =
        absl::StrCat("/", absl::StrReplaceAll(module, {{".", "/"}}), suffix);
    for (const auto& [path, text] : sources) {
      if (!absl::EndsWith("/" + path, end)) continue;
      handlers.modules.insert(module);
      handlers.python_path.insert(path.substr(0, path.size() + 1 - end.size()));
      return;
    }
  }
}

// A file with relative imports can only run as a module.
void AddFile(const std::string& path, const PythonSources& sources,
             KopfHandlers& handlers) {
  static const LazyRE2 kRelativeImport = {R"((?m)^[ \t]*from[ \t]+\.)"};
  fs::path above = fs::path(path).parent_path();
  std::string module = fs::path(path).stem();
  while (!above.empty() && sources.contains(above / "__init__.py")) {
    module = absl::StrCat(above.filename().string(), ".", module);
    above = above.parent_path();
  }
  const bool is_in_package = above != fs::path(path).parent_path();
  if (is_in_package) handlers.python_path.insert(above / "");
  if (is_in_package && RE2::PartialMatch(sources.at(path), *kRelativeImport)) {
    handlers.modules.insert(absl::StrReplaceAll(module, {{".__init__", ""}}));
  } else {
    handlers.files.insert(path);
  }
}

bool IsNamespaceFlag(absl::string_view word) {
  return word == "-n" || word.substr(0, word.find('=')) == "--namespace";
}

// Reads the first `kopf run` in a script, or in a Dockerfile's list of words.
KopfHandlers HandlersRunBy(const std::string& script,
                           const PythonSources& sources) {
  static const LazyRE2 kCommand = {
      R"((?m)^[^#\n]*kopf["', ]+run\b((?:\\\r?\n|\s*\nCMD\b|[^\n])*))"};
  KopfHandlers handlers;
  std::string arguments;
  RE2::PartialMatch(script, *kCommand, &arguments);
  bool is_module = false;
  for (const absl::string_view word : absl::StrSplit(
           arguments, absl::ByAnyChar(" \t\r\n\\\"',[]="), absl::SkipEmpty())) {
    if (is_module) {
      AddModule(std::string(word), sources, handlers);
    } else if (absl::EndsWith(word, ".py")) {
      const std::string path = FileLike(std::string(word), sources);
      if (!path.empty()) AddFile(path, sources, handlers);
    }
    is_module = word == "-m" || word == "--module";
    handlers.is_namespaced |= IsNamespaceFlag(word);
  }
  return handlers;
}

// The files with handlers that no other such file imports.
KopfHandlers GuessHandlers(const PythonSources& sources) {
  std::vector<std::string> all;
  for (const auto& [path, text] : sources) {
    if (HasHandlers(text)) all.push_back(path);
  }
  std::vector<std::string> outermost = all;
  std::erase_if(outermost, [&](const std::string& path) {
    return std::ranges::any_of(all, [&](const std::string& other) {
      return other != path && Imports(sources.at(other), fs::path(path).stem());
    });
  });
  KopfHandlers handlers = {.are_guessed = true};
  for (const std::string& path : outermost.empty() ? all : outermost) {
    AddFile(path, sources, handlers);
  }
  return handlers;
}

}  // namespace

KopfHandlers FindKopfHandlers(const Project& project,
                              const OperatorDeployment& deployment,
                              const PythonSources& sources) {
  static const LazyRE2 kScript = {
      R"((.*/)?([^/]*(Dockerfile|Containerfile)[^/]*|Makefile|[^/]*\.sh))"};
  std::vector<std::string> scripts = {absl::StrJoin(deployment.words, " ")};
  for (const std::string& path : project.paths) {
    if (RE2::FullMatch(path, *kScript) && !IsTestOrExample(path)) {
      scripts.push_back(project.Text(path));
    }
  }
  for (const std::string& script : scripts) {
    KopfHandlers handlers = HandlersRunBy(script, sources);
    // A Deployment's arguments may add to its image's entry point.
    handlers.is_namespaced |=
        std::ranges::any_of(deployment.words, IsNamespaceFlag);
    if (!handlers.files.empty() || !handlers.modules.empty()) return handlers;
  }
  return GuessHandlers(sources);
}

bool Imports(const std::string& text, const std::string& module) {
  return RE2::PartialMatch(
      text, absl::StrCat(R"((?m)^(\x{FEFF})?[ \t]*(from|import)[ \t][^#\n]*\b)",
                         RE2::QuoteMeta(module), R"(\b)"));
}

}  // namespace reckon
