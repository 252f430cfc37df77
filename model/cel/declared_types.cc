#include "model/cel/declared_types.h"

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace reckon::cel {
namespace {

// Names between spaces, and the type of each.
using Fields = std::pair<absl::string_view, Type>;

// Its shape lasts for ever.
Type NewObject(absl::string_view name, std::initializer_list<Fields> fields) {
  auto* shape = new Shape{.form = Shape::Form::kObject,
                          .name = absl::StrCat("kubernetes.", name)};
  for (const auto& [names, type] : fields) {
    for (absl::string_view field : absl::StrSplit(names, ' '))
      DeclareField(*shape, field, type);
  }
  return TypeOfObject(*shape);
}

Type ListOf(Type item) { return {Kind::kList, {std::move(item)}}; }
Type MapOf(Type value) {
  return {Kind::kMap, {Kind::kString, std::move(value)}};
}

}  // namespace

Type RequestType() {
  static const Type* const type = new Type(NewObject(
      "AdmissionRequest",
      {{"kind requestKind",
        NewObject("GroupVersionKind", {{"group version kind", Kind::kString}})},
       {"resource requestResource",
        NewObject("GroupVersionResource",
                  {{"group version resource", Kind::kString}})},
       {"subResource requestSubResource name namespace operation",
        Kind::kString},
       {"userInfo",
        NewObject("UserInfo", {{"username uid", Kind::kString},
                               {"groups", ListOf(Kind::kString)},
                               {"extra", MapOf(ListOf(Kind::kString))}})},
       {"dryRun", Kind::kBool},
       {"options", Kind::kDyn}}));
  return *type;
}

Type NamespaceType() {
  static const Type* const type = new Type(NewObject(
      "Namespace",
      {{"metadata",
        NewObject(
            "NamespaceMetadata",
            {{"name generateName namespace UID resourceVersion", Kind::kString},
             {"labels annotations", MapOf(Kind::kString)},
             {"creationTimestamp deletionTimestamp", Kind::kTimestamp},
             {"deletionGracePeriodSeconds generation", Kind::kInt},
             {"finalizers", ListOf(Kind::kString)}})},
       {"spec",
        NewObject("NamespaceSpec", {{"finalizers", ListOf(Kind::kString)}})},
       {"status",
        NewObject("NamespaceStatus",
                  {{"phase", Kind::kString},
                   {"conditions",
                    ListOf(NewObject(
                        "NamespaceCondition",
                        {{"status type message reason", Kind::kString},
                         {"lastTransitionTime", Kind::kTimestamp}}))}})}}));
  return *type;
}

Type DeviceType(bool can_be_shared) {
  const Type attributes = MapOf(MapOf(Kind::kDyn));
  const Type capacity = MapOf(MapOf(Kind::kQuantity));
  static const Type* const plain =
      new Type(NewObject("DRADevice", {{"driver", Kind::kString},
                                       {"attributes", attributes},
                                       {"capacity", capacity}}));
  static const Type* const shared = new Type(
      NewObject("DRADevice", {{"driver", Kind::kString},
                              {"attributes", attributes},
                              {"capacity", capacity},
                              {"allowMultipleAllocations", Kind::kBool}}));
  return can_be_shared ? *shared : *plain;
}

void DeclareField(Shape& object, absl::string_view name, Type type) {
  auto place = std::partition_point(
      object.fields.begin(), object.fields.end(),
      [&](const Shape::Field& field) { return field.name < name; });
  if (place == object.fields.end() || place->name != name)
    place = object.fields.insert(place, {std::string(name), nullptr});
  place->shape = std::make_unique<Shape>(Shape{.type = std::move(type)});
}

Type TypeOfObject(const Shape& object) {
  Type type(Kind::kObject);
  type.shape = &object;
  return type;
}

}  // namespace reckon::cel
