// The custom kinds of an imported log that lacks their definitions.

#ifndef RECKON_INSPECT_UNDEFINED_KINDS_H_
#define RECKON_INSPECT_UNDEFINED_KINDS_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/catalog.h"
#include "model/value.h"

namespace reckon {

namespace proto {
class Event;
}

class UndefinedKinds {
 public:
  // Both note what the log shows of a resource.
  void Add(const proto::Event& event);
  void Add(const std::string& resource, const Value& object);

  // A CustomResourceDefinition that takes any content. Null if no object of the
  // resource was seen.
  Value DefinitionOf(const std::string& resource) const;
  // The kinds of `defined`, and one for each other resource that was seen.
  std::shared_ptr<const Catalog> AddedTo(const Catalog& defined) const;

 private:
  struct Seen {
    std::string version;
    std::string kind;  // Empty if no body was recorded.
    bool namespaced = false;
    bool has_status = false;
  };

  std::map<std::string, Seen, std::less<>> resources_;
};

}  // namespace reckon

#endif  // RECKON_INSPECT_UNDEFINED_KINDS_H_
