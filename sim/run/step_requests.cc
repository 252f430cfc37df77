#include "sim/run/step_requests.h"

#include "absl/strings/str_cat.h"
#include "engine/actor_names.h"
#include "model/base/timestamp.h"
#include "model/diff/field_path.h"
#include "model/meta/selector.h"
#include "model/object.h"

namespace reckon::sim {
namespace {

class UserConnection final : public Connection {
 public:
  explicit UserConnection(World& world) : world_(world) {}

  std::shared_ptr<const Catalog> Discover() override {
    return world_.engine().catalog();
  }
  Response Send(Request request) override {
    request.caller = {.actor = kUserActor, .origin = {Role::kUser}};
    return world_.Handle(request);
  }
  absl::Time Now() override { return world_.now(); }
  void Sleep(absl::Duration duration) override {}

 private:
  World& world_;
};

const Kind* KindOf(const World& world, const Value& object) {
  return world.engine().catalog()->FindKind(object["apiVersion"].as_string(),
                                            object["kind"].as_string());
}

// The object, in the default namespace if it needs one.
Value Placed(const Kind& kind, const Value& object) {
  if (kind.namespaced != NamespaceOf(object).empty()) return object;
  return WithMetadata(object, "namespace",
                      kind.namespaced ? Value("default") : Value());
}

// What the step has for `given`, with the name of each target.
std::vector<Value> Named(const World& world, const Step& step,
                         const Value& given) {
  const Kind* kind = KindOf(world, given);
  if (kind == nullptr) return {given};
  const Value object = Placed(*kind, given);
  if (step.selector.empty()) return {object};
  const auto selector = LabelSelector::Parse(step.selector);
  std::vector<Value> named;
  world.engine().state().ForEach(
      kind->storage, NamespaceOf(object), [&](const Value& each) {
        const bool is_over = IsDeleting(each) ||
                             (step.kind == Step::Kind::kFail && HasEnded(each));
        if (selector.ok() && selector->Matches(LabelsOf(each)) && !is_over &&
            (step.limit == 0 || named.size() < step.limit))
          named.push_back(WithMetadata(object, "name", NameOf(each)));
      });
  return named;
}

// As a kubelet reports a Pod whose containers have all exited with an error.
Value FailedStatus(const Value& pod, absl::Time now) {
  const std::string time = FormatTimestamp(now);
  const Value terminated = Value::Object(
      {{"exitCode", 1}, {"reason", "Error"}, {"finishedAt", time}});
  Value status = Value().With("phase", "Failed");
  for (const Value& container : pod["spec"]["containers"].items()) {
    status =
        status.With("containerStatuses",
                    status["containerStatuses"].WithAppended(Value::Object(
                        {{"name", container["name"]},
                         {"image", container["image"]},
                         {"ready", false},
                         {"state", Value().With("terminated", terminated)}})));
  }
  for (const char* type : {"Ready", "ContainersReady"}) {
    status = status.With("conditions",
                         status["conditions"].WithAppended(
                             Value::Object({{"type", type},
                                            {"status", "False"},
                                            {"reason", "PodFailed"},
                                            {"lastTransitionTime", time}})));
  }
  return Value().With("status", status);
}

ApiStatus Send(World& world, const Step& step, Value object) {
  UserConnection connection(world);
  const Client client(connection);
  const NamespacedName name = NamespacedName::Of(object);
  switch (step.kind) {
    case Step::Kind::kApply:
      return client.Apply(object, {.field_manager = kUserActor, .force = true});
    case Step::Kind::kDelete:
      return client.Delete(object, {.propagation = step.propagation});
    case Step::Kind::kFail:
      return client.PatchStatus(
          object, Patch::Strategic(FailedStatus(
                      world.engine().state().Get({"pods", name.ns, name.name}),
                      world.now())));
    case Step::Kind::kEvict:
      return connection
          .Send({.verb = Verb::kCreate,
                 .version = "v1",
                 .resource = "pods",
                 .subresource = "eviction",
                 .ns = name.ns,
                 .name = name.name,
                 .body = Type{"policy/v1", "Eviction"}.New(name)})
          .status();
    default:
      break;
  }
  if (step.json_patch.is_null()) {
    return client.PatchWithStatus(object,
                                  object.Without("apiVersion")
                                      .Without("kind")
                                      .WithoutPath({"metadata", "name"})
                                      .WithoutPath({"metadata", "namespace"}));
  }
  const ApiStatusOr<bool> separate =
      client.HasStatusSubresource(Type::Of(object));
  const bool to_status =
      separate.ok() && *separate &&
      IsWithin(step.json_patch.item(0)["path"].as_string(), "/status");
  return to_status ? client.PatchStatus(object, Patch::Json(step.json_patch))
                   : client.Patch(object, Patch::Json(step.json_patch));
}

}  // namespace

std::vector<ObjectKey> TargetsOf(const World& world, const Step& step) {
  std::vector<ObjectKey> keys;
  for (const Value& given : step.objects()) {
    const Kind* kind = KindOf(world, given);
    if (kind == nullptr) return {};
    for (const Value& object : Named(world, step, given))
      keys.push_back(kind->KeyOf(NamespaceOf(object), NameOf(object)));
  }
  return keys;
}

ApiStatus SendStep(World& world, const Step& step) {
  ApiStatus first;
  for (const Value& given : step.objects()) {
    const std::vector<Value> named = Named(world, step, given);
    if (named.empty() && first.ok()) {
      first = ApiStatus::BadRequest(absl::StrCat(
          "no ", given["kind"].as_string(), " has the labels ", step.selector));
    }
    for (const Value& object : named) {
      const ApiStatus status = Send(world, step, object);
      if (first.ok()) first = status;
    }
    // As a person would wait for, before an object of the new kind.
    if (IsDefinition(given) && !step.others.empty())
      world.Note(world.engine().Settle());
  }
  return first;
}

}  // namespace reckon::sim
