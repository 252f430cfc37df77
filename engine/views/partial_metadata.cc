#include "engine/views/partial_metadata.h"

#include <utility>
#include <vector>

namespace reckon {

Value ToPartialMetadata(const Value& object) {
  return Value::Object({{"apiVersion", "meta.k8s.io/v1"},
                        {"kind", "PartialObjectMetadata"},
                        {"metadata", object["metadata"]}});
}

Value ToPartialMetadataList(const Value& list) {
  std::vector<Value> items;
  items.reserve(list["items"].size());
  for (const Value& item : list["items"].items()) {
    items.push_back(ToPartialMetadata(item));
  }
  return ToPartialMetadata(list)
      .With("kind", "PartialObjectMetadataList")
      .With("items", items.empty() ? Value() : Value::Array(std::move(items)));
}

}  // namespace reckon
