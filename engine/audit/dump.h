// The objects of `kubectl get -o yaml`, as a cluster's starting state.

#ifndef RECKON_ENGINE_AUDIT_DUMP_H_
#define RECKON_ENGINE_AUDIT_DUMP_H_

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/object_key.h"
#include "model/value.h"

namespace reckon {

struct Dumped {
  ObjectKey key;
  Value object;
};

// Resources by "Kind.group".
using ResourceNames = std::map<std::string, std::string>;
std::string KindAndGroupOf(const Value& object);

// In order of resourceVersion. Each fault starts with its place.
std::vector<Dumped> ReadDump(
    const std::vector<std::string>& paths,
    const std::function<void(absl::string_view)>& on_fault);

// Names the resource of each object that lacks one: those of custom kinds.
void NameResources(ResourceNames names, std::vector<Dumped>& dump);

}  // namespace reckon

#endif  // RECKON_ENGINE_AUDIT_DUMP_H_
