#include "cli/commands/completion.h"

#include "absl/strings/str_cat.h"
#include "cli/arguments/candidates.h"
#include "cli/output/terminal.h"

namespace reckon {

// Embedded from cli/completion.SHELL.
absl::string_view BashCompletion();
absl::string_view FishCompletion();
absl::string_view ZshCompletion();

namespace {

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  const std::string shell = arguments.Get("SHELL");
  Print(shell == "bash"   ? BashCompletion()
        : shell == "fish" ? FishCompletion()
                          : ZshCompletion());
  return Exit::kSuccess;
}

}  // namespace

void PrintCompletions(absl::Span<const Command> commands,
                      absl::Span<const std::string> words) {
  const Candidates candidates = CandidatesFor(commands, words);
  PrintLine(candidates.files ? "files" : "words");
  for (const auto& [word, meaning] : candidates.words) {
    PrintLine(absl::StrCat(word, meaning.empty() ? "" : " ", meaning));
  }
}

Command CompletionCommand() {
  return {
      .name = "completion",
      .summary = "Print a shell completion script for commands and names",
      .parameters = {{.names = "SHELL",
                      .help = "Your shell",
                      .required = true,
                      .choices = {"bash", "zsh", "fish"}}},
      .examples = {"# In ~/.bashrc:", "source <(reckon completion bash)",
                   "# In ~/.zshrc, after compinit:",
                   "source <(reckon completion zsh)",
                   "# In ~/.config/fish/config.fish:",
                   "reckon completion fish | source"},
      .run = Run,
  };
}

}  // namespace reckon
