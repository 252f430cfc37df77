#include "model/action_id.h"

#include "absl/strings/str_cat.h"
#include "model/base/enum_table.h"
#include "model/event.pb.h"
#include "model/event_key.h"

namespace reckon {
namespace {

using Verb = ActionId::Verb;
using Stored = proto::ActionId;

struct VerbForms {
  Stored::Verb stored;
  absl::string_view words;
};

constexpr auto kVerbs = MakeEnumTable<Verb, VerbForms>({
    {Verb::kNone, {Stored::NONE, ""}},
    {Verb::kGet, {Stored::GET, "get"}},
    {Verb::kList, {Stored::LIST, "list"}},
    {Verb::kWatch, {Stored::WATCH, "watch"}},
    {Verb::kCreate, {Stored::CREATE, "create"}},
    {Verb::kUpdate, {Stored::UPDATE, "update"}},
    {Verb::kPatch, {Stored::PATCH, "patch"}},
    {Verb::kDelete, {Stored::DELETE, "delete"}},
    {Verb::kDeleteCollection, {Stored::DELETE_COLLECTION, "deletecollection"}},
    {Verb::kCall, {Stored::CALL, "calls"}},
    {Verb::kReconcile, {Stored::RECONCILE, "reconciles"}},
    {Verb::kSeeAdded, {Stored::SEE_ADDED, "sees ADDED"}},
    {Verb::kSeeModified, {Stored::SEE_MODIFIED, "sees MODIFIED"}},
    {Verb::kSeeDeleted, {Stored::SEE_DELETED, "sees DELETED"}},
    {Verb::kSeeBookmark, {Stored::SEE_BOOKMARK, "sees BOOKMARK"}},
    {Verb::kSeeError, {Stored::SEE_ERROR, "sees ERROR"}},
    {Verb::kStart, {Stored::START, "starts"}},
    {Verb::kHandle, {Stored::HANDLE, "handles"}},
    {Verb::kTimePasses, {Stored::TIME_PASSES, "time passes"}},
    {Verb::kStep, {Stored::STEP, "step"}},
});

}  // namespace

ActionId ActionId::FromProto(const proto::ActionId& message) {
  ActionId id = {.process = message.process(),
                 .actor = message.actor(),
                 .key = ToObjectKey(message.key()),
                 .subresource = message.subresource(),
                 .call = message.call(),
                 .occurrence = message.occurrence()};
  for (const auto& [value, forms] : kVerbs.entries) {
    if (forms.stored == message.verb()) id.verb = value;
  }
  return id;
}

void ActionId::ToProto(proto::ActionId& message) const {
  message.set_verb(kVerbs[verb].stored);
  message.set_process(process);
  message.set_actor(actor);
  if (key != ObjectKey()) SetKey(key, *message.mutable_key());
  message.set_subresource(subresource);
  message.set_call(call);
  message.set_occurrence(occurrence);
}

ActionId ActionId::WithoutOccurrence() const {
  ActionId id = *this;
  id.occurrence = 0;
  return id;
}

std::string ActionId::Describe() const {
  if (verb == Verb::kStep) return absl::StrCat("step ", occurrence);
  std::string text = process + actor;
  const auto add = [&](absl::string_view separator, absl::string_view part) {
    if (!part.empty())
      absl::StrAppend(&text, text.empty() ? "" : separator, part);
  };
  add(" ", kVerbs[verb].words);
  add(" ", key.ToString());
  add("/", subresource);
  add(" ", call);
  return text;
}

std::string ActionId::ToString() const {
  if (empty() || verb == Verb::kStep) return Describe();
  return absl::StrCat(Describe(), " #", occurrence);
}

}  // namespace reckon
