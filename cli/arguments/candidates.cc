#include "cli/arguments/candidates.h"

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/arguments/log_names.h"

namespace reckon {
namespace {

using Takes = Parameter::Takes;

bool IsOneOf(absl::string_view word,
             std::initializer_list<absl::string_view> words) {
  return std::count(words.begin(), words.end(), word) > 0;
}

bool IsFlag(absl::string_view word) {
  return word.size() > 1 && word[0] == '-';
}

std::vector<std::string> NamesOf(const Parameter& parameter) {
  return absl::StrSplit(parameter.names, ',');
}

// "NS" for --namespace, "LOG" for LOG.
const std::string& RoleOf(const Parameter& parameter) {
  return IsFlag(parameter.names) ? parameter.value_name : parameter.names;
}

// An object's name may hold anything, and a shell would act on some of it.
bool IsPlainWord(absl::string_view word) {
  return !word.empty() && std::all_of(word.begin(), word.end(), [](char each) {
    return absl::ascii_isalnum(each) || absl::StrContains("-_.,:/@=+", each);
  });
}

// Reads the words of one command, and offers what may follow them.
class Completer {
 public:
  explicit Completer(const Command& command) : command_(command) {
    for (const Parameter& parameter : command.parameters) {
      if (!IsFlag(parameter.names)) positional_.push_back(&parameter);
    }
  }

  void Read(const std::string& word) {
    if (awaited_ != nullptr) {
      values_[RoleOf(*std::exchange(awaited_, nullptr))] = word;
    } else if (word == "--") {
      flags_ended_ = true;
    } else if (IsFlag(word)) {
      const size_t equals = word.find('=');
      awaited_ = FlagWithValue(word.substr(0, equals));
      if (awaited_ != nullptr && equals != std::string::npos) {
        Read(word.substr(equals + 1));
      }
    } else if (!positional_.empty()) {
      SkipMomentsFor(word);
      values_[positional_.front()->names] = word;
      if (positional_.front()->takes != Takes::kMany) {
        positional_.erase(positional_.begin());
      }
    }
  }

  Candidates Offer(const std::string& typed) {
    const size_t equals = typed.find('=');
    if (flags_ended_) {
      offered_.files = true;
    } else if (awaited_ != nullptr) {
      OfferValues(*awaited_, "", typed);
    } else if (IsFlag(typed) && equals != std::string::npos) {
      if (const Parameter* flag = FlagWithValue(typed.substr(0, equals))) {
        OfferValues(*flag, typed.substr(0, equals + 1),
                    typed.substr(equals + 1));
      }
    } else if (absl::StartsWith(typed, "-") || positional_.empty()) {
      OfferFlags();
    } else {
      SkipMomentsFor(typed);
      OfferValues(*positional_.front(), "", typed);
    }
    return offered_;
  }

 private:
  // diff takes a kind where a moment could stand.
  void SkipMomentsFor(absl::string_view word) {
    while (positional_.size() > 1 &&
           IsOneOf(positional_.front()->names, {"FROM", "TO"}) &&
           !word.empty() && absl::ascii_isalpha(word[0])) {
      positional_.erase(positional_.begin());
    }
  }

  const Parameter* FlagWithValue(const std::string& name) const {
    for (const Parameter& parameter : command_.parameters) {
      const std::vector<std::string> names = NamesOf(parameter);
      if (parameter.takes != Takes::kNothing &&
          std::count(names.begin(), names.end(), name) > 0) {
        return &parameter;
      }
    }
    return nullptr;
  }

  void OfferFlags() {
    offered_.words["--help"] = "Print help, with examples";
    for (const Parameter& parameter : command_.parameters) {
      if (!IsFlag(parameter.names)) continue;
      for (const std::string& name : NamesOf(parameter)) {
        offered_.words[name] = parameter.help;
      }
    }
  }

  template <typename Words>
  void OfferAll(absl::string_view prefix, const Words& words) {
    for (const std::string& word : words) {
      offered_.words[absl::StrCat(prefix, word)];
    }
  }

  LogNames Names() {
    const std::string& path = values_["LOG"];
    // The shell has not yet expanded it.
    return LogNames(
        absl::StartsWith(path, "~/")
            ? absl::StrCat(absl::NullSafeStringView(std::getenv("HOME")),
                           path.substr(1))
            : path);
  }

  // `typed` is the start of the value, which follows `prefix` in its word.
  void OfferValues(const Parameter& parameter, const std::string& prefix,
                   const std::string& typed) {
    const std::string& role = RoleOf(parameter);
    const std::string& ns = values_["NS"];
    if (!parameter.choices.empty()) {
      OfferAll(prefix, parameter.choices);
    } else if (IsOneOf(role, {"LOG", "NEW", "OTHER", "FILE", "PATH", "DIR",
                              "SCENARIO"})) {
      offered_.files = true;
    } else if (role == "NS") {
      OfferAll(prefix, Names().Namespaces());
    } else if (role == "ACTOR") {
      OfferAll(prefix, Names().Actors());
    } else if (!IsOneOf(role, {"KIND", "NAME"})) {
      return;
    } else if (const size_t slash = typed.find('/');
               slash != std::string::npos) {
      OfferAll(prefix + typed.substr(0, slash + 1),
               Names().Objects(typed.substr(0, slash), ns));
    } else if (role == "NAME" && !absl::StrContains(values_["KIND"], '/')) {
      OfferAll(prefix, Names().Objects(values_["KIND"], ns));
    } else {
      const size_t last = typed.rfind(',') + 1;
      OfferAll(prefix + typed.substr(0, last),
               Names().Kinds(typed.substr(last)));
    }
  }

  const Command& command_;
  std::vector<const Parameter*> positional_;  // Those still to come.
  const Parameter* awaited_ = nullptr;        // The flag whose value is next.
  bool flags_ended_ = false;
  std::map<std::string, std::string> values_;  // By role.
  Candidates offered_;
};

}  // namespace

Candidates CandidatesFor(absl::Span<const Command> commands,
                         absl::Span<const std::string> words) {
  Candidates candidates;
  if (words.empty()) return candidates;
  for (const Command& command : commands) {
    if (words.size() == 1 || (words.size() == 2 && words[0] == "help")) {
      candidates.words[command.name] = command.summary;
    } else if (command.name == words[0]) {
      Completer completer(command);
      for (const std::string& word : words.subspan(1, words.size() - 2)) {
        completer.Read(word);
      }
      candidates = completer.Offer(words.back());
    }
  }
  std::erase_if(candidates.words, [&](const auto& candidate) {
    return !absl::StartsWith(candidate.first, words.back()) ||
           !IsPlainWord(candidate.first);
  });
  return candidates;
}

}  // namespace reckon
