#include "engine/event_fields.h"

#include "model/base/enum_table.h"

namespace reckon {
namespace {

using Ask = proto::Ask;

constexpr auto kVerbs = MakeEnumTable<Verb, Ask::Verb>(
    {{Verb::kGet, Ask::GET},
     {Verb::kList, Ask::LIST},
     {Verb::kWatch, Ask::WATCH},
     {Verb::kCreate, Ask::CREATE},
     {Verb::kUpdate, Ask::UPDATE},
     {Verb::kPatch, Ask::PATCH},
     {Verb::kDelete, Ask::DELETE},
     {Verb::kDeleteCollection, Ask::DELETE_COLLECTION}});
constexpr auto kPatchTypes = MakeEnumTable<PatchType, Ask::PatchType>(
    {{PatchType::kMerge, Ask::MERGE},
     {PatchType::kJson, Ask::JSON},
     {PatchType::kStrategic, Ask::STRATEGIC},
     {PatchType::kApply, Ask::APPLY}});
constexpr auto kRoles = MakeEnumTable<Role, proto::Origin::Role>(
    {{Role::kUnknown, proto::Origin::UNKNOWN},
     {Role::kController, proto::Origin::CONTROLLER},
     {Role::kTrusted, proto::Origin::TRUSTED},
     {Role::kUser, proto::Origin::USER},
     {Role::kBuiltIn, proto::Origin::BUILT_IN}});

}  // namespace

Ask::Verb ToProto(Verb verb) { return kVerbs[verb]; }
Ask::PatchType ToProto(PatchType type) { return kPatchTypes[type]; }

Verb VerbOf(const Ask& ask) {
  return kVerbs.Find(ask.verb()).value_or(Verb::kCreate);
}

PatchType PatchTypeOf(const Ask& ask) {
  return kPatchTypes.Find(ask.patch_type()).value_or(PatchType::kMerge);
}

void SetCaller(const Caller& caller, proto::Event& event) {
  event.set_actor(caller.actor);
  event.set_reconcile(caller.reconcile);
  const Origin& origin = caller.origin;
  if (origin.role == Role::kUnknown) return;
  proto::Origin& message = *event.mutable_origin();
  message.set_role(kRoles[origin.role]);
  message.set_process(origin.process);
  message.set_instance(origin.instance);
  message.set_deposed(origin.deposed);
  message.set_stale_view(origin.stale_view);
}

Caller CallerOf(const proto::Event& event) {
  const proto::Origin& origin = event.origin();
  return {.actor = event.actor(),
          .reconcile = event.reconcile(),
          .origin = {kRoles.Find(origin.role()).value_or(Role::kUnknown),
                     origin.process(), origin.instance(), origin.deposed(),
                     origin.stale_view()}};
}

}  // namespace reckon
