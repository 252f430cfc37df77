#include "engine/state.h"

#include "absl/strings/str_cat.h"
#include "model/object.h"

namespace reckon {

std::string State::PlaceOf(absl::string_view ns, absl::string_view name) {
  return absl::StrCat(ns, ns.empty() ? "" : "/", name);
}

const State::Collection& State::collection(absl::string_view resource) const {
  static const Collection* const empty = new Collection;
  const Collection* found = collections_.Find(resource);
  return found != nullptr ? *found : *empty;
}

const Value& State::Get(const ObjectKey& key) const {
  static const Value* const none = new Value;
  const Collection& objects = collection(key.resource);
  if (objects.empty()) return *none;
  const Value* found = key.ns.empty() ? objects.Find(key.name)
                                      : objects.Find(PlaceOf(key.ns, key.name));
  return found != nullptr ? *found : *none;
}

void State::ForEach(absl::string_view resource, absl::string_view ns,
                    absl::FunctionRef<void(const Value&)> visit) const {
  collection(resource).ForEachWithPrefix(
      PlaceOf(ns, ""),
      [&](absl::string_view, const Value& object) { visit(object); });
}

void State::ForAll(
    absl::FunctionRef<void(const ObjectKey&, const Value&)> visit) const {
  collections_.ForEachWithPrefix(
      "", [&](absl::string_view resource, const Collection&) {
        ForEach(resource, "", [&](const Value& object) {
          visit({std::string(resource), std::string(NamespaceOf(object)),
                 std::string(NameOf(object))},
                object);
        });
      });
}

}  // namespace reckon
