#include "sim/controller/manager.h"

#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "model/object.h"

namespace reckon::sim {
namespace {

using Role = ControllerSpec::Source::Role;

void Require(bool holds, absl::string_view controller,
             absl::string_view remedy) {
  if (holds) return;
  throw std::logic_error(absl::StrCat("controller ", controller, ": ", remedy));
}

bool MetadataChanged(const ObjectEvent& event, absl::string_view field) {
  return event.type != ObjectEvent::Type::kUpdate ||
         event.old["metadata"][field] != event.object["metadata"][field];
}

}  // namespace

Result::Result(const ApiStatus& status) {
  if (!status.ok()) *this = Error(std::string(status.message()));
}

Result Result::RequeueAfter(absl::Duration delay) {
  Result result;
  result.outcome_.requeue_after = delay;
  return result;
}

Result Result::Error(std::string message) {
  Result result;
  result.outcome_.error = message.empty() ? "error" : std::move(message);
  return result;
}

Result Result::TerminalError(std::string message) {
  Result result = Error(std::move(message));
  result.outcome_.terminal = true;
  return result;
}

bool GenerationChanged(const ObjectEvent& event) {
  return MetadataChanged(event, "generation");
}

bool LabelsChanged(const ObjectEvent& event) {
  return MetadataChanged(event, "labels");
}

bool AnnotationsChanged(const ObjectEvent& event) {
  return MetadataChanged(event, "annotations");
}

Handler MapObjects(
    std::function<std::vector<NamespacedName>(const Client&, const Value&)>
        map) {
  return
      [map = std::move(map)](const Client& client, const ObjectEvent& event) {
        std::vector<NamespacedName> names = map(client, event.object);
        if (event.old.is_null()) return names;
        for (NamespacedName& name : map(client, event.old)) {
          names.push_back(std::move(name));
        }
        return names;
      };
}

ControllerBuilder& ControllerBuilder::For(Type type,
                                          std::vector<Predicate> predicates) {
  Require(!spec_.type, spec_.name,
          "call For once, and Watches for other kinds");
  spec_.type = type;
  spec_.sources.push_back({Role::kFor, type, nullptr, std::move(predicates)});
  return *this;
}

ControllerBuilder& ControllerBuilder::Owns(Type type,
                                           std::vector<Predicate> predicates) {
  Require(spec_.type.has_value(), spec_.name, "call For before Owns");
  spec_.sources.push_back({Role::kOwns, type, nullptr, std::move(predicates)});
  return *this;
}

ControllerBuilder& ControllerBuilder::Watches(
    Type type, Handler handler, std::vector<Predicate> predicates) {
  Require(handler != nullptr, spec_.name,
          "give Watches a handler, such as MapObjects(...)");
  spec_.sources.push_back(
      {Role::kWatches, type, std::move(handler), std::move(predicates)});
  return *this;
}

ControllerBuilder& ControllerBuilder::WithOptions(ControllerOptions options) {
  Require(options.max_concurrent_reconciles > 0, spec_.name,
          "set max_concurrent_reconciles to 1 or more");
  spec_.options = options;
  return *this;
}

void ControllerBuilder::Complete(Reconciler reconciler) {
  Require(!spec_.sources.empty(), spec_.name,
          "call For or Watches before Complete");
  spec_.reconciler = std::move(reconciler);
}

ControllerBuilder Manager::NewController(std::string name) {
  for (const ControllerSpec& other : controllers_) {
    Require(other.name != name, name, "give each controller its own name");
  }
  controllers_.push_back({.name = std::move(name)});
  return ControllerBuilder(controllers_.back());
}

}  // namespace reckon::sim
