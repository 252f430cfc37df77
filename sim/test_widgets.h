// A custom kind and scenarios over it, for the simulator's own tests.

#ifndef RECKON_SIM_TEST_WIDGETS_H_
#define RECKON_SIM_TEST_WIDGETS_H_

#include <functional>
#include <string>

#include "absl/strings/str_cat.h"
#include "sim/testing.h"

namespace reckon::sim {

inline const Type kWidget = {"example.com/v1", "Widget"};

// The user creates Widget "a" with spec.size 1; `more` is further YAML. No
// variants are derived, since these controllers are made for one case each.
inline Scenario WidgetScenario(absl::string_view more = "") {
  return ParseScenario(absl::StrCat(R"(
variants: []
objects:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.com}
  spec:
    group: example.com
    scope: Namespaced
    names: {kind: Widget, plural: widgets}
    versions:
    - {name: v1, served: true, storage: true, subresources: {status: {}},
       schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
steps:
- apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 1}}
)",
                                    more))
      .value();
}

inline constexpr char kResize[] =
    "- patch: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, "
    "spec: {size: 2}}\n";
inline constexpr char kDelete[] =
    "- delete: {apiVersion: example.com/v1, kind: Widget, metadata: {name: "
    "a}}\n";

using WidgetReconciler = std::function<Result(const Client&, Value widget)>;

// A controller "widget" that owns ConfigMaps, and is given cached Widgets.
inline Controllers ForWidgets(WidgetReconciler reconcile,
                              std::vector<Predicate> predicates = {}) {
  return Controllers([=](Manager& manager) {
    manager.NewController("widget")
        .For(kWidget, predicates)
        .Owns(kConfigMap)
        .Complete(
            [=](const Client& client, const NamespacedName& name) -> Result {
              const ApiStatusOr<Value> widget = client.Get(kWidget, name);
              if (!widget.ok()) return IgnoreNotFound(widget.status());
              return reconcile(client, *widget);
            });
  });
}

// A ConfigMap of the Widget's name, which it owns.
inline Value ConfigOf(const Value& widget) {
  return WithController(kConfigMap.New(NamespacedName::Of(widget)), widget);
}

inline ApiStatus SetStatus(const Client& client, Value& widget,
                           absl::string_view field, Value value) {
  return client.PatchStatus(
      widget, Patch::Merge(Value().WithPath({"status", field}, value)));
}

}  // namespace reckon::sim

#endif  // RECKON_SIM_TEST_WIDGETS_H_
