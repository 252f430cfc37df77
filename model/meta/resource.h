// What discovery says about one resource in one version.

#ifndef RECKON_MODEL_META_RESOURCE_H_
#define RECKON_MODEL_META_RESOURCE_H_

#include <string>
#include <vector>

#include "model/schema.h"

namespace reckon {

struct Subresource {
  std::string name;  // "status".
  // What it reads and writes: its parent's kind, or such as autoscaling/v1
  // Scale.
  std::string api_version;
  std::string kind;
  std::vector<std::string> verbs;
};

struct Resource {
  std::string group;
  std::string version;
  std::string kind;
  std::string list_kind;
  std::string plural;
  std::string singular;
  bool namespaced = false;
  std::vector<std::string> verbs;
  std::vector<std::string> short_names;
  std::vector<std::string> categories;
  std::vector<Subresource> subresources;
  // Of the whole object, with apiVersion, kind and metadata.
  const Schema* schema = nullptr;
};

}  // namespace reckon

#endif  // RECKON_MODEL_META_RESOURCE_H_
