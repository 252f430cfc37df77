#include "sim/run/action_names.h"

#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace reckon::sim {
namespace {

using Verb = ActionId::Verb;

enum class Form { kRequest, kOfActor, kOfProcess };

struct Spelling {
  absl::string_view words;
  Verb verb;
  Form form;
};

constexpr Spelling kSpellings[] = {
    {" get ", Verb::kGet, Form::kRequest},
    {" list ", Verb::kList, Form::kRequest},
    {" watch ", Verb::kWatch, Form::kRequest},
    {" create ", Verb::kCreate, Form::kRequest},
    {" update ", Verb::kUpdate, Form::kRequest},
    {" patch ", Verb::kPatch, Form::kRequest},
    {" delete ", Verb::kDelete, Form::kRequest},
    {" deletecollection ", Verb::kDeleteCollection, Form::kRequest},
    {" calls ", Verb::kCall, Form::kOfActor},
    {" reconciles ", Verb::kReconcile, Form::kOfActor},
    {" handles ", Verb::kHandle, Form::kOfActor},
    {" sees ADDED ", Verb::kSeeAdded, Form::kOfProcess},
    {" sees MODIFIED ", Verb::kSeeModified, Form::kOfProcess},
    {" sees DELETED ", Verb::kSeeDeleted, Form::kOfProcess},
    {" sees BOOKMARK ", Verb::kSeeBookmark, Form::kOfProcess},
    {" sees ERROR ", Verb::kSeeError, Form::kOfProcess},
};

}  // namespace

void ActionNames::Learn(const proto::Event& event) {
  actors_.insert(event.actor());
  if (event.has_write() && event.key().namespace_name().empty()) {
    cluster_scoped_.insert(event.key().resource());
  }
}

ActionId ActionNames::Parse(absl::string_view text) const {
  const size_t mark = text.rfind(" #");
  ActionId id;
  if (mark == text.npos ||
      !absl::SimpleAtoi(text.substr(mark + 2), &id.occurrence)) {
    return {};
  }
  text = text.substr(0, mark);
  if (text == "time passes") {
    return {.verb = Verb::kTimePasses, .occurrence = id.occurrence};
  }
  if (absl::string_view number = text; absl::ConsumePrefix(&number, "step ")) {
    if (uint64_t step = 0; absl::SimpleAtoi(number, &step)) {
      return {.verb = Verb::kStep, .occurrence = step};
    }
  }

  // The earliest verb that follows a known actor, or else the earliest.
  const Spelling* found = nullptr;
  std::pair<bool, size_t> best;
  for (const Spelling& spelling : kSpellings) {
    for (size_t at = text.find(spelling.words); at != text.npos;
         at = text.find(spelling.words, at + 1)) {
      const std::pair rank(!actors_.contains(std::string(text.substr(0, at))),
                           at);
      if (found != nullptr && best <= rank) continue;
      found = &spelling;
      best = rank;
    }
  }
  if (absl::string_view process = text;
      (found == nullptr || best.first) &&
      absl::ConsumeSuffix(&process, " starts")) {
    return {.verb = Verb::kStart,
            .process = std::string(process),
            .occurrence = id.occurrence};
  }
  if (found == nullptr) return {};
  id.verb = found->verb;
  (found->form == Form::kOfProcess ? id.process : id.actor) =
      std::string(text.substr(0, best.second));
  ParseTarget(text.substr(best.second + found->words.size()),
              found->form == Form::kRequest, id);
  return id;
}

void ActionNames::ParseTarget(absl::string_view text, bool is_request,
                              ActionId& id) const {
  const std::pair<std::string, std::string> halves =
      absl::StrSplit(text, absl::MaxSplits(' ', 1));
  id.key.resource = halves.first;
  if (id.verb == Verb::kCall) {
    id.call = halves.second;
    return;
  }
  std::vector<std::string> parts =
      absl::StrSplit(halves.second, absl::MaxSplits('/', is_request ? 2 : 1));
  if (parts.size() == 1 ||
      (parts.size() == 2 && is_request && !parts[1].empty() &&
       cluster_scoped_.contains(id.key.resource))) {
    parts.insert(parts.begin(), "");
  }
  parts.resize(3);
  id.key.ns = parts[0];
  id.key.name = parts[1];
  id.subresource = parts[2];
}

}  // namespace reckon::sim
